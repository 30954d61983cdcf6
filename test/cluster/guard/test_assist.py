"""The guard speeds up an autovacuum that would end too late, and only such a one."""

import pytest
from assist_support import ALL_SLOW, SLOW, create_table, pinned_page, steps, vacuum_of
from guard_support import FREEZE_AGE, age_of, log_lines, status, wait_for_checks, wait_until_young
from rescue_support import LARGE, keep_burning, rescues

from harness import wait_for

# No rescue lane, which would get to a late table before autovacuum does.
SETTINGS = {**LARGE, "senzing_tune.rescue_workers": 0, "autovacuum_naptime": "1s"}
# Without dead rows there is no index pass to skip.
SPEED_STEPS = ["unthrottled", "read_ahead"]
THROTTLES = {
    "its own": ({}, SLOW),
    "global": (ALL_SLOW, "autovacuum_enabled = on"),
}


def is_asleep(cluster, pid):
    event = cluster.value("SELECT wait_event FROM pg_stat_activity WHERE pid = %s", [pid])
    return event == "VacuumDelay"


@pytest.mark.parametrize("throttle", THROTTLES)
def test_past_the_target_it_gets_full_speed_and_is_not_cancelled(make_cluster, throttle):
    settings, options = THROTTLES[throttle]
    cluster = make_cluster({**SETTINGS, **settings, "autovacuum": False})
    create_table(cluster, "slow", options=options)
    cluster.set(takeover_age=300_000_000, autovacuum=True)
    wait_for(lambda: vacuum_of(cluster, "slow"), 60)

    cluster.age(600_000_000)

    wait_for(lambda: age_of(cluster, "slow") < FREEZE_AGE, 60)
    assert steps(cluster, "slow")[:2] == SPEED_STEPS
    assert "canceling autovacuum task" not in cluster.log()
    metrics = cluster.row("TABLE senzing_tune.metrics")
    assert metrics.throttles_lifted_total >= 1 and metrics.index_skips_total == 0


def test_it_lets_the_failsafe_skip_the_indexes(make_cluster):
    cluster = make_cluster({**SETTINGS, "autovacuum": False})
    create_table(cluster, "slow", options=SLOW)
    cluster.sql("DELETE FROM slow WHERE id % 2 = 0")
    cluster.set(autovacuum=True)
    wait_for(lambda: vacuum_of(cluster, "slow"))

    cluster.age(600_000_000)

    wait_for(lambda: log_lines(cluster, 'of table "postgres.public.slow" as a failsafe'))
    assert "skips_indexes" in steps(cluster, "slow")
    assert cluster.row("TABLE senzing_tune.metrics").index_skips_total >= 1


def test_a_table_without_index_cleanup_keeps_its_ring(make_cluster):
    cluster = make_cluster({**SETTINGS, "autovacuum": False})
    create_table(cluster, "slow", options=f"{SLOW}, vacuum_index_cleanup = off")
    cluster.sql("DELETE FROM slow WHERE id % 2 = 0")
    cluster.set(autovacuum=True)
    wait_for(lambda: vacuum_of(cluster, "slow"))

    cluster.age(600_000_000)

    wait_for(lambda: age_of(cluster, "slow") < FREEZE_AGE, 60)
    assert "unthrottled" in steps(cluster, "slow") and "skips_indexes" not in steps(cluster)


def test_the_indexes_are_skipped_only_near_the_end_of_the_scan(make_cluster):
    cluster = make_cluster({**SETTINGS, "autovacuum": False, "senzing_tune.guard": "off"})
    create_table(cluster, "slow", megabytes=192, options=SLOW)
    cluster.sql("DELETE FROM slow WHERE id % 2 = 0; CREATE INDEX ON slow (pad, id)")
    cluster.age(600_000_000)
    cluster.restart()
    with pinned_page(cluster, "slow", 23_000):
        with pinned_page(cluster, "slow", 200):
            cluster.set(guard="on")
            wait_for(lambda: steps(cluster, "slow"), 60)
            wait_for_checks(cluster, 5)
            assert "skips_indexes" not in steps(cluster)

        wait_for(lambda: "skips_indexes" in steps(cluster, "slow"))
    wait_for(lambda: log_lines(cluster, 'of table "postgres.public.slow" as a failsafe'))


def test_the_forecast_acts_before_the_target_and_only_as_far_as_needed(make_cluster):
    cluster = make_cluster(SETTINGS)
    create_table(cluster, "slow", options=SLOW)
    pid = wait_for(lambda: vacuum_of(cluster, "slow")).pid

    keep_burning(cluster, 2_000_000, until=lambda: steps(cluster, "slow"))

    wait_for(lambda: getattr(vacuum_of(cluster, "slow"), "pid", None) != pid)
    assert steps(cluster, "slow")[0] == "unthrottled" and "skips_indexes" not in steps(cluster)
    assert age_of(cluster, "slow") < 550_000_000


@pytest.mark.parametrize(
    "settings, age, in_time",
    [
        ({}, 500_000_000, True),
        ({"senzing_tune.assist": "off"}, 600_000_000, False),
        ({"senzing_tune.guard": "observe"}, 600_000_000, False),
    ],
    ids=["a quiet server", "assist off", "observing"],
)
def test_it_leaves_an_autovacuum_alone(make_cluster, settings, age, in_time):
    cluster = make_cluster({**SETTINGS, **settings})
    create_table(cluster, "slow", options=SLOW)
    cluster.stop()
    cluster.start(options=["-c", "senzing_tune.guard=off"])
    cluster.age(age)
    cluster.restart()
    wait_for(lambda: getattr(vacuum_of(cluster, "slow"), "expected_end", None), 60)

    wait_for_checks(cluster, 10)

    row = vacuum_of(cluster, "slow")
    assert (row.relation, row.run_by, row.phase) == ("public.slow", "autovacuum", "scanning heap")
    assert (row.xid_age, row.in_time, row.assist) == (pytest.approx(age, abs=99), in_time, None)
    assert row.expected_end > status(cluster).last_check and 0 < row.bytes_per_second < 1e6
    assert not steps(cluster)


def test_behind_a_held_horizon_it_is_not_assisted(make_cluster):
    cluster = make_cluster(SETTINGS)
    with cluster.connect() as holder, holder.transaction():
        holder.execute("SELECT pg_current_xact_id()")
        create_table(cluster, "slow", options=SLOW)
        wait_for(lambda: vacuum_of(cluster, "slow"))
        cluster.age(600_000_000)

        wait_for_checks(cluster, 10)

        assert not steps(cluster)
    wait_for(lambda: steps(cluster, "slow"))


@pytest.fixture
def waiting(make_cluster):
    """The table `late` is past the target and due, and autovacuum is off."""
    cluster = make_cluster({**SETTINGS, "autovacuum": False})
    cluster.set(target_age=100_000_000)
    cluster.sql("VACUUM FULL pg_class")  # so that a worker meets the tables in this order
    create_table(cluster, "late", options=f"{SLOW}, autovacuum_freeze_table_age = 0")
    create_table(cluster, "young", megabytes=0, options=SLOW)
    cluster.age(120_000_000)
    cluster.restart()  # to forget the burn rate
    return cluster


def test_the_workers_next_relation_is_throttled_again(waiting):
    wait_for(lambda: age_of(waiting, "young") < FREEZE_AGE)
    waiting.sql(
        """INSERT INTO young SELECT i, repeat('x', 500) FROM generate_series(1, 2048) i;
           SELECT pg_stat_force_next_flush()"""
    )
    with pinned_page(waiting, "late", 5):
        waiting.set(autovacuum=True)
        pid = wait_for(lambda: steps(waiting, "late") and vacuum_of(waiting, "late")).pid

    wait_for(lambda: getattr(vacuum_of(waiting, "young"), "pid", None) == pid)

    wait_for_checks(waiting, 5)
    assert is_asleep(waiting, pid) and vacuum_of(waiting, "young").progress_pct < 50


@pytest.mark.parametrize("change", [{"target_age": 1_000_000_000}, {"assist": "off"}], ids=str)
def test_it_is_undone_when_the_need_has_passed(waiting, change):
    with pinned_page(waiting, "late", 1000):
        waiting.set(autovacuum=True)
        wait_for(lambda: steps(waiting, "late") and vacuum_of(waiting, "late").progress_pct > 48)
        assert vacuum_of(waiting, "late").assist == ", ".join(SPEED_STEPS)

        waiting.set(**change)

        wait_for(lambda: vacuum_of(waiting, "late").assist is None)
    wait_for(lambda: is_asleep(waiting, vacuum_of(waiting, "late").pid))
    assert steps(waiting, "late")[-1] == "eased"


def test_a_reload_does_not_bring_the_throttle_back(waiting):
    with pinned_page(waiting, "late", 100):
        waiting.set(autovacuum=True)
        wait_for(lambda: steps(waiting, "late"))
        waiting.set(vacuum_cost_page_hit=50, vacuum_cost_page_miss=50)

    wait_for(lambda: age_of(waiting, "late") < 100_000_000)


def test_it_frees_a_worker_for_a_relation_that_waits_behind_it(make_cluster):
    cluster = make_cluster({**SETTINGS, "senzing_tune.target_age": 100_000_000})
    create_table(cluster, "behind", megabytes=2, options="autovacuum_enabled = off")
    cluster.age(120_000_000)
    create_table(cluster, "young", options=SLOW)

    wait_for(lambda: "unthrottled" in steps(cluster, "young"))


def test_takeover_comes_after_assist(make_cluster):
    cluster = make_cluster({**LARGE, "senzing_tune.takeover_age": 300_000_000})
    cluster.pin_autovacuum(assisted=True)

    cluster.age_to_stop_limit()

    wait_until_young(cluster, timeout=60)
    assert not [row for row in rescues(cluster) if "took over" in row.detail]
