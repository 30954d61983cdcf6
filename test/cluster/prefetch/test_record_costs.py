"""A DBA sees what a record costs, and is told when a load that waits does not prefetch."""

import pytest
from diagnose_support import cure, cures, found
from load_support import RECORD, progress, running_load
from prefetch_support import SETTINGS, fill_features

from harness import wait_for
from harness.slow_disk import slow_disk
from harness.volume import CannotMount

LOOKUP = (
    "\n\\set first random(1, 500)\nSELECT * FROM lib_feat WHERE lib_feat_id IN ("
    + ", ".join(f":first + {500 * at}" for at in range(32))
    + ");"
)
TINY_CACHE = {**SETTINGS, "shared_buffers": "1MB", "track_io_timing": True}


@pytest.mark.sampler
def test_the_views_and_the_report_show_it(make_cluster):
    cluster = fill_features(make_cluster(TINY_CACHE), 20_000)
    cluster.restart()
    recent = "SELECT prefetched_per_second FROM senzing_tune.io WHERE period = 'recent'"
    costs = """SELECT misses_per_record, read_ms_per_record FROM senzing_tune.history
               WHERE read_ms_per_record > 0"""
    with running_load(cluster, RECORD + LOOKUP):
        wait_for(lambda: len(cluster.sql(costs)) >= 2 and progress(cluster).read_ms_per_record)
        assert 30 < progress(cluster).misses_per_record < 90
        assert 30 < cluster.sql(costs)[-1].misses_per_record < 90
        assert cluster.value(recent) > 0
        assert "misses per record" in cluster.value("SELECT senzing_tune.report()")

        cluster.set({"senzing_tune.prefetch": "off"})
        wait_for(lambda: cluster.value(recent) == 0)
    before = cluster.sql(costs)
    cluster.restart()
    wait_for(lambda: cluster.sql(costs)[: len(before)] == before)


def make_slow_store(installation, make_cluster, after_clusters, preload):
    try:
        disk = after_clusters.enter_context(slow_disk(installation, 1000))
    except CannotMount as reason:
        pytest.skip(str(reason))
    cluster = fill_features(make_cluster(TINY_CACHE, preload=preload), 20_000)
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    disk.take_over(cluster, "base")
    disk.set_latency(2)

    def finding():
        return wait_for(lambda: disk.empty_page_cache() or found(cluster, "prefetch_off"), 60)[0]

    return cluster, finding


@pytest.mark.sampler
@cures("prefetch_off")
def test_diagnose_says_when_it_is_off(installation, make_cluster, after_clusters):
    cluster, finding = make_slow_store(installation, make_cluster, after_clusters, preload=True)
    cluster.sql("ALTER DATABASE postgres SET senzing_tune.prefetch = off")
    with running_load(cluster, LOOKUP, rate=10_000):
        cure(cluster, finding())


@pytest.mark.sampler
def test_diagnose_says_when_the_sessions_lack_it(installation, make_cluster, after_clusters):
    cluster, finding = make_slow_store(installation, make_cluster, after_clusters, preload=False)
    cluster.sql("SELECT senzing_tune.start_guard()")
    with running_load(cluster, LOOKUP, rate=10_000):
        assert "session_preload_libraries" in finding().action
