"""From version 19 an autovacuum has parallel workers, which follow its orders too."""

import pytest
from assist_support import SLOW, pinned_page, steps, vacuum_of
from guard_support import wait_for_checks
from rescue_support import LARGE

from harness import wait_for

SETTINGS = {
    **LARGE,
    "senzing_tune.rescue_workers": 0,
    "autovacuum": False,
    "autovacuum_naptime": "1s",
    "autovacuum_max_parallel_workers": 2,
}
SLEEPING_WORKERS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE backend_type = 'parallel worker' AND wait_event = 'VacuumDelay'"""
VACUUMS_DONE = "SELECT autovacuum_count FROM pg_stat_user_tables WHERE relname = 'indexed'"


@pytest.fixture(autouse=True)
def has_parallel_autovacuum(installation):
    if installation.major < 19:
        pytest.skip("autovacuum has parallel workers from version 19")


def create_indexed_table(cluster, rows, options, fillfactor):
    """Its vacuum is nearly all in three indexes, of which it changes every page."""
    cluster.sql(
        f"""CREATE TABLE indexed (id int)
              WITH ({options}, autovacuum_analyze_threshold = 2000000000);
            INSERT INTO indexed SELECT generate_series(1, {rows})"""
    )
    index = f"CREATE INDEX ON indexed (repeat(md5(id::text), 6)) WITH (fillfactor = {fillfactor});"
    cluster.sql(3 * index)
    cluster.sql("DELETE FROM indexed WHERE id % 2 = 0; SELECT pg_stat_force_next_flush()")


def test_an_assist_lifts_the_throttle_of_its_workers(make_cluster):
    cluster = make_cluster({**SETTINGS, "senzing_tune.small_relation_size": 0})
    create_indexed_table(cluster, 3000, SLOW, fillfactor=10)
    cluster.set(autovacuum=True)
    wait_for(lambda: cluster.value(SLEEPING_WORKERS) == 2, 60)

    cluster.age(600_000_000)

    wait_for(lambda: cluster.value(VACUUMS_DONE), 30)
    assert "unthrottled" in steps(cluster) and "canceling autovacuum" not in cluster.log()


def test_its_workers_wait_for_a_slot_and_go_on_without_it(make_cluster):
    unthrottled = {"autovacuum_vacuum_cost_delay": 0, "vacuum_cost_page_dirty": 25}
    cluster = make_cluster({**SETTINGS, **unthrottled, "max_slot_wal_keep_size": "96MB"})
    must_freeze = "autovacuum_freeze_min_age = 0, autovacuum_freeze_table_age = 0"
    create_indexed_table(cluster, 250_000, must_freeze, fillfactor=90)
    cluster.sql("CHECKPOINT")
    cluster.sql("SELECT pg_create_physical_replication_slot('idle', true)")
    with pinned_page(cluster, "indexed", 5):
        cluster.set(autovacuum=True)
        wait_for(lambda: vacuum_of(cluster, "indexed"), 60)
        wait_for_checks(cluster, 5)

    wait_for(lambda: cluster.value(SLEEPING_WORKERS) == 2 or cluster.value(VACUUMS_DONE), 60)
    wait_for_checks(cluster, 50)
    # Half of the limit is ours, and an autovacuum is never slowed below 0.5 MB a second.
    assert cluster.value("SELECT safe_wal_size FROM pg_replication_slots") > 32 * 2**20

    cluster.sql("SELECT pg_drop_replication_slot('idle')")
    wait_for(lambda: cluster.value(VACUUMS_DONE), 30)
    assert "ERROR" not in cluster.log()
