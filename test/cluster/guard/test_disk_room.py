"""The guard stops short of a full disk, says so once, and resumes when there is room."""

import pytest
from guard_support import (
    FREEZE_AGE,
    age_of,
    log_lines,
    log_rows,
    wait_until_quiet,
    wait_until_young,
)
from volume_support import small_volume_fixture  # noqa: F401

from harness import wait_for

SETTINGS = {
    "autovacuum": False,
    "senzing_tune.guard": "off",
    "senzing_tune.rescue_age": FREEZE_AGE,
    "max_wal_size": "1GB",
    "min_wal_size": "32MB",
}
LANES = pytest.mark.parametrize("small_relation_size", ["64MB", "1MB"], ids=["small", "rescue"])


def create_unfrozen_tables(cluster, count, megabytes, options=""):
    """They are written with next to no WAL, and freezing them logs every page whole."""
    cluster.restart({"wal_level": "minimal", "max_wal_senders": 0})
    for number in range(count):
        cluster.sql(
            f"""CREATE TABLE big_{number} {options} AS
                SELECT repeat('x', 1900) FROM generate_series(1, {megabytes} * 512)"""
        )
    cluster.restart({"wal_level": "replica"})
    cluster.age(FREEZE_AGE + 10_000_000)


def warnings(cluster):
    return log_lines(cluster, "WARNING:  senzing_tune")


@LANES
@pytest.mark.parametrize("folder", ["", "pg_wal"], ids=["one volume", "WAL apart"])
def test_it_stops_short_while_a_slot_keeps_the_wal_and_resumes(
    make_cluster, small_volume, folder, small_relation_size
):
    cluster, volume = make_cluster(SETTINGS), small_volume()
    create_unfrozen_tables(cluster, 2, 40)
    volume.take_over(cluster, folder)
    cluster.sql("SELECT pg_create_physical_replication_slot('keeper', true)")
    volume.leave_free(40)

    cluster.set(guard="on", small_relation_size=small_relation_size)

    wait_for(lambda: warnings(cluster), show=cluster.log_tail)
    wait_until_quiet(cluster)
    assert cluster.xid_age() > FREEZE_AGE
    assert any("too little room" in row.detail for row in log_rows(cluster, outcome="skipped"))
    cluster.sql("CREATE TABLE others_still_write AS SELECT 1")
    cluster.crash()
    wait_for(lambda: len(warnings(cluster)) == 2)
    wait_until_quiet(cluster)

    volume.leave_free(500)

    wait_until_young(cluster)
    assert len(warnings(cluster)) == 2 and "pg_wal" in warnings(cluster)[0]


@LANES
def test_more_wal_than_the_disk_holds_goes_through_it_in_turns(
    make_cluster, small_volume, small_relation_size
):
    cluster, volume = make_cluster(SETTINGS), small_volume()
    create_unfrozen_tables(cluster, 4, 50)
    volume.take_over(cluster)
    volume.leave_free(40)

    cluster.set(guard="on", small_relation_size=small_relation_size)

    wait_until_young(cluster, timeout=90)
    assert len(warnings(cluster)) == 1


def test_work_that_fits_runs_on_a_nearly_full_disk(make_cluster, small_volume):
    cluster, volume = make_cluster(SETTINGS), small_volume()
    create_unfrozen_tables(cluster, 1, 2)
    volume.take_over(cluster)
    volume.leave_free(24)

    cluster.set(guard="on")

    wait_until_young(cluster)
    assert not warnings(cluster)


@LANES
def test_a_full_tablespace_holds_back_only_its_own_relations(
    make_cluster, small_volume, small_relation_size
):
    cluster, volume = make_cluster(SETTINGS), small_volume()
    volume.make_tablespace(cluster, "tight")
    cluster.sql("CREATE TABLE elsewhere (id int PRIMARY KEY USING INDEX TABLESPACE tight)")
    create_unfrozen_tables(cluster, 1, 2, "TABLESPACE tight")
    volume.leave_free(0)

    cluster.set(guard="on", small_relation_size=small_relation_size)

    wait_for(lambda: age_of(cluster, "elsewhere") < FREEZE_AGE and warnings(cluster))
    wait_until_quiet(cluster)
    assert age_of(cluster, "big_0") > FREEZE_AGE
    volume.leave_free(20)
    wait_until_young(cluster)
    [warning] = warnings(cluster)
    assert "pg_tblspc/" in warning


def test_freeze_now_says_what_it_left(make_cluster, small_volume):
    cluster, volume = make_cluster(SETTINGS), small_volume()
    create_unfrozen_tables(cluster, 2, 40)
    volume.take_over(cluster, "pg_wal")
    volume.leave_free(20)
    # Without it, checkpoints can free enough WAL for the work to go through.
    cluster.sql("SELECT pg_create_physical_replication_slot('keeper', true)")

    rows = cluster.sql("SELECT * FROM senzing_tune.freeze_now()")
    skipped = [row.detail for row in rows if row.outcome == "skipped"]

    assert skipped and all("too little room on the volume of pg_wal" in each for each in skipped)
