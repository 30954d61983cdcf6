"""After a crash there is the whole guard that was last started, or none if that was stopped."""

import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from guard_support import FREEZE_AGE, create_large_table, log_lines, status, worker_pid
from psycopg import errors
from rescue_support import LARGE, THROTTLED, wait_for_rescue_of
from start_support import QUICK, STANDING, START, STOP, wait_for_processes

from harness import wait_for

IS_STARTED = "SELECT senzing_tune.is_started()"
RESCUING = {**QUICK, **LARGE, **THROTTLED, "senzing_tune.rescue_age": FREEZE_AGE}


def start_a_rescue(make_cluster, settings=None):
    cluster = make_cluster({**RESCUING, "autovacuum": False, **(settings or {})}, preload=False)
    create_large_table(cluster, "slow", megabytes=8)
    cluster.age(FREEZE_AGE)
    cluster.sql(START)
    wait_for_rescue_of(cluster, "slow")
    return cluster


def crash_a_backend(cluster):
    with cluster.connect() as victim, cluster.expecting_crash():
        os.kill(victim.info.backend_pid, signal.SIGKILL)
        victim.close()


def assert_whole(cluster):
    wait_for_processes(cluster, STANDING)
    wait_for_rescue_of(cluster, "slow")
    wait_for(lambda: status(cluster).running)
    assert not cluster.value(START)


def test_the_lane_of_an_ended_rescue_is_no_guard(make_cluster):
    # The lane comes back for a moment, and has one of the slots that the start needs.
    slots = {"max_worker_processes": 3, "max_logical_replication_workers": 0}
    cluster = start_a_rescue(make_cluster, slots)
    cluster.sql(STOP)

    crash_a_backend(cluster)

    assert not cluster.value(IS_STARTED)
    assert cluster.value(START)
    assert_whole(cluster)


def test_a_stop_between_two_lives_of_the_launcher_lasts(make_cluster):
    cluster = start_a_rescue(make_cluster)
    launcher = worker_pid(cluster, "launcher")
    os.kill(launcher, signal.SIGTERM)
    wait_for(lambda: worker_pid(cluster, "launcher") != launcher, interval=0.01)

    assert cluster.value(STOP)

    assert not log_lines(cluster, "have not ended yet")
    crash_a_backend(cluster)
    wait_for_processes(cluster, [])
    assert not cluster.value(IS_STARTED)


@pytest.mark.parametrize("straggler", ["rescue lane", "launcher"])
def test_a_stopped_guards_worker_does_not_displace_the_next(make_cluster, installation, straggler):
    cluster = start_a_rescue(make_cluster, {"max_worker_processes": 12})
    pid = worker_pid(cluster, straggler)
    asleep = "SELECT wait_event ~ 'Extension|VacuumDelay' FROM pg_stat_activity WHERE pid = %s"

    def is_suspended_asleep():
        """Awake, it might hold a lock that the others need."""
        os.kill(pid, signal.SIGSTOP)
        wait_for(lambda: "(stopped)" in Path(f"/proc/{pid}/status").read_text(), interval=0.01)
        return cluster.value(asleep, [pid]) or os.kill(pid, signal.SIGCONT)

    # The next guard has a library of its own. Without that, its workers are the last to come back.
    library = installation.make_folder("lib") / "senzing_tune.so"
    original = Path(installation.pg_config("--pkglibdir")) / library.name
    shutil.copy(original, library)
    wait_for(is_suspended_asleep)
    with cluster.expecting_crash():
        try:
            while cluster.value(IS_STARTED):
                with pytest.raises(errors.QueryCanceled):
                    cluster.sql(f"SET statement_timeout = '300ms'; {STOP}")
            cluster.psql(f"SET senzing_tune.start = on; LOAD '{library}'")
            library.rename(library.with_name("away"))
            logged = len(cluster.log())
        finally:
            os.kill(pid, signal.SIGKILL)

    # Its three workers have each tried twice, a second apart.
    wait_for(lambda: cluster.log()[logged:].count(f'could not access file "{library}"') >= 6)
    library.with_name("away").rename(library)

    def has_the_next_launcher():
        launcher = worker_pid(cluster, "launcher")
        with suppress(OSError):
            return launcher and str(library) in Path(f"/proc/{launcher}/maps").read_text()

    wait_for(has_the_next_launcher, show=cluster.log_tail)
    assert_whole(cluster)
