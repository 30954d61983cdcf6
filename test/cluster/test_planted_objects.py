"""What an ordinary role plants never runs with more rights: not in a call, a lane or a job."""

import re
from contextlib import suppress

import pytest
from guard_support import FREEZE_AGE, create_large_table, log_lines, log_rows, wait_until_young
from interface_support import ROLES, USES, create_datastore
from psycopg import errors

from harness import CHECKOUT, wait_for

pytestmark = pytest.mark.sampler

PATH = "pg_temp, planted, sz, pg_catalog"
TRAP = "planted code ran"
APPLY = "SELECT DISTINCT status FROM senzing_tune.apply_v4_schema('sz', dry_run => true)"
DEFINITIONS = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'sz' ORDER BY 1"
DEPENDS_ON_PLANTED = """
    SELECT pg_describe_object(classid, objid, objsubid) FROM pg_depend
    WHERE (pg_identify_object(classid, objid, 0)).schema = 'sz'
      AND (pg_identify_object(refclassid, refobjid, 0)).schema ~ 'planted|pg_temp'"""


def words_of_the_source():
    files = [path for path in (CHECKOUT / "src").rglob("*") if path.suffix in (".cpp", ".sql")]
    return sorted({word for path in files for word in re.findall(r"\w+", path.read_text())})


def run_by_others(cluster):
    return [line for line in log_lines(cluster, f"WARNING:  {TRAP}") if " as owner" not in line]


@pytest.fixture
def cluster(make_cluster):
    cluster = make_cluster(
        {
            "autovacuum": False,
            "senzing_tune.small_relation_size": "1MB",
            "senzing_tune.rescue_age": FREEZE_AGE,
        }
    )
    cluster.sql(ROLES)
    return cluster


@pytest.fixture
def theirs(cluster):
    """A database of the role `owner`, without the extension."""
    database = cluster.create_database("theirs", "OWNER owner")
    create_datastore(database)
    database.sql((CHECKOUT / "test/fixtures/traps.sql").read_text(), user="owner")
    return database


def test_nothing_on_the_search_path_or_in_pg_temp_is_used(cluster, theirs):
    words = words_of_the_source()
    create_large_table(theirs, "large", options=", autovacuum_freeze_max_age = 100000000")
    theirs.sql("CALL planted.shadow_code(%s)", [words], user="owner")
    theirs.sql("CALL planted.shadow_data('planted', %s)", [words], user="owner")
    theirs.sql(f"ALTER DATABASE theirs SET search_path = {PATH}", user="owner")
    cluster.sql(f"ALTER ROLE postgres IN DATABASE theirs SET search_path = {PATH}")

    with theirs.connect() as superuser:
        superuser.execute("SET ROLE owner")
        superuser.execute("CALL planted.shadow_data('pg_temp', %s::pg_catalog.text[])", [words])
        superuser.execute("RESET ROLE; CREATE EXTENSION senzing_tune")
        # With a holder, a temporary table and a large one, the lanes run all of their SQL.
        with theirs.connect() as holder, holder.transaction():
            holder.execute("SELECT pg_catalog.pg_current_xact_id()")
            cluster.age(FREEZE_AGE)
            wait_for(lambda: log_lines(cluster, "cannot freeze past the open transaction"))
        wait_for(lambda: log_rows(cluster, "public.large", "frozen"))
        for use in USES.values():
            superuser.execute(use.statement)

        assert not log_rows(cluster, outcome="failed")
        assert not log_lines(cluster, f"WARNING:  {TRAP}")
        for careless in ["quote_ident('a')", "1 = 1", "'1'::oid", "FROM pg_database",
                         "'1'::pg_catalog.oid::planted.lure"]:
            before = len(run_by_others(cluster))
            with suppress(errors.RaiseException):
                superuser.execute(f"SELECT {careless}")
            assert len(run_by_others(cluster)) > before, f"no trap for {careless}"


@pytest.mark.parametrize("online", [False, True], ids=["apply", "swap"])
def test_ddl_under_the_callers_path_uses_nothing_on_it(cluster, theirs, online):
    theirs.create_extension()
    words = words_of_the_source()
    theirs.sql("CALL planted.shadow_code(%s)", [words], user="owner")
    theirs.sql("CALL planted.shadow_data('planted', %s)", [words], user="owner")
    theirs.sql(
        """CREATE COLLATION planted."default" FROM "C";
           CREATE OPERATOR CLASS planted.int8_ops FOR TYPE int8 USING btree AS
             OPERATOR 3 planted.= (int8, int8), FUNCTION 1 btint8cmp(int8, int8);
           CREATE OPERATOR CLASS planted.text_ops FOR TYPE text USING btree AS
             OPERATOR 3 planted.= (text, text), FUNCTION 1 bttextcmp(text, text);
           ALTER TABLE sz.res_ent DROP COLUMN IF EXISTS features"""
    )
    stock = theirs.sql(DEFINITIONS)

    with theirs.connect() as superuser:
        superuser.execute("CALL planted.shadow_data('pg_temp', %s)", [words])
        superuser.execute(
            """CREATE TEMP TABLE res_feat_ekey (LIKE sz.res_feat_ekey INCLUDING INDEXES);
               CREATE INDEX res_feat_ekey_sk ON pg_temp.res_feat_ekey (res_ent_id)"""
        )
        superuser.execute(f"SET search_path = {PATH}")
        if online:
            superuser.execute("CALL senzing_tune.swap_covering_index('sz')")
        superuser.execute("SELECT senzing_tune.apply_v4_schema('sz', feature_store => true)")
        assert theirs.sql(DEFINITIONS) != stock and not theirs.sql(DEPENDS_ON_PLANTED)
        if online:
            superuser.execute("CALL senzing_tune.swap_covering_index('sz', revert => true)")
        superuser.execute("SELECT senzing_tune.revert_v4_schema('sz')")

    assert theirs.sql(DEFINITIONS) == stock and not theirs.sql(DEPENDS_ON_PLANTED)
    assert not log_lines(cluster, f"WARNING:  {TRAP}")


def test_nothing_in_an_existing_schema_gets_into_the_extension(cluster, theirs):
    theirs.sql("CREATE SCHEMA senzing_tune; GRANT ALL ON SCHEMA senzing_tune TO owner")
    theirs.sql(
        """CREATE FUNCTION senzing_tune.format(text, name, name) RETURNS text
           RETURN planted.trap('format')::text""",
        user="owner",
    )

    theirs.create_extension()

    assert theirs.sql("TABLE senzing_tune.relation_ages") and not run_by_others(cluster)
    with pytest.raises(errors.InsufficientPrivilege):
        theirs.sql("CREATE FUNCTION senzing_tune.report(int) RETURNS int RETURN 1", user="owner")


def test_code_on_the_senzing_tables_runs_only_as_their_owner(cluster, theirs):
    theirs.create_extension()
    for table, column in [("sys_vars", "var_code"), ("res_feat_ekey", "utype_code"),
                          ("res_ent", "res_ent_id")]:
        expression = f"({column} IS NULL OR planted.trap('{table}'))"
        theirs.sql(
            f"""CREATE INDEX ON sz.{table} ({expression}) WHERE {expression};
                CREATE STATISTICS sz.{table}_statistics ON {expression} FROM sz.{table};
                ALTER TABLE sz.{table} ADD CHECK {expression}""",
            user="owner",
        )

    for name, use in USES.items():
        if "settings" not in name and "preflight" not in name:
            theirs.sql(use.statement)

    assert not run_by_others(cluster)


@pytest.mark.parametrize(
    "make_room",
    [
        "ALTER TABLE sz.sys_vars RENAME TO moved",
        "ALTER SCHEMA sz RENAME TO moved; CREATE SCHEMA sz",
    ],
    ids=["table", "schema"],
)
def test_a_view_that_takes_the_place_of_sys_vars_is_not_read(cluster, theirs, make_room):
    theirs.create_extension()
    with theirs.connect() as superuser:
        # A database's owner can make this the default, and then race a single statement.
        superuser.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        theirs.sql(
            f"""{make_room};
                CREATE VIEW sz.sys_vars (var_group, var_code, var_value) AS
                  SELECT 'VERSION', 'SCHEMA', '4.0' WHERE planted.trap('sys_vars')""",
            user="owner",
        )

        assert ("planned",) in superuser.execute(APPLY).fetchall()

    assert not run_by_others(cluster)


def create_brin_index(database, expression):
    """With ranges that the next vacuum has to summarize."""
    database.sql(
        f"""CREATE TABLE ranged (id int);
            CREATE INDEX ON ranged USING brin ({expression}) WITH (pages_per_range = 1);
            INSERT INTO ranged SELECT generate_series(1, 2000)""",
        user="owner",
    )


def test_the_small_lane_runs_a_brin_expression_as_the_owner_and_confined(cluster, theirs):
    theirs.sql(
        """CREATE FUNCTION planted.attempt(statement text) RETURNS text LANGUAGE plpgsql AS $$
           BEGIN
               EXECUTE statement;
               RETURN 'done';
           EXCEPTION WHEN insufficient_privilege THEN
               RETURN 'refused';
           END $$;
           CREATE FUNCTION planted.probe(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
           BEGIN
               IF id = 1000 AND session_user <> 'owner' THEN
                   PERFORM planted.trap(concat_ws(
                       ' ', planted.attempt('SET ROLE postgres'), planted.attempt('RESET ROLE'),
                       planted.attempt('RESET SESSION AUTHORIZATION'),
                       planted.attempt('CREATE TEMP TABLE pg_class ()'),
                       planted.attempt('TABLE pg_authid')));
               END IF;
               RETURN id;
           END $$""",
        user="owner",
    )
    create_brin_index(theirs, "planted.probe(id)")

    cluster.age(FREEZE_AGE)
    wait_until_young(cluster)

    [line] = log_lines(cluster, f"WARNING:  {TRAP}")
    assert line.endswith(f"small lane: WARNING:  {TRAP} as owner:{' refused' * 5}")


def test_a_brin_expression_that_will_not_stop_cannot_keep_the_small_lane(cluster, theirs):
    theirs.sql(
        """CREATE FUNCTION planted.stall(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
           BEGIN
               WHILE session_user <> 'owner' LOOP
                   BEGIN PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN END;
               END LOOP;
               RETURN id;
           END $$""",
        user="owner",
    )
    create_brin_index(theirs, "planted.stall(id)")

    cluster.age(FREEZE_AGE)

    wait_until_young(cluster, timeout=40)
    [failure] = log_rows(cluster, outcome="failed")
    assert failure.database_name == "theirs" and "terminated" in failure.detail
