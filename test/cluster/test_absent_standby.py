"""With the synchronous standby gone, our commits do not wait for it, and a caller's still do."""

import subprocess
from contextlib import closing

import pytest
from client_support import command, environment, managed
from start_support import MACHINE, QUICK
from swap_support import CALL, STOCK, TUNED, indexes, load

from harness import wait_for

WAITING = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
REBUILD = "CALL senzing_tune.rebuild_id_indexes()"
# IDs that arrive in eight blocks at once leave the index half empty.
SPARSE = """INSERT INTO res_feat_stat
            SELECT n % 8 * 100000 + n / 8, 1, 0 FROM generate_series(0, 79999) n;
            SELECT pg_stat_force_next_flush()"""
KEY_FILE = "SELECT pg_relation_filenode('res_feat_stat_pkey')"


def lose_the_standby(cluster):
    """Commits begin to wait only once the checkpointer has seen the setting."""
    cluster.restart({"synchronous_standby_names": "gone"})
    cluster.sql("CHECKPOINT")


def assert_ends_unhindered(cluster, has_ended):
    wait_for(lambda: has_ended() or cluster.column(WAITING), 60)
    assert not cluster.column(WAITING)


def run_command(cluster, database, *arguments):
    with subprocess.Popen(command(database, *arguments), env=environment()) as process:
        try:
            assert_ends_unhindered(cluster, lambda: process.poll() is not None)
        finally:
            process.kill()
    assert process.returncode == 0


def call(cluster, statement):
    with closing(cluster.connect()) as session:
        connection = session.pgconn
        connection.send_query(statement.encode())
        assert_ends_unhindered(
            cluster, lambda: connection.consume_input() or not connection.is_busy()
        )
        for result in iter(connection.get_result, None):
            assert not result.error_message
        assert session.execute("SHOW synchronous_commit").fetchone()[0] == "on"


def shapes(database):
    return {index.columns for index in indexes(database).values()}


@pytest.mark.parametrize("has_extension", [False, True])
def test_no_command_waits(make_cluster, has_extension):
    cluster, database = managed(make_cluster, {"fsync": False})
    database.sql(SPARSE)
    if has_extension:
        cluster.create_extension(dbname="G2")
        database = cluster.database("G2")
    lose_the_standby(cluster)

    run_command(cluster, database, "apply", "--feature-store")
    assert shapes(database) == TUNED
    run_command(cluster, database, "revert")
    assert shapes(database) == STOCK

    if not has_extension:
        before = database.value(KEY_FILE)
        run_command(cluster, database, "swap", "--free-disk=10GB")
        run_command(cluster, database, "rebuild", "--free-disk=10GB")
        assert shapes(database) == TUNED and database.value(KEY_FILE) != before


def test_no_procedure_or_job_waits(make_cluster):
    cluster = make_cluster(QUICK)
    load(cluster, rows=100)
    cluster.sql(SPARSE)
    before = cluster.value(KEY_FILE)
    lose_the_standby(cluster)

    call(cluster, f"CALL senzing_tune.prepare_load({MACHINE})")
    assert shapes(cluster) == TUNED
    call(cluster, CALL.replace("()", "(revert => true)"))
    assert shapes(cluster) == STOCK
    call(cluster, REBUILD)
    assert cluster.value(KEY_FILE) != before
    # Our work adds only a few megabytes to what an absent standby must catch up with.
    lose_the_standby(cluster)
    call(cluster, "CALL senzing_tune.finish_load()")
    assert cluster.value("SELECT bool_and(finished_at IS NOT NULL) FROM senzing_tune.prepared_load")


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM senzing_tune.apply_v4_schema()",
        f"DO $$ BEGIN CREATE TABLE own (); CALL senzing_tune.prepare_load({MACHINE}); END $$",
        f"DO $$ BEGIN CREATE TABLE own (); {REBUILD}; END $$",
        f"DO $$ BEGIN CALL senzing_tune.prepare_load({MACHINE}); CREATE TABLE own (); END $$",
    ],
    ids=["function", "before prepare_load", "before a job", "after prepare_load"],
)
def test_the_callers_own_transaction_still_waits(cluster, statement):
    cluster.load_v4_schema()
    lose_the_standby(cluster)
    with closing(cluster.connect()) as session:
        session.pgconn.send_query(statement.encode())

        assert wait_for(lambda: cluster.column(WAITING)) == [session.info.backend_pid]

        held = "SELECT count(*) FROM pg_locks WHERE pid = %s AND mode = 'AccessExclusiveLock'"
        assert cluster.value(held, [session.info.backend_pid]) > 0


def warnings_of(cluster, statement, synchronous_commit="on"):
    warnings = []
    with closing(cluster.connect()) as session:
        session.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
        session.execute(f"BEGIN; SET LOCAL synchronous_commit = {synchronous_commit}")
        session.execute(statement)
        session.execute("ROLLBACK")
    return [warning for warning in warnings if "synchronous standby" in warning]


def test_a_function_says_that_its_callers_commit_will_wait(cluster):
    apply = "SELECT * FROM senzing_tune.apply_v4_schema()"
    cluster.load_v4_schema()
    assert not warnings_of(cluster, apply)
    cluster.restart({"synchronous_standby_names": "*"})

    assert warnings_of(cluster, apply)
    assert not warnings_of(cluster, apply, "local")
    assert not warnings_of(cluster, apply.replace("()", "(dry_run => true)"))

    cluster.standby()
    wait_for(lambda: cluster.column("SELECT sync_state FROM pg_stat_replication") == ["sync"])
    assert not warnings_of(cluster, apply)
