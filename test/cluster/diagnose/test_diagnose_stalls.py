"""A load that stands still is never called healthy."""

import os
import signal

import pytest

from diagnose_support import DURABLE, ROOMY, cures, cure, found, named, warnings
from guard_support import log_lines
from harness import wait_for
from load_support import NO_DISK_WAITS, RECORD, progress, running_load, wait_for_pace

BLOCKS = {
    "a row": "BEGIN; SELECT FROM sys_vars FOR UPDATE",
    "a table": "BEGIN; LOCK dsrc_record IN SHARE MODE",
    "an advisory lock": "SELECT pg_advisory_lock(1), pg_sleep(600)",
}


@pytest.fixture
def store(make_cluster):
    cluster = make_cluster({**DURABLE, **ROOMY, "synchronous_commit": "local"})
    cluster.load_v4_schema()
    cluster.sql("SELECT senzing_tune.apply_v4_schema()")
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    return cluster


def critical(database, check):
    return wait_for(
        lambda: [row for row in found(database, check) if row.severity == "critical"],
        show=lambda: warnings(database), interval=0.3,
    )[0]


@pytest.mark.parametrize("lock", BLOCKS)
@cures("lock_wait")
@pytest.mark.sampler
def test_the_root_blocker_is_named_whatever_it_holds_and_does(store, lock):
    with running_load(store, NO_DISK_WAITS + RECORD, clients=12), store.connect() as blocker:
        wait_for_pace(store)
        assert warnings(store) == []

        blocker.pgconn.send_query(BLOCKS[lock].encode())

        wait_for(lambda: "12 sessions wait" in critical(store, "lock_wait").finding)
        finding = critical(store, "lock_wait")
        assert finding.object == f"process {blocker.info.backend_pid}"
        wait_for(lambda: "(load_stalled)" in critical(store, "lock_wait").finding)
        assert not found(store, "load_stalled")
        cure(store, finding)
        blocker.close()
        wait_for(lambda: not warnings(store), show=lambda: warnings(store))


@pytest.mark.sampler
@cures("load_stalled")
def test_loaders_that_hang_are_a_stall_and_those_that_have_left_are_not(store):
    script = """\\set id random(1, 1000000000000)
        INSERT INTO dsrc_record (dsrc_id, record_id, ent_src_key) VALUES (1, :id, :id);"""
    with running_load(store, script) as loaders:
        wait_for_pace(store)
        loaders.send_signal(signal.SIGSTOP)
        wait_for(lambda: "has stopped" in named(store, "load_stalled", 30).finding)
        assert "are idle. The cause is unknown." in named(store, "load_stalled").finding
    wait_for(lambda: not warnings(store), show=lambda: warnings(store))
    assert progress(store).records_loaded > 0
    with store.connect() as idle:
        idle.execute("TABLE dsrc_record LIMIT 1")
        cure(store, named(store, "load_stalled"))


def test_the_brake_shows_and_logs_while_it_works(store):
    store.set(guard="off", autovacuum=False, brake_roles="loader", brake_start_age=1_000_000)
    assert not found(store, "brake")
    store.age(100_000_000)
    assert "is at work" in named(store, "brake").finding
    wait_for(lambda: log_lines(store, "brake engages"))

    store.set(guard="on")
    wait_for(lambda: log_lines(store, "brake lets go") and not found(store, "brake"))
    assert len(log_lines(store, "brake engages")) == 1


def test_a_checkpointer_that_never_rests_calls_for_the_hybrid_split(make_cluster):
    cluster = make_cluster({"shared_buffers": "1MB", "full_page_writes": False})
    cluster.sql(
        """CREATE ROLE watcher LOGIN IN ROLE pg_monitor;
           CREATE TABLE t WITH (fillfactor = 10, autovacuum_enabled = off)
           AS SELECT generate_series(1, 6000) AS n, repeat('x', 500)"""
    )
    assert not found(cluster, "bottleneck_writer")
    pid_where = "SELECT pid FROM pg_stat_activity WHERE "
    # It has to share a CPU, or its waits for the disk could outweigh its work.
    checkpointer = cluster.value(pid_where + "backend_type = 'checkpointer'")
    os.setpriority(os.PRIO_PROCESS, checkpointer, 15)
    with (
        running_load(cluster, "DO 'BEGIN LOOP END LOOP; END';", clients=1),
        running_load(cluster, "UPDATE t SET n = n;", clients=1, rate=5),
        running_load(cluster, "DO 'BEGIN LOOP CHECKPOINT; END LOOP; END';", clients=8),
    ):
        spinner = wait_for(lambda: cluster.value(pid_where + "query ~ '^DO.*LOOP END'"))
        for pid in (checkpointer, spinner):
            os.sched_setaffinity(pid, [min(os.sched_getaffinity(0))])
        finding = named(cluster, "bottleneck_writer", 60)
    assert finding.object == "checkpointer" and "HYBRID" in finding.action
