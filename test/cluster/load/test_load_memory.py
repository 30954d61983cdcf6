"""What the two calls remember, size and report."""

from contextlib import ExitStack

import pytest
from assist_support import slow_manual_vacuum
from diagnose_support import cure, cures, found, named
from guard_support import log_lines, wait_for_checks
from start_support import MACHINE, QUICK, configured, messages
from swap_support import last_job, load

from harness import wait_for

AGAIN = "CALL senzing_tune.prepare_load()"
BULK = f"CALL senzing_tune.prepare_load(NULL, 'bulk_load', {MACHINE}, accept_data_loss => true)"


@pytest.fixture
def store(make_cluster):
    cluster = make_cluster(QUICK)
    cluster.load_v4_schema()
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    return cluster


def second_database(cluster):
    other = cluster.create_database("other")
    other.create_extension()
    other.load_v4_schema()
    return other


@pytest.mark.parametrize(
    "end", ["CALL senzing_tune.finish_load()", "CALL senzing_tune.prepare_load(goal => 'durable')"]
)
def test_the_goal_lasts_until_it_is_ended(store, end):
    other = second_database(store)
    store.sql(BULK)
    store.restart()
    for database in (store, other):
        said = messages(database, AGAIN)
        assert 'keeping the goal "bulk_load"' in said and "applied 0 settings" in said
    assert store.value("SHOW synchronous_commit") == "off"

    store.sql(end)

    for database in (store, other):
        assert "bulk_load" not in messages(database, AGAIN)
    wait_for(lambda: store.value("SHOW synchronous_commit") == "on")


def test_the_machine_is_remembered_for_every_database_and_standby(store):
    store.sql("COMMENT ON TABLESPACE pg_global IS 'a note of the DBA''s'")
    other = second_database(store)
    store.sql("CALL senzing_tune.prepare_load(memory => '2GB', connections => 200)")
    store.restart()

    assert "applied 0 settings" in messages(other, AGAIN)

    store.sql("CALL senzing_tune.prepare_load(memory => '3GB')")
    standby = store.standby()
    standby.sql("ALTER SYSTEM RESET shared_buffers")
    standby.sql(AGAIN, dbname="other")
    assert configured(standby, "shared_buffers") == "768MB"
    comment = store.value("SELECT shobj_description(1664, 'pg_tablespace')")
    assert comment.startswith("a note of the DBA's\n") and comment.count("senzing_tune") == 1


def test_every_engine_thread_gets_a_connection_and_so_do_the_monitors(store):
    store.sql("CALL senzing_tune.prepare_load(memory => '1GB', connections => 40)")
    store.restart()
    with ExitStack() as sessions:
        for _ in range(40 + 15):
            sessions.enter_context(store.connect(user="watcher"))
    assert int(store.value("SHOW max_connections")) < 100


@pytest.mark.parametrize(
    "records, disk, warning",
    [
        (1_000_000_000, "'250GB'", "is too small for this load, by 8.9 TB to 19.2 TB"),
        (20_000_000, "'250GB'", "may be too small for this load, by up to 149 GB"),
        (1_000_000_000_000, "NULL", "is too small"),
        (10_000_000, "'250GB'", None),
    ],
)
def test_the_disk_is_sized_before_the_load(store, records, disk, warning):
    call = f"CALL senzing_tune.prepare_load({records}, disk => {disk}, dry_run => true)"
    said = messages(store, call)
    assert warning in said if warning else "too small" not in said


@pytest.mark.parametrize(
    "call",
    ["finish_load(wait => false)", "swap_covering_index(wait => false)",
     f"prepare_load({MACHINE})"],
)
@cures("unfinished_job")
def test_a_job_that_a_crash_ends_is_reported_until_it_is_done(make_cluster, call):
    cluster = make_cluster(QUICK)
    load(cluster)
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    with slow_manual_vacuum(cluster, "res_feat_ekey"):
        cluster.sql(f"CALL senzing_tune.{call}")
        assert last_job(cluster).state == "running" and not found(cluster, "unfinished_job")
        cluster.crash()

    name = call.partition("(")[0]
    wait_for(lambda: log_lines(cluster, f"a job of senzing_tune.{name}"))
    finding = named(cluster, "unfinished_job")
    assert name in finding.finding
    cure(cluster, finding)
    wait_for(lambda: last_job(cluster).state == "done", 60)
    assert not list(cluster.datadir.glob("senzing_tune.unfinished.*"))


def test_a_job_that_was_cancelled_on_purpose_is_not(make_cluster):
    cluster = make_cluster(QUICK)
    load(cluster)
    with slow_manual_vacuum(cluster, "res_feat_ekey"):
        cluster.sql("CALL senzing_tune.swap_covering_index(wait => false)")
        cluster.sql("SELECT senzing_tune.cancel_job(1)")
    cluster.restart()
    wait_for_checks(cluster, 2)
    assert not found(cluster, "unfinished_job", user=cluster.user)


def test_a_dry_run_of_the_way_back_shows_the_plan_and_changes_nothing(store):
    store.sql(BULK)

    def state():
        return (
            (store.datadir / "postgresql.auto.conf").read_text(),
            store.sql("TABLE senzing_tune.prepared_load"),
            store.sql("SELECT reloptions FROM pg_class WHERE relname ~ '^res_feat' ORDER BY oid"),
            store.sql("TABLE senzing_tune.jobs"),
            store.sql("TABLE pg_shdescription"),
            list(store.datadir.glob("senzing_tune.unfinished.*")),
        )

    before = state()

    said = messages(store, "CALL senzing_tune.finish_load(dry_run => true)")

    for part in ("synchronous_commit = on", "vacuum_index_cleanup", "would start a job to vacuum"):
        assert part in said
    assert state() == before
