"""The forecast goes by the server's state, and says nothing that it has not measured."""

import time

import pytest
from assist_support import vacuum_of
from diagnose_support import DURABLE, ROOMY, cure, cures, found, named, warnings
from load_support import NO_DISK_WAITS, RECORD, progress, running_load, wait_for_pace
from rescue_support import start
from volume_support import small_volume_fixture  # noqa: F401

from harness import wait_for
from harness.hazards import SLOT, Archiver, IdleSlot

pytestmark = pytest.mark.sampler

# At the load's 100 records a second, that is 3 MB of WAL a second.
WORDY_RECORD = RECORD + "SELECT pg_logical_emit_message(false, '', repeat('x', 30000));"


def with_target(cluster, records):
    cluster.load_v4_schema()
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    cluster.sql(
        """INSERT INTO senzing_tune.prepared_load (schema_name, records, goal, prepared_at)
           VALUES ('public', %s, 'durable', now())""",
        [records],
    )
    return cluster


def forecast(database):
    return database.row("SELECT * FROM senzing_tune.forecast()")


def burning(cluster, condition):
    """Uses up about a million XIDs a second meanwhile."""
    return wait_for(lambda: cluster.age(200_000) or condition(), 60, interval=0.2,
                    show=lambda: forecast(cluster))


@cures("horizon_held")
def test_a_forgotten_prepared_transaction_stops_writes(make_cluster):
    cluster = with_target(make_cluster({"max_prepared_transactions": 1}), 500_000)
    cluster.sql("BEGIN; SELECT pg_current_xact_id(); PREPARE TRANSACTION 'forgotten'")
    cluster.age_to(1_000_000_000)
    cluster.restart({"autovacuum_freeze_max_age": 2_000_000_000})
    with running_load(cluster):
        burning(cluster, lambda: progress(cluster).records_loaded > 600)

        row = forecast(cluster)
        assert row.verdict == "wraparound"
        assert "Writes stop in" in row.advice and '"forgotten"' in row.advice
        finding = named(cluster, "horizon_held")
        assert "Effect (forecast)" in finding.finding
        cure(cluster, finding)
        burning(cluster, lambda: forecast(cluster).verdict == "ok")


@cures("forecast")
def test_so_would_one_that_is_still_young(make_cluster):
    cluster = with_target(make_cluster({"max_prepared_transactions": 1}), 500_000)
    cluster.set(freeze_age=150_000_000)
    cluster.sql("BEGIN; SELECT pg_current_xact_id(); PREPARE TRANSACTION 'forgotten'")
    with running_load(cluster):
        (finding,) = burning(cluster, lambda: found(cluster, "forecast"))
        assert '"forgotten"' in finding.finding
        cure(cluster, finding)


@pytest.mark.parametrize("keeper", ["the archiver", f'replication slot "{SLOT}"'])
def test_wal_that_is_kept_fills_the_volume(make_cluster, after_clusters, keeper):
    hazard = Archiver(None, 200) if keeper == "the archiver" else IdleSlot(200)
    after_clusters.enter_context(hazard)
    cluster = with_target(make_cluster({**DURABLE, **ROOMY}), 100_000)
    hazard.place(cluster)
    cluster.restart()
    hazard.install()
    hazard.begin()
    with running_load(cluster, NO_DISK_WAITS + WORDY_RECORD):
        wait_for(lambda: keeper in forecast(cluster).advice, show=lambda: forecast(cluster))

        row = forecast(cluster)
        assert (row.verdict, row.disk_lasts) == ("disk_full", False)
        left = progress(cluster).time_to_disk_full.total_seconds()
        assert 0.5 < left / (hazard.free_megabytes / 3) < 3
        (finding,) = [row for row in warnings(cluster) if row.severity == "critical"]
        assert finding.check_name == "disk_space" and keeper in finding.finding
        assert not found(cluster, "forecast") and not found(cluster, "wal_kept")

        hazard.lift()
        wait_for(lambda: not found(cluster, "disk_space") and forecast(cluster).verdict == "ok")


@cures("disk_space")
def test_the_slot_that_fills_the_volume_can_be_dropped_as_told(make_cluster, after_clusters):
    hazard = after_clusters.enter_context(IdleSlot(200))
    cluster = with_target(make_cluster(), 100_000)
    hazard.place(cluster)
    cluster.restart()
    hazard.install()
    hazard.begin()
    with running_load(cluster, WORDY_RECORD):
        cure(cluster, named(cluster, "disk_space", 30))


def test_so_do_files_that_are_not_the_servers(cluster, small_volume):
    volume = small_volume()
    volume.take_over(cluster, "base")
    with_target(cluster, 20_000)
    with running_load(cluster):
        wait_for_pace(cluster)
        assert forecast(cluster).verdict == "ok"
        volume.leave_free(300)

        def fill():
            volume.add_ballast(volume.free_megabytes - 1)
            return forecast(cluster).verdict == "disk_full"

        wait_for(fill, interval=0.2, show=lambda: forecast(cluster))


def test_a_vacuums_end_counts_its_index_passes_or_is_unknown(make_cluster):
    cluster = make_cluster({"autovacuum": False})
    memory = "1MB" if cluster.major < 17 else "64kB"
    cluster.sql(
        """CREATE TABLE t AS SELECT generate_series(1, 1500000) AS id;
           CREATE INDEX ON t (id); DELETE FROM t WHERE id % 20 <> 0"""
    )
    guesses = []
    with cluster.connect() as person:
        person.execute(
            f"""SET maintenance_work_mem = '{memory}'; SET vacuum_cost_delay = 4;
                SET vacuum_cost_limit = 25; SET vacuum_cost_page_dirty = 0;
                SET vacuum_cost_page_miss = 1"""
        )
        start(person, "VACUUM t")
        wait_for(lambda: vacuum_of(cluster, "t"))
        started = time.time()
        while row := vacuum_of(cluster, "t"):
            if row.expected_end:
                guesses.append((time.time(), row.expected_end.timestamp()))
            time.sleep(0.1)
        ended = time.time()
        person.pgconn.get_result()
        person.close()
    quarter = (ended - started) / 4
    ratios = [
        (guess - at) / (ended - at) for at, guess in guesses
        if started + quarter < at < ended - quarter
    ]
    assert ratios and 0.5 < min(ratios) and max(ratios) < 2, ratios
