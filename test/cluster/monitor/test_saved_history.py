"""The history, the log and the count of records outlast the server's process."""

import pytest
from guard_support import log_lines, log_rows, wait_for_checks, wait_until_young
from load_support import add_records, progress, running_load
from volume_support import small_volume_fixture  # noqa: F401

from harness import wait_for

pytestmark = pytest.mark.sampler

PEAK = "SELECT max(xid_age) FROM senzing_tune.history"
RESTARTS = "SELECT count(*) FROM senzing_tune.history WHERE after_restart"


def history_file(cluster):
    return cluster.datadir / "senzing_tune.history"


def wait_until_saved(cluster):
    """The first save may have begun before now."""
    file = history_file(cluster)
    wait_for(file.exists)
    for _ in range(2):
        before = file.stat().st_mtime_ns
        wait_for(lambda: file.stat().st_mtime_ns != before)


def test_they_survive_a_restart_and_a_crash_without_an_xid(make_cluster):
    cluster = make_cluster({"autovacuum": False})
    cluster.load_v4_schema()
    add_records(cluster, 1, 5000)
    cluster.age(60_000_000)
    wait_until_young(cluster)
    next_xid = cluster.next_xid()
    wait_until_saved(cluster)
    assert cluster.next_xid() == next_xid
    log = log_rows(cluster)

    for restarts, end in enumerate([cluster.crash, cluster.restart], 1):
        end()
        wait_for(lambda: cluster.value(RESTARTS) == restarts)
        assert cluster.value(PEAK) >= 60_000_000 and log_rows(cluster)[:len(log)] == log
        assert progress(cluster).records_loaded == pytest.approx(5000, rel=0.03)
    add_records(cluster, 5001, 6000)
    assert progress(cluster).records_loaded == pytest.approx(6000, rel=0.03)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: b"",
        lambda text: text[:len(text) // 2],
        lambda text: text.replace(b"sample 1", b"sample 2", 1),
        lambda text: text.replace(b"format 2", b"format 9"),
    ],
    ids=["empty", "cut", "changed", "later format"],
)
def test_a_damaged_file_is_set_aside_with_one_warning(cluster, damage):
    wait_for_checks(cluster, 3)
    cluster.stop()
    damaged = damage(history_file(cluster).read_bytes())
    history_file(cluster).write_bytes(damaged)

    for _ in range(2):
        cluster.restart()
        wait_for_checks(cluster, 2)

    assert len(log_lines(cluster, "starts a new history")) == 1
    assert (cluster.datadir / "senzing_tune.history.damaged").read_bytes() == damaged


def test_a_full_disk_costs_only_the_history(make_cluster, small_volume):
    cluster, volume = make_cluster({"autovacuum": False}), small_volume()
    volume.take_over(cluster)
    wait_for_checks(cluster, 2)
    with cluster.connect() as session:
        volume.leave_free(0)
        wait_for(lambda: log_lines(cluster, "could not save its history"))
        samples = "SELECT count(*) FROM senzing_tune.history"
        count = session.execute(samples).fetchone()[0]
        wait_for(lambda: session.execute(samples).fetchone()[0] > count + 40)
    volume.leave_free(100)
    wait_until_saved(cluster)
    assert len(log_lines(cluster, "could not save its history")) == 1


def test_a_promoted_standby_knows_about_how_many_records_there_are(cluster):
    cluster.load_v4_schema()
    add_records(cluster, 1, 10_000)
    cluster.sql("ANALYZE dsrc_record")
    add_records(cluster, 10_001, 20_000)
    standby = cluster.standby()
    standby.promote()
    assert progress(standby).records_loaded == pytest.approx(20_000, rel=0.05)


def test_a_hybrid_node_without_records_shows_its_own_growth(cluster):
    cluster.load_v4_schema()
    cluster.sql("DROP TABLE dsrc_record")
    script = """\\set id random(1, 1000000000000)
        INSERT INTO res_feat_stat SELECT :id + i, 1, 0 FROM generate_series(1, 50) i;"""
    with running_load(cluster, script):
        wait_for(lambda: progress(cluster).bytes_per_second)
        row = progress(cluster)
    assert row.records_loaded is None and row.time_to_disk_full
