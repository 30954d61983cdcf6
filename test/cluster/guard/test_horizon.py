"""The guard's horizon is PostgreSQL's own, and a warning names only what explains it."""

from contextlib import ExitStack, closing, contextmanager

import pytest
from guard_support import FREEZE_AGE, age_of, log_lines, wait_for_checks, wait_until_young

from harness import wait_for

DATA, CATALOG, SHARED = "public.probe", "pg_catalog.pg_am", "pg_catalog.pg_tablespace"
PROBES = {DATA, CATALOG, SHARED}
SETTINGS = {"autovacuum": False, "max_prepared_transactions": 2, "wal_level": "logical"}
FEEDBACK = {"hot_standby_feedback": True, "wal_receiver_status_interval": "1s"}


@pytest.fixture
def cluster(make_cluster):
    return make_cluster(SETTINGS)


def use_xids(cluster, count):
    """One by one, so that a standby can follow."""
    loop = f"FOR i IN 1..{count} LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP"
    cluster.sql(f"DO $$ BEGIN {loop}; END $$")


def held_probes(cluster):
    """Those that a real VACUUM cannot advance. Fails unless the guard says the same."""
    vacuum = "VACUUM (FREEZE) " + ", ".join(PROBES)
    cluster.sql(vacuum)
    use_xids(cluster, 1000)
    # From elsewhere, because the caller's snapshot inherits every open XID.
    rows = cluster.sql("SELECT * FROM senzing_tune.freeze_now(900)", dbname="caller")
    details = {row.relation: row.detail or "" for row in rows if row.database_name == "postgres"}
    cluster.sql(vacuum)
    held = {probe for probe in PROBES if age_of(cluster, probe) >= 900}
    assert {probe for probe in PROBES if "the horizon is held" in details[probe]} == held
    return held


@pytest.fixture
def probed(cluster):
    cluster.sql("CREATE TABLE probe ()")
    cluster.create_database("caller").create_extension()
    return cluster


@contextmanager
def session(database, statement, is_ready="state = 'idle in transaction'", **options):
    with closing(database.connect(**options)) as connection:
        pid = connection.info.backend_pid
        connection.pgconn.send_query(statement.encode())
        ready = f"SELECT {is_ready} FROM pg_stat_activity WHERE pid = {pid}"
        wait_for(lambda: database.value(ready))
        yield pid
        database.sql("SELECT pg_terminate_backend(%s, 20000)", [pid])


def snapshot(database):
    return session(database, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")


def write_transaction(database):
    return session(database, "BEGIN; SELECT pg_current_xact_id()")


@contextmanager
def prepared_transaction(database):
    database.sql("BEGIN; SELECT pg_current_xact_id(); PREPARE TRANSACTION 'held'")
    yield
    database.sql("COMMIT PREPARED 'held'")


@contextmanager
def logical_slot(database):
    database.sql("SELECT pg_create_logical_replication_slot('held', 'pgoutput')")
    yield
    database.sql("SELECT pg_drop_replication_slot('held')")


def running_vacuum(database):
    database.sql("CREATE TABLE slow WITH (fillfactor = 10) AS SELECT generate_series(1, 20000)")
    throttle = "-c vacuum_cost_delay=100 -c vacuum_cost_limit=1"
    return session(database, "VACUUM slow", "wait_event = 'VacuumDelay'", options=throttle)


def concurrent_index_build(database):
    database.sql(
        """CREATE TABLE indexed AS SELECT 1 AS id;
           CREATE FUNCTION stall(int) RETURNS int IMMUTABLE LANGUAGE plpgsql
           AS 'BEGIN PERFORM pg_sleep(600); RETURN 1; END'"""
    )
    return session(
        database, "CREATE INDEX CONCURRENTLY ON indexed (stall(id))", "wait_event = 'PgSleep'"
    )


@pytest.mark.parametrize(
    "holder, from_here, from_elsewhere",
    [
        (snapshot, PROBES, {SHARED}),
        (write_transaction, PROBES, {SHARED}),
        (prepared_transaction, PROBES, {SHARED}),
        (logical_slot, {CATALOG, SHARED}, {CATALOG, SHARED}),
        (running_vacuum, set(), set()),
        (concurrent_index_build, PROBES, {SHARED}),
    ],
)
def test_a_holder_comes_and_goes(probed, holder, from_here, from_elsewhere):
    for database, held in [(probed, from_here), (probed.database("caller"), from_elsewhere)]:
        with holder(database):
            assert held_probes(probed) == held
        assert not held_probes(probed)


@pytest.mark.parametrize("slot", ["", "replica"])
def test_a_standby_comes_and_goes(probed, slot):
    if slot:
        probed.sql("SELECT pg_create_physical_replication_slot(%s)", [slot])
    standby = probed.standby({**FEEDBACK, "primary_slot_name": slot})
    with closing(standby.connect()) as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        wait_for(lambda: probed.sql("TABLE senzing_tune.xmin_holders"))
        assert held_probes(probed) == PROBES
        standby.stop("immediate")
    wait_for(lambda: not probed.sql("TABLE pg_stat_replication"))

    if slot:
        assert held_probes(probed) == PROBES
        probed.psql(probed.value("SELECT remedy FROM senzing_tune.xmin_holders"))
    assert not held_probes(probed)
    probed.age(FREEZE_AGE)
    wait_until_young(probed)
    assert not log_lines(probed, "cannot freeze past")


def test_a_lost_slot_holds_nothing_and_is_not_named(probed):
    probed.sql("SELECT pg_create_logical_replication_slot('lost', 'pgoutput')")
    probed.set(max_slot_wal_keep_size=0)

    def is_lost():
        probed.psql("SELECT pg_current_xact_id(), pg_switch_wal(); CHECKPOINT;")
        return probed.value("SELECT wal_status = 'lost' FROM pg_replication_slots")

    wait_for(is_lost)

    assert not held_probes(probed)
    assert not probed.sql("TABLE senzing_tune.xmin_holders")


def test_deferred_cleanup_is_named_and_no_bystander(probed):
    if probed.major > 15:
        pytest.skip("vacuum_defer_cleanup_age went in 16")
    probed.age(1_000_000)
    probed.sql("SELECT senzing_tune.freeze_now()")
    probed.set(vacuum_defer_cleanup_age=500_000)
    assert held_probes(probed) == PROBES

    with snapshot(probed):
        probed.set(freeze_age=1000)
        [warning] = wait_for(lambda: log_lines(probed, "cannot freeze past"))

    assert "vacuum_defer_cleanup_age" in warning
    assert not log_lines(probed, "HINT:  If nobody needs it, run: SELECT pg_terminate")
    [holder] = probed.sql("TABLE senzing_tune.xmin_holders")
    assert (holder.kind, holder.age) == ("setting", 500_000)
    probed.psql(holder.remedy)
    wait_for(lambda: age_of(probed, DATA) < 1000)


@pytest.mark.parametrize("is_prepared", [False, True])
def test_the_keeper_of_a_multixact_is_named_and_not_an_older_transaction(cluster, is_prepared):
    cluster.sql("CREATE TABLE locked AS SELECT 1 AS id")
    cluster.set(multixact_freeze_age=1000)
    with write_transaction(cluster), closing(cluster.connect()) as keeper:
        keeper.execute("BEGIN; SELECT FROM locked FOR SHARE")
        name = f"process {keeper.info.backend_pid} "
        if is_prepared:
            keeper.execute("PREPARE TRANSACTION 'keeper'")
            name = 'prepared transaction "keeper"'
        cluster.age_multixacts(2000)

        [warning] = wait_for(lambda: log_lines(cluster, "cannot freeze past"))

        assert name in warning
        [hint] = wait_for(lambda: log_lines(cluster, "If nobody needs it, run: "))
        cluster.psql(hint.partition("run: ")[2])
        oldest = "SELECT max(mxid_age(datminmxid)) FROM pg_database"
        wait_for(lambda: cluster.value(oldest) < 1000)
    wait_for_checks(cluster, 2)
    assert len(log_lines(cluster, "cannot freeze past")) == 1


def test_of_several_keepers_of_a_multixact_the_first_is_named(cluster):
    cluster.sql("CREATE TABLE locked AS SELECT generate_series(0, 2) AS id")
    cluster.set(multixact_freeze_age=1000)
    with ExitStack() as stack:
        # It connects between the others, so no order of the server's slots puts it first.
        before, keeper, after = (stack.enter_context(closing(cluster.connect())) for _ in range(3))
        for row, locker in enumerate([keeper, before, after]):
            locker.execute(f"BEGIN; SELECT FROM locked WHERE id = {row} FOR SHARE")
        cluster.age_multixacts(2000)

        [warning] = wait_for(lambda: log_lines(cluster, "cannot freeze past"))

        assert f"process {keeper.info.backend_pid} " in warning
