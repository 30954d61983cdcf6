"""Index builds stop short of a full disk. A swap says so once, and resumes when there is room."""

import re

import pytest
from guard_support import log_lines
from psycopg import errors
from swap_support import (
    CALL,
    STOCK,
    SWAP,
    TUNED,
    assert_sound,
    index_steps,
    indexes,
    job_pid,
    last_job,
    leftovers,
    load,
    partition,
    wait_for_job,
)
from volume_support import small_volume_fixture  # noqa: F401

from harness import wait_for

SETTINGS = {
    "autovacuum": False,
    "senzing_tune.guard": "off",
    "max_wal_size": "1GB",
    "min_wal_size": "32MB",
    "wal_recycle": False,
    "maintenance_work_mem": "1MB",
}
WRITE = "BEGIN; LOCK res_feat_ekey IN ROW EXCLUSIVE MODE"
# About 26 MB of heap, and 18 MB of key.
ROWS = 400_000


@pytest.fixture
def cluster(make_cluster):
    return make_cluster(SETTINGS)


@pytest.fixture
def volume(small_volume):
    return small_volume()


def put_on(volume, cluster, part):
    """Returns the start of that part's folder."""
    if part in ("everything", "WAL"):
        volume.take_over(cluster, "pg_wal" if part == "WAL" else "")
        return "pg_wal" if part == "WAL" else ""
    volume.make_tablespace(cluster, "tight")
    if part == "index":
        cluster.sql("ALTER INDEX res_feat_ekey_pkey SET TABLESPACE tight")
    return "pg_tblspc/"


def call(cluster, statement, part):
    with cluster.connect() as session:
        if part == "sort":
            session.execute("SET temp_tablespaces = tight")
        session.execute(statement)


def wait_until_it_waits(cluster):
    def waits():
        job = last_job(cluster)
        return job.phase == "waiting for room" and "would need about" in job.detail

    wait_for(waits, show=lambda: last_job(cluster))


@pytest.mark.parametrize(
    "part, too_little, enough",
    [("everything", 56, 130), ("WAL", 12, 60), ("index", 15, 30), ("sort", 15, 30)],
)
def test_it_refuses_what_does_not_fit_and_does_what_does(cluster, volume, part, too_little, enough):
    load(cluster, rows=ROWS)
    names = set(indexes(cluster))
    folder = put_on(volume, cluster, part)
    volume.leave_free(too_little)

    with pytest.raises(errors.DiskFull, match=f"need about .* on the volume of {folder}"):
        call(cluster, CALL, part)

    assert not cluster.sql("TABLE senzing_tune.jobs")
    volume.leave_free(enough)
    call(cluster, CALL, part)
    assert {index.columns for index in indexes(cluster).values()} == TUNED
    assert set(indexes(cluster)) == names


def run_short_midway(cluster, volume, part, megabytes):
    """The room goes after the job has checked it."""
    load(cluster, rows=ROWS)
    put_on(volume, cluster, part)
    if part in ("everything", "WAL"):
        cluster.sql("SELECT pg_create_physical_replication_slot('keeper', true)")
    with cluster.connect() as writer:
        writer.execute(WRITE)
        call(cluster, SWAP, part)
        wait_for_job(cluster, detail="waiting for writers before build")
        volume.leave_free(megabytes)
    wait_until_it_waits(cluster)


@pytest.mark.parametrize(
    "part, megabytes", [("everything", 40), ("WAL", 8), ("index", 14), ("sort", 14)]
)
def test_a_job_that_runs_short_waits_empty_handed_and_resumes(cluster, volume, part, megabytes):
    run_short_midway(cluster, volume, part, megabytes)

    assert last_job(cluster).state == "running" and not leftovers(cluster)
    holds_nothing = """SELECT backend_xmin IS NULL
                              AND pid NOT IN (SELECT pid FROM pg_locks WHERE locktype <> 'advisory')
                       FROM pg_stat_activity WHERE pid = %s"""
    wait_for(lambda: cluster.value(holds_nothing, [job_pid(cluster)]))
    cluster.sql("CREATE TABLE others_still_write AS SELECT 1")

    volume.leave_free(500)

    wait_for_job(cluster, "done")
    assert_sound(cluster, TUNED, ["res_feat_ekey_pkey", "res_feat_ekey_sk"])
    warnings = [line.partition("WARNING:")[2] for line in log_lines(cluster, "WARNING:")]
    assert warnings and len(set(warnings)) == len(warnings)
    for warning in warnings:
        # The parallel workers of a sort can outrun the check, which costs only their own files.
        outran = part == "sort" and "No space left" in warning
        # A volume that fills between two builds is found by the check before the second.
        assert outran or re.search("waits for room: (too little room|not enough disk)", warning)


def test_a_job_that_waits_for_room_can_be_cancelled(cluster, volume):
    run_short_midway(cluster, volume, "index", 14)

    cluster.sql("SELECT senzing_tune.cancel_job(%s)", [last_job(cluster).id])

    wait_for_job(cluster, "cancelled", "stopped by cancel_job()")
    assert_sound(cluster, STOCK, ["res_feat_ekey_pkey", "res_feat_ekey_sk"])


def test_an_estimate_that_is_too_low_does_not_rebuild_for_ever(cluster, volume):
    load(cluster, rows=50_000)
    put_on(volume, cluster, "index")
    # Nine times the usual size.
    cluster.sql("ALTER INDEX res_feat_ekey_pkey SET (fillfactor = 10)")
    volume.leave_free(9)

    cluster.sql(SWAP)

    wait_until_it_waits(cluster)
    assert not leftovers(cluster) and len(log_lines(cluster, "WARNING:")) == 1


@pytest.mark.parametrize("function", ["apply_v4_schema", "revert_v4_schema"])
def test_many_empty_partitions_add_up(cluster, volume, function):
    cluster.load_v4_schema()
    volume.make_tablespace(cluster, "tight")
    partition(cluster, 40)
    cluster.sql("ALTER INDEX ALL IN TABLESPACE pg_default SET TABLESPACE tight")
    if function == "revert_v4_schema":
        cluster.sql("SELECT senzing_tune.apply_v4_schema()")
    volume.leave_free(4.5)

    with pytest.raises(errors.DiskFull, match="need about"):
        cluster.sql(f"SELECT senzing_tune.{function}()")

    volume.leave_free(6)
    assert "applied" in index_steps(cluster, function)


def test_an_apply_that_runs_short_changes_nothing(cluster, volume):
    load(cluster, rows=100_000)
    put_on(volume, cluster, "index")
    cluster.sql("ALTER INDEX res_feat_ekey_pkey SET (fillfactor = 10)")
    before = indexes(cluster)
    volume.leave_free(30)

    with pytest.raises(errors.DiskFull, match="too little room on the volume of pg_tblspc/"):
        cluster.sql("SELECT senzing_tune.apply_v4_schema()")

    assert indexes(cluster) == before
    assert volume.free_megabytes > 29 and not cluster.sql("TABLE senzing_tune.saved_state")
