"""The guard starts on a running server, and then works as a preloaded one does."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from assist_support import (
    ALL_SLOW, SLOW, create_table, helpers, slow_manual_vacuum, steps, vacuum_of,
)
from diagnose_support import cure, cures, found, found_or_effect, named
from guard_support import (
    FREEZE_AGE,
    accepts_writes,
    age_of,
    create_large_table,
    log_lines,
    status,
    wait_for_checks,
    wait_until_young,
    worker_pid,
)
from interface_support import views
from psycopg import errors
from rescue_support import LARGE, THROTTLED, wait_for_rescue_of
from start_support import (
    QUICK,
    STANDING,
    START,
    START_BY_LOAD,
    STOP,
    configured,
    guard_processes,
    messages,
    wait_for_processes,
    wait_until_guarded,
)
from swap_support import CALL, TUNED, indexes, load
from version_support import VERSION

from harness import incident, wait_for

STARTED_AT = "SELECT pg_postmaster_start_time()"
PERSIST = "SELECT senzing_tune.start_guard()"
LIBRARIES = "shared_preload_libraries"


@pytest.fixture
def bare(make_cluster):
    return make_cluster(QUICK, preload=False)


def test_it_cures_the_incident_without_a_restart(make_cluster):
    settings = {**QUICK, **incident.SETTINGS, "senzing_tune.guard": "on"}
    cluster = make_cluster({**settings, "senzing_tune.freeze_age": FREEZE_AGE}, preload=False)
    started_at = cluster.value(STARTED_AT)
    datastore = incident.create_datastore(cluster)
    workers = incident.starve(cluster, datastore)
    assert "template0" in incident.overdue(datastore)
    next_xid = cluster.next_xid()

    said = messages(datastore, PERSIST)

    wait_for(lambda: not incident.overdue(datastore), 10)
    assert "brake" in said and "throttle" in said and "WARNING" not in said
    assert cluster.pinned_workers(datastore.name) == workers
    assert (cluster.next_xid(), cluster.value(STARTED_AT)) == (next_xid, started_at)


@pytest.mark.parametrize("is_loaded", [False, True])
def test_load_starts_it_at_the_stop_limit(make_cluster, is_loaded):
    cluster = make_cluster({"autovacuum_max_workers": 1, **QUICK}, preload=False, extension=False)
    started_at = cluster.value(STARTED_AT)
    cluster.pin_autovacuum()
    cluster.age_to_stop_limit()
    with pytest.raises(errors.ProgramLimitExceeded):
        cluster.create_extension()

    cluster.psql(("LOAD 'senzing_tune';" if is_loaded else "") + START_BY_LOAD)

    others = "SELECT max(age(datfrozenxid)) FROM pg_database WHERE datname ~ 'template'"
    wait_for(lambda: cluster.value(others) < FREEZE_AGE)
    cluster.psql("LOAD 'senzing_tune'; ALTER SYSTEM SET senzing_tune.takeover_age = 1000000000;")
    cluster.reload()
    wait_for(lambda: accepts_writes(cluster), 60)
    assert cluster.value(STARTED_AT) == started_at
    assert configured(cluster, LIBRARIES) == "senzing_tune"


def test_nothing_else_starts_it(bare):
    bare.sql("CREATE ROLE ordinary LOGIN; GRANT SET ON PARAMETER senzing_tune.start TO ordinary")
    bare.psql("LOAD 'senzing_tune'; SELECT * FROM senzing_tune.diagnose()")
    bare.psql("SET senzing_tune.start = on; TABLE senzing_tune.metrics; LOAD 'plpgsql'")
    for statement in (START_BY_LOAD, START, STOP):
        with pytest.raises(errors.InsufficientPrivilege):
            bare.sql(statement, user="ordinary")

    assert not bare.value("SELECT senzing_tune.is_started()") and not guard_processes(bare)


@pytest.mark.sampler
def test_everything_works_in_a_session_that_was_open(bare):
    load(bare, rows=1000)
    with bare.connect() as earlier:
        with pytest.raises(errors.ObjectNotInPrerequisiteState) as refusal:
            earlier.execute("TABLE senzing_tune.guard_status")
        assert "start_guard()" in refusal.value.diag.message_hint

        bare.sql(START)

        metrics = earlier.execute("TABLE senzing_tune.metrics").fetchone()
        assert (metrics.preloaded, metrics.guard_running) == (0, 1)
        assert metrics.guard_naptime_seconds == 0.1
        for source in [*views(bare), "diagnose()", "report()", "freeze_now()"]:
            earlier.execute(f"SELECT * FROM senzing_tune.{source}")
        earlier.execute(CALL)
        assert {index.columns for index in indexes(bare).values()} == TUNED
        wait_for(lambda: earlier.execute("TABLE senzing_tune.history").fetchall())
    assert not bare.value("SELECT senzing_tune.is_preloaded()")


def test_calls_at_once_give_one_guard(bare):
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: bare.value(START), range(6)))

    assert sorted(answers) == [False] * 5 + [True]
    wait_for_processes(bare, STANDING)


def test_with_the_preload_there_is_nothing_to_start_or_stop(cluster):
    assert "already running" in messages(cluster, PERSIST)
    assert not (cluster.datadir / "senzing_tune.saved_settings").exists()
    with pytest.raises(errors.ObjectNotInPrerequisiteState, match="preloaded"):
        cluster.sql(STOP)


def test_settings_apply_by_reload_and_so_does_the_number_of_lanes(bare):
    bare.sql(START)
    bare.configure({"senzing_tune.guard": "observe", "senzing_tune.rescue_workers": 3})
    bare.reload()
    wait_for(lambda: status(bare).mode == "observe")
    wait_for_processes(bare, ["launcher", "rescue", "rescue", "rescue", "small"])
    assert "set to observe" in messages(bare, START)

    bare.configure({"senzing_tune.rescue_workers": 0})
    bare.reload()
    wait_for_processes(bare, ["launcher", "small"])


def test_it_comes_back_after_a_crash(bare):
    bare.sql(START)

    with bare.expecting_crash():
        os.kill(worker_pid(bare, "launcher"), signal.SIGKILL)

    bare.age(FREEZE_AGE)
    wait_until_young(bare)
    wait_for_processes(bare, STANDING)
    assert status(bare).running and not bare.value(START)


@pytest.mark.parametrize("start", [START, START_BY_LOAD])
def test_without_the_slots_it_fails_cleanly_and_counts_them(make_cluster, start):
    slots = {"max_worker_processes": 2, "max_logical_replication_workers": 0}
    cluster = make_cluster({**QUICK, **slots}, preload=False)

    with cluster.connect() as session:
        with pytest.raises(errors.ConfigurationLimitExceeded, match="needs 3 .* but 2 are free"):
            session.execute(start)
        assert not cluster.value("SELECT senzing_tune.is_started()")
        wait_for_processes(cluster, [])

        session.execute("ALTER SYSTEM SET senzing_tune.rescue_workers = 0")
        cluster.reload()
        session.execute(start)
    assert status(cluster).running


def test_it_stops_during_a_rescue_and_starts_again_in_the_same_slots(make_cluster):
    slots = {"max_worker_processes": 3, "max_logical_replication_workers": 0}
    rescuing = {**LARGE, **THROTTLED, "senzing_tune.rescue_age": FREEZE_AGE}
    cluster = make_cluster({**QUICK, **slots, **rescuing}, preload=False)
    create_large_table(cluster, "slow", megabytes=8)
    cluster.age(FREEZE_AGE)
    with cluster.connect() as watcher:
        for _ in range(2):
            assert cluster.value(START)
            wait_for_rescue_of(cluster, "slow")
            assert watcher.execute("SELECT running FROM senzing_tune.guard_status").fetchone()[0]

            assert cluster.value(STOP)

            wait_for(lambda: not cluster.sql("TABLE pg_stat_progress_vacuum"), 2)
            assert not watcher.execute("SELECT senzing_tune.is_started()").fetchone()[0]
    assert not cluster.value(STOP)
    wait_for_processes(cluster, [])


def test_it_does_not_stop_under_a_job(bare):
    load(bare, rows=1000)
    bare.sql(START)
    with bare.connect() as writer, writer.transaction():
        writer.execute("LOCK res_feat_ekey IN ROW EXCLUSIVE MODE")
        bare.sql("CALL senzing_tune.swap_covering_index(wait => false)")
        with pytest.raises(errors.ObjectInUse, match="job 1 is still running"):
            bare.sql(STOP)


def test_persist_keeps_the_other_libraries_and_is_reverted(make_cluster):
    cluster = make_cluster({**QUICK, LIBRARIES: "pg_stat_statements"}, preload=False)
    with cluster.connect() as session, session.transaction():
        session.execute(PERSIST)
    assert configured(cluster, LIBRARIES) == "pg_stat_statements, senzing_tune"

    cluster.restart()
    wait_until_guarded(cluster)
    assert cluster.value("SELECT senzing_tune.is_preloaded()")

    cluster.sql("SELECT senzing_tune.revert_settings()")
    assert configured(cluster, LIBRARIES) == "pg_stat_statements"


def on_the_command_line(cluster):
    cluster.stop()
    cluster.start(options=["-c", f"{LIBRARIES}=pg_stat_statements"])


OBSTACLES = {
    "Patroni": lambda cluster: (cluster.datadir / "patroni.dynamic.json").touch(),
    "read-only": lambda cluster: (cluster.datadir / "postgresql.auto.conf").chmod(0o400),
    "command line": on_the_command_line,
    "would not start": lambda cluster: cluster.configure({"wal_level": "minimal"}),
}


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_where_it_cannot_persist_it_warns_and_starts(bare, obstacle):
    OBSTACLES[obstacle](bare)

    said = messages(bare, PERSIST)

    assert "WARNING: the guard will not start with the server" in said and obstacle in said
    assert status(bare).running and not configured(bare, LIBRARIES)


def test_on_a_standby_it_waits_for_the_promotion(bare):
    standby = bare.standby()
    for statement in (START, STOP, START):
        assert standby.value(statement)
    wait_for_processes(standby, STANDING)

    standby.promote()
    standby.age(FREEZE_AGE)

    wait_until_young(standby)


def test_it_moves_to_a_library_that_is_installed_under_it(make_cluster, installation):
    folder = installation.make_folder("lib")
    libraries = Path(installation.pg_config("--pkglibdir"))
    shutil.copy(libraries / "senzing_tune_aging.so", folder)
    library = Path(shutil.copy(libraries / "senzing_tune.so", folder))
    settings = {**QUICK, "dynamic_library_path": folder}
    cluster = make_cluster(settings, preload=False, extension=False)
    cluster.sql(START_BY_LOAD)
    launcher = worker_pid(cluster, "launcher")

    release = f"senzing_tune release {VERSION}".encode()
    later = library.read_bytes().replace(release, release[:-1] + b"9")
    library.unlink()
    library.write_bytes(later)

    for _ in range(2):
        cluster.age(FREEZE_AGE)
        wait_for(lambda: cluster.xid_age() < FREEZE_AGE, show=cluster.log_tail)
    wait_for(lambda: worker_pid(cluster, "launcher") not in (None, launcher))
    assert len(log_lines(cluster, "the guard restarts on the library")) == 1
    wait_for_processes(cluster, STANDING)


def test_helpers_read_ahead_of_a_vacuum(make_cluster):
    settings = {**QUICK, **LARGE, "autovacuum": False, "senzing_tune.rescue_workers": 0}
    cluster = make_cluster({**settings, "senzing_tune.target_age": FREEZE_AGE}, preload=False)
    create_table(cluster, "slow")
    cluster.age(2 * FREEZE_AGE)
    cluster.sql(START)

    with slow_manual_vacuum(cluster, "slow"):
        wait_for(lambda: helpers(cluster))
        cluster.sql(STOP)
        wait_for(lambda: not helpers(cluster))


@pytest.mark.parametrize("throttle", ["global", "its own"])
@cures("wraparound")
def test_diagnose_gives_the_cure_for_a_throttle_that_works_here(make_cluster, throttle):
    is_global = throttle == "global"
    settings = {**QUICK, **LARGE, "autovacuum_naptime": "1s", "autovacuum": False}
    if is_global:
        settings |= ALL_SLOW
    cluster = make_cluster(settings, preload=False)
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    create_table(cluster, "slow", options="autovacuum_enabled = on" if is_global else SLOW)
    cluster.sql("VACUUM (FREEZE, ANALYZE) pg_class, pg_attribute, pg_depend, pg_proc, pg_type")
    cluster.sql(START)
    cluster.set(autovacuum=True)
    wait_for(lambda: vacuum_of(cluster, "slow"), 90)
    cluster.age(1_550_000_000)

    [finding] = wait_for(lambda: found_or_effect(cluster, "slow_vacuum"))

    reloads = is_global and cluster.major >= 16
    assert ("cost_delay = 0" if reloads else "takeover_age") in finding.action
    assert "unthrottled" not in steps(cluster)
    cure(cluster, finding)
    wait_for(lambda: age_of(cluster, "slow") < FREEZE_AGE, 60)


@cures("guard")
def test_whoever_is_unguarded_is_told(bare):
    bare.load_v4_schema()
    bare.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    apply = "SELECT senzing_tune.apply_v4_schema()"
    assert "WARNING: no freeze guard" in messages(bare, apply)
    assert "start_guard()" in messages(bare, apply)

    cure(bare, named(bare, "guard"))

    assert "WARNING" not in messages(bare, apply)
    bare.configure({"senzing_tune.brake_roles": "loader"})
    bare.reload()
    wait_for_checks(bare, 1)
    assert [row.object for row in found(bare, "guard")] == ["senzing_tune.brake_roles"]
