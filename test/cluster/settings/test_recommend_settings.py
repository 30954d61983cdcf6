"""recommend_settings() on real servers."""

import ctypes
import platform
import resource
import struct
from pathlib import Path

import psycopg
import pytest

from harness import wait_for

GUIDE_MACHINE = "memory => '1TB', cpus => 64, storage => 'ssd', disk => '20TB', connections => 1000"
SMALL_MACHINE = "memory => '1GB', cpus => 1"
GUIDE = dict(
    pair.split("=")
    for pair in """
    shared_buffers=350GB effective_cache_size=700GB wal_level=minimal max_wal_senders=0
    full_page_writes=off synchronous_commit=off wal_compression=lz4 wal_buffers=1GB
    wal_init_zero=off wal_writer_flush_after=64MB min_wal_size=32GB max_wal_size=32GB
    checkpoint_timeout=2min checkpoint_flush_after=0 log_checkpoints=on commit_delay=10
    commit_siblings=5 io_workers=32 effective_io_concurrency=500 maintenance_io_concurrency=500
    random_page_cost=1.1 cpu_tuple_cost=0.03 max_connections=1020 max_parallel_workers=64
    max_parallel_workers_per_gather=8 max_parallel_maintenance_workers=16
    enable_partitionwise_join=on enable_partitionwise_aggregate=on autovacuum_max_workers=6
    autovacuum_vacuum_cost_limit=10000 autovacuum_vacuum_cost_delay=0
    autovacuum_vacuum_scale_factor=0.01 autovacuum_vacuum_threshold=100000
    autovacuum_freeze_max_age=400000000 log_autovacuum_min_duration=1s maintenance_work_mem=2GB
    autovacuum_work_mem=2GB default_toast_compression=lz4 track_activity_query_size=4kB
    max_worker_processes=96 tcp_keepalives_idle=60 tcp_keepalives_interval=10
    tcp_keepalives_count=6 idle_in_transaction_session_timeout=5min jit=off track_io_timing=on
    """.split()
)


def rows(database, arguments="", setup=""):
    found = database.sql(f"{setup} SELECT * FROM senzing_tune.recommend_settings({arguments})")
    assert len({row.name for row in found}) == len(found)
    return {row.name: row for row in found}


def values(database, arguments="", setup=""):
    return {name: row.recommended_value for name, row in rows(database, arguments, setup).items()}


def alter_system(cluster, **settings):
    for name, value in settings.items():
        cluster.sql(f"ALTER SYSTEM SET {name} = {value}")


def test_the_guides_machine_gets_the_guides_values(cluster):
    found = rows(cluster, f"'bulk_load', {GUIDE_MACHINE}")
    expected = dict(GUIDE)
    if cluster.major >= 19:
        expected["io_max_workers"] = expected["io_workers"]
    if cluster.major != 18:
        del expected["io_workers"]
    if not cluster.value("SELECT 'lz4' = ANY(enumvals) FROM pg_settings WHERE name ~ '^wal_compr'"):
        del expected["wal_compression"], expected["default_toast_compression"]
    names = found.keys() & {*GUIDE, *expected}
    assert {name: found[name].recommended_value for name in names} == expected
    assert ("io_method" in found) == (cluster.major >= 18)
    assert found["autovacuum_max_workers"].needs_restart == (cluster.major < 18)
    assert found["shared_buffers"].current_value == "32MB"
    assert all(row.reason.endswith(".") for row in found.values())
    assert {name for name, row in found.items() if row.risk == "data_loss"} == {
        "full_page_writes",
        "synchronous_commit",
    }


@pytest.mark.parametrize("goal", ["durable", "bulk_load"])
def test_a_small_profile_boots_and_then_recommends_itself(make_cluster, goal):
    cluster = make_cluster(preload=False)
    arguments = f"'{goal}', {SMALL_MACHINE}, disk => '20GB'"
    profile = values(cluster, arguments)
    cluster.restart(profile)
    assert values(cluster, arguments) == profile
    differing = {
        name
        for name, row in rows(cluster, arguments).items()
        if row.current_value != row.recommended_value
    }
    assert differing == set()
    wait_for(lambda: cluster.value("SELECT running FROM senzing_tune.guard_status"))


def test_it_detects_this_machine(database):
    found = rows(database)
    cache = database.value("SELECT pg_size_bytes(%s)", [found["shared_buffers"].recommended_value])
    ram = int(Path("/proc/meminfo").read_text().split()[1]) * 1024
    assert 16 << 20 < cache < ram * 0.35
    assert "data_loss" not in {row.risk for row in found.values()}


def test_the_huge_page_count_is_the_servers_own(make_cluster):
    cluster = make_cluster()
    found = rows(cluster, SMALL_MACHINE)
    cluster.restart({name: row.recommended_value for name, row in found.items()})
    pages = int(cluster.value("SHOW shared_memory_size_in_huge_pages"))
    if pages < 0:
        pytest.skip("this kernel has no huge pages")
    assert f"needs {pages} page" in found["huge_pages"].reason


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize(
    "before",
    [{}, {"wal_level": "logical", "synchronous_commit": "remote_apply", "max_wal_senders": "4"}],
)
def test_durable_undoes_bulk_load_and_keeps_what_was_stronger(make_cluster, before, restarted):
    cluster = make_cluster(before)
    safe = {
        "fsync": "on",
        "full_page_writes": "on",
        "synchronous_commit": "on",
        "wal_level": "replica",
        "max_wal_senders": "10",
        "wal_init_zero": "on",
    } | before
    arguments = f"{SMALL_MACHINE}, filesystem => 'ext4'"
    assert values(cluster, arguments).items() >= safe.items()
    bulk = values(cluster, f"'bulk_load', {arguments}")
    alter_system(cluster, **{name: bulk[name] for name in safe if name in bulk})
    cluster.restart() if restarted else cluster.reload()
    durable = values(cluster, arguments)
    assert durable.items() >= safe.items()
    assert durable.keys() >= bulk.keys()


def test_durable_recalls_what_bulk_load_overwrote_in_auto_conf(cluster):
    alter_system(cluster, wal_level="logical", synchronous_commit="remote_apply")
    arguments = f"'bulk_load', {SMALL_MACHINE}, accept_data_loss => true"
    cluster.sql(f"SELECT senzing_tune.apply_settings({arguments})")
    cluster.restart()
    assert cluster.value("SHOW wal_level") == "minimal"
    found = values(cluster, SMALL_MACHINE)
    assert (found["wal_level"], found["synchronous_commit"]) == ("logical", "remote_apply")


def test_the_callers_own_settings_do_not_count(database):
    found = values(database, GUIDE_MACHINE, "SET synchronous_commit = local; SET work_mem = '9MB';")
    assert (found["synchronous_commit"], found["work_mem"]) == ("on", "4MB")


def test_values_that_await_a_restart_count(make_cluster):
    cluster = make_cluster({"shared_preload_libraries": "auto_explain"}, preload=False)
    cluster.configure(
        {
            "Max_Connections": "150",
            "shared_preload_libraries": '"$libdir/pg_prewarm"',
            "senzing_tune.rescue_workers": 8,
        }
    )
    found = values(cluster, SMALL_MACHINE)
    assert found["max_connections"] == "150"
    assert int(found["max_worker_processes"]) >= 1 + 2 + 8 + 1
    assert found["shared_preload_libraries"] == (
        "$libdir/pg_prewarm, auto_explain, senzing_tune, pg_stat_statements"
    )


def test_a_library_that_the_server_would_not_find_is_left_out(make_cluster):
    cluster = make_cluster(preload=False)
    cluster.configure({"dynamic_library_path": str(cluster.folder)})
    row = rows(cluster)["shared_preload_libraries"]
    assert row.recommended_value == ""
    assert '"pg_stat_statements" is left out' in row.reason


def test_limits_are_raised_on_standbys_first(cluster):
    def held_back():
        found = rows(cluster, GUIDE_MACHINE)
        return {name for name, row in found.items() if row.reason.startswith("Not applied")}

    cluster.sql("SELECT pg_create_physical_replication_slot('away')")
    assert held_back() == {"max_connections", "max_worker_processes"}
    cluster.sql("SELECT pg_drop_replication_slot('away')")
    assert held_back() == set()

    standby = cluster.standby()
    wait_for(lambda: held_back() == {"max_connections", "max_worker_processes"})
    assert values(cluster, GUIDE_MACHINE)["max_parallel_workers"] == "3"
    assert "has 1 standby" in rows(cluster, "'bulk_load'")["wal_level"].reason
    assert values(standby)["wal_level"] == "replica"
    alter_system(cluster, max_connections=1020)
    assert held_back() == {"max_worker_processes"}


def test_the_filesystem_argument_alone_does_not_make_torn_pages_safe(database):
    found = rows(database, "filesystem => 'ZFS'")
    if found["zfs:recordsize"].current_value:
        pytest.skip("the tests run on ZFS")
    assert found["wal_recycle"].recommended_value == "off"
    assert found["full_page_writes"].recommended_value == "on"
    assert "ZFS was not detected" in found["full_page_writes"].reason


def test_bad_input_gets_a_clear_error(cluster):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="ambiguous"):
        rows(cluster, "memory => '64'")
    with pytest.raises(psycopg.errors.NullValueNotAllowed, match="goal"):
        rows(cluster, "NULL")
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="permission denied"):
        rows(cluster.database(user="watcher"))
    cluster.sql("GRANT EXECUTE ON FUNCTION senzing_tune.recommend_settings TO watcher")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="must be superuser"):
        rows(cluster.database(user="watcher"))
    with open(cluster.datadir / "postgresql.conf", "a") as file:
        file.write("work_mem = = 4\n")
    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="postgresql.conf"):
        rows(cluster)


def filter_io_uring(action):
    """Gives this process and its children a seccomp filter such as a container's."""
    load_number, jump_if_equal, answer, allow, io_uring_setup = 0x20, 0x15, 0x06, 0x7FFF0000, 425
    steps = [
        (load_number, 0, 0, 0),
        (jump_if_equal, 0, 1, io_uring_setup),
        (answer, 0, 0, action),
        (answer, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl, no_new_privileges, set_seccomp = ctypes.CDLL(None).prctl, 38, 22
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0 and prctl(set_seccomp, 2, program, 0, 0) == 0


@pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64"), reason="system call numbers")
@pytest.mark.parametrize(
    "action, obstacle",
    [(0x80000000, "kills a process"), (0x30000, "kills a process"), (0x50001, "forbids it")],
    ids=["kill", "trap", "eperm"],
)
def test_the_io_uring_probe_is_harmless_under_seccomp(cluster, monkeypatch, action, obstacle):
    def confine():
        resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)
        filter_io_uring(action)

    options = cluster.installation.as_server_user() | {"preexec_fn": confine}
    monkeypatch.setattr(cluster.installation, "as_server_user", lambda: options)
    cluster.restart()
    found = rows(cluster, SMALL_MACHINE)
    assert not list(cluster.datadir.glob("core*"))
    if cluster.value("SELECT 'io_uring' = ANY(enumvals) FROM pg_settings WHERE name = 'io_method'"):
        assert found["io_method"].recommended_value == "worker"
        assert obstacle in found["io_method"].reason
