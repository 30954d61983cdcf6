"""Near and at the stop limit, diagnose() gives a step that works, whatever is in the way."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from diagnose_support import (
    FILL_FEATURES,
    S,
    cure,
    cures,
    diagnose,
    found,
    named,
    statement_in,
    stays_gone,
    tuned,
)
from guard_support import accepts_writes
from harness import wait_for

ALERT_AGE = 1_600_000_000
NO_AUTOVACUUM = {"autovacuum": False, "autovacuum_freeze_max_age": 2_000_000_000}
NAME = 'public."it\'s"'


@pytest.mark.parametrize("preload", [True, False])
def test_stop_limit_names_the_holder(make_cluster, preload):
    cluster = tuned(make_cluster({"max_prepared_transactions": 1}, preload))
    if preload:
        cluster.set(guard="off")
    else:
        assert "no guard runs" in named(cluster, "guard").finding
    cluster.sql("BEGIN; SELECT pg_current_xact_id(); PREPARE TRANSACTION 'it''s'")
    cluster.age_to_stop_limit()
    worst = diagnose(cluster)[0]
    assert (worst.severity, worst.check_name, worst.object) == ("critical", "wraparound", "it's")
    assert "Writes have stopped" in worst.finding
    cluster.psql(statement_in(worst))
    assert not found(cluster, "horizon_held")


@pytest.mark.parametrize("preload", [True, False])
@cures("autovacuum_off")
def test_wraparound_action_freezes_the_relation(make_cluster, preload):
    settings = {"autovacuum": False, "autovacuum_freeze_max_age": 2_000_000_000}
    guard = {"senzing_tune.guard": "off", "senzing_tune.small_relation_size": "2MB"}
    cluster = tuned(make_cluster({**settings, **(guard if preload else {})}, preload))
    cluster.sql(FILL_FEATURES)
    cluster.age_to(1_400_000_000)
    wait_for(lambda: not found(cluster, "wraparound"))
    cluster.age_to(1_600_000_000)
    small = named(cluster, "wraparound")
    assert "75%" in small.finding and small.object.startswith("pg_")
    cluster.psql(statement_in(small))
    if preload:
        large = named(cluster, "wraparound")
        assert large.object == f"{S}.res_feat_ekey"
        cure(cluster, large)
        cure(cluster, named(cluster, "guard"))
    else:
        assert named(cluster, "wraparound").object.startswith("template")
    assert cluster.value("SELECT age(datfrozenxid) FROM pg_database WHERE oid = 5") < 1_000_000
    cure(cluster, named(cluster, "autovacuum_off"))


@cures("wraparound", "guard")
def test_a_large_table_in_another_database_with_the_guard_off(make_cluster):
    cluster = tuned(make_cluster(NO_AUTOVACUUM))
    cluster.set(guard="off", small_relation_size="1MB")
    cluster.create_database("other").sql("CREATE TABLE large AS SELECT generate_series(1, 99999)")
    cluster.age_to(ALERT_AGE)
    cluster.sql("SELECT senzing_tune.freeze_now()")
    cure(cluster, named(cluster, "wraparound"), dbname="other")
    cure(cluster, named(cluster, "guard"))


@cures("wraparound")
def test_an_age_that_outlived_its_table(make_cluster):
    cluster = tuned(make_cluster(NO_AUTOVACUUM))
    cluster.set(guard="off", small_relation_size="1MB")
    cluster.sql("CREATE TABLE large AS SELECT generate_series(1, 99999)")
    cluster.age_to(ALERT_AGE)
    cluster.sql("SELECT senzing_tune.freeze_now()")
    cluster.sql("DROP TABLE large")
    finding = named(cluster, "wraparound")
    assert "cannot be seen" not in finding.finding
    cure(cluster, finding)


def with_a_table(make_cluster, dbname):
    cluster = tuned(make_cluster({**NO_AUTOVACUUM, "senzing_tune.guard": "off"}))
    database = cluster if dbname == "postgres" else cluster.create_database(dbname)
    database.sql(f"CREATE TABLE {NAME} AS SELECT generate_series(1, 1000) AS id")
    return cluster, database


def quoting(cluster, failure):
    cluster.set(guard="on")
    (finding,) = wait_for(
        lambda: [row for row in found(cluster, "wraparound") if failure in row.finding],
        show=lambda: found(cluster, "wraparound"),
    )
    assert finding.object == NAME and "freeze_now" not in finding.action
    return finding


@pytest.mark.parametrize("dbname, stopped", [("postgres", False), ("other", True)])
@cures("wraparound")
def test_rows_from_before_relfrozenxid(make_cluster, dbname, stopped):
    cluster, database = with_a_table(make_cluster, dbname)
    database.sql(
        "UPDATE pg_class SET relfrozenxid = pg_current_xact_id()::xid WHERE oid = %s::regclass",
        [NAME],
    )
    assert database.value(f"SELECT count(*) FROM {NAME}") == 1000
    cluster.age_to(ALERT_AGE)
    if stopped:
        cluster.sql("SELECT senzing_tune.freeze_now()")
        cluster.age_to_stop_limit()

    finding = quoting(cluster, "from before relfrozenxid")

    assert ("single-user mode" in finding.action) == stopped
    assert ('"other"' in finding.action) == (dbname == "other")
    if stopped:
        cluster.stop()
        cluster.installation.run(
            "postgres", "--single", "-D", cluster.datadir, dbname,
            input=re.search("run (.*) in single-user mode", finding.action)[1] + "\n",
        )
        cluster.start()
    cure(cluster, finding, dbname=dbname)
    assert database.value(f"SELECT count(*) FROM {NAME}") == 1000


@cures("wraparound")
def test_a_damaged_page_at_the_stop_limit(make_cluster):
    cluster, _ = with_a_table(make_cluster, "postgres")
    path = cluster.datadir / cluster.value("SELECT pg_relation_filepath(%s)", [NAME])
    cluster.stop()
    path.write_bytes(b"\xff" * 8192 + path.read_bytes()[8192:])
    cluster.start()
    cluster.age_to(ALERT_AGE)
    cluster.sql("SELECT senzing_tune.freeze_now()")
    cluster.age_to_stop_limit()
    cure(cluster, quoting(cluster, "invalid page in block 0"))


@pytest.mark.parametrize(
    "dbname, block, failure",
    [
        ("other", f"LOCK {NAME} IN SHARE MODE", "locked by another process"),
        ("postgres", f"DECLARE reader CURSOR FOR TABLE {NAME}; FETCH reader", "pinned"),
    ],
    ids=["lock", "pin"],
)
@cures("wraparound")
def test_a_session_in_the_way(make_cluster, dbname, block, failure):
    cluster, database = with_a_table(make_cluster, dbname)
    cluster.age_to(ALERT_AGE)
    with database.connect() as bystander, database.connect() as blocker:
        bystander.execute("BEGIN")
        blocker.execute("BEGIN; " + block)
        finding = quoting(cluster, failure)
        pid = database.sql(statement_in(finding))[0].pid
        assert pid == blocker.info.backend_pid
        cluster.sql("SELECT pg_terminate_backend(%s)", [pid])
        blocker.close()
    stays_gone(cluster, finding)


def take_over(cluster, freeze, cancel):
    with ThreadPoolExecutor() as pool:
        vacuum = pool.submit(cluster.sql, freeze)
        try:
            wait_for(lambda: cluster.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
        finally:
            cluster.sql(cancel)
        vacuum.result()


def test_writes_have_stopped_and_there_is_no_guard(make_cluster):
    cluster = make_cluster({"autovacuum_max_workers": 1}, preload=False)
    cluster.load_v4_schema()
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    cluster.pin_autovacuum()
    cluster.age_to_stop_limit()
    named(cluster, "autovacuum_starved", 30)
    taken_over = []

    def follow_the_advice():
        rows = diagnose(cluster)
        for row in rows:
            if "Writes have stopped" in rows[0].finding:
                assert not re.search(r"restart|\.(?!diagnose)\w+\(|ALTER TABLE", row.action), row
            if row.check_name != "wraparound":
                continue
            if row.action.endswith("\\gexec"):
                elsewhere = row.object == "template1"
                cluster.psql(statement_in(row), dbname="template1" if elsewhere else "postgres")
            elif row.object == "public.pinned_1":
                take_over(cluster, *re.findall(r"(?:VACUUM|SELECT) .*?;", row.action))
                taken_over.append(row)
        return accepts_writes(cluster) and not found(cluster, "wraparound")

    wait_for(follow_the_advice, 60, show=lambda: diagnose(cluster))
    assert taken_over and "LOAD" in named(cluster, "guard").action
