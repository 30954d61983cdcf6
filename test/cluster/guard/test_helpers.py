"""The workers that the guard starts on demand: helpers that read ahead, and extra lanes."""

import pytest
from assist_support import create_table, helpers, pinned_page, slow_manual_vacuum, steps, vacuum_of
from guard_support import FREEZE_AGE, age_of, log_lines, wait_for_checks, wait_until_young
from rescue_support import LARGE, rescues

from harness import wait_for

SETTINGS = {
    **LARGE,
    "autovacuum": False,
    "shared_buffers": "128MB",
    "senzing_tune.guard": "off",
    "senzing_tune.target_age": FREEZE_AGE,
}
CACHED = "SELECT count(*) FROM pg_buffercache WHERE relfilenode = pg_relation_filenode('late')"


@pytest.fixture
def cluster(make_cluster):
    """The table `late` is past the target, and none of it is cached."""
    cluster = make_cluster(SETTINGS)
    create_table(cluster, "late")
    cluster.sql("CREATE EXTENSION pg_buffercache")
    cluster.age(2 * FREEZE_AGE)
    cluster.restart()
    return cluster


def test_a_persons_vacuum_gets_helpers_and_nothing_else(cluster):
    with slow_manual_vacuum(cluster, "late") as pid:
        cluster.set(guard="on")

        wait_for(lambda: cluster.value(CACHED) > 500)

        idle = wait_for(lambda: [row for row in helpers(cluster) if row.wait_event == "Extension"])
        assert (idle[0].backend_xid, idle[0].backend_xmin) == (None, None)
        row = vacuum_of(cluster, "late")
        assert (row.pid, row.run_by, row.assist) == (pid, "user", "read_ahead")
        assert row.progress_pct < 50 and set(steps(cluster)) == {"read_ahead"}
        cluster.set(guard="off")
    wait_for(lambda: not helpers(cluster))


def test_they_skip_what_the_vacuum_will_skip(cluster):
    cluster.sql("VACUUM (FREEZE) late")
    cluster.sql("UPDATE late SET pad = 'y' WHERE id <= 200 OR id BETWEEN 897 AND 1024")
    cluster.age(FREEZE_AGE)
    cluster.restart()
    with slow_manual_vacuum(cluster, "late"):
        cluster.set(guard="on")

        wait_for(lambda: cluster.value(f"{CACHED} AND relblocknumber >= 896") >= 128)
        wait_for_checks(cluster, 3)

        assert cluster.value(f"{CACHED} AND relblocknumber BETWEEN 256 AND 2046") == 128


def test_they_pass_over_a_damaged_page(cluster):
    path = cluster.datadir / cluster.value("SELECT pg_relation_filepath('late')")
    with open(path, "r+b") as file:
        file.seek(700 * 8192)
        file.write(b"\xff" * 8192)
    with slow_manual_vacuum(cluster, "late"):
        cluster.set(guard="on")

        wait_for(lambda: cluster.value(f"{CACHED} AND relblocknumber > 800") > 400)

    assert path.read_bytes()[700 * 8192:701 * 8192] == b"\xff" * 8192


def test_with_no_free_slot_there_are_just_no_helpers(cluster):
    cluster.restart({"max_worker_processes": 4, "senzing_tune.extra_workers": 2})
    with slow_manual_vacuum(cluster, "late"):
        cluster.set(guard="on")
        wait_for(lambda: steps(cluster))
        wait_for_checks(cluster, 5)
        assert not helpers(cluster) and vacuum_of(cluster, "late").helpers == 0

    wait_until_young(cluster)
    assert "WARNING" not in cluster.log() and "could not check" not in cluster.log()


@pytest.mark.parametrize("delay, is_helped", [(0, True), (1, False)])
def test_a_late_rescue_gets_helpers_unless_it_is_throttled_on_purpose(cluster, delay, is_helped):
    with pinned_page(cluster, "late", 5):
        cluster.set(guard="on", naptime="1s", rescue_cost_delay=delay)
        assert wait_for(lambda: vacuum_of(cluster, "late")).run_by == "rescue lane"

        if is_helped:
            wait_for(lambda: cluster.value(CACHED) > 500)
        else:
            wait_for_checks(cluster, 2)
            assert not helpers(cluster) and not steps(cluster)
    wait_until_young(cluster)


@pytest.mark.parametrize("extra_workers, at_once", [(-1, 2), (0, 1)])
def test_a_second_late_table_gets_a_lane_of_its_own(cluster, extra_workers, at_once):
    create_table(cluster, "other", megabytes=2)
    cluster.age(FREEZE_AGE)
    rescuing = "SELECT count(*) FROM senzing_tune.vacuums WHERE run_by = 'rescue lane'"
    with pinned_page(cluster, "late", 5), pinned_page(cluster, "other", 5):
        cluster.set(guard="on", naptime="1s", extra_workers=extra_workers)
        wait_for(lambda: cluster.value(rescuing) == at_once)
        wait_for_checks(cluster, 2)
        assert cluster.value(rescuing) == at_once

    wait_for(lambda: len(rescues(cluster, "frozen")) == 2)
    assert age_of(cluster, "other") < FREEZE_AGE


def test_ordinary_work_leaves_no_exit_code_in_the_log(cluster):
    before = log_lines(cluster, "exit code")
    cluster.set(guard="on", extra_workers=1)

    wait_until_young(cluster)

    assert log_lines(cluster, "exit code") == before
