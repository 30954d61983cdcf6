"""What preflight() reads, what it leaves alone, and its checks of fitness."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from harness import wait_for
from preflight_support import append, assert_boots, assert_unbootable, failures, preflight


@pytest.fixture
def scratch(installation, monkeypatch):
    """The TMPDIR of the servers that start after it."""
    folder = installation.make_folder("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def test_healthy_server_is_left_as_it_was(scratch, cluster):
    def files():
        names = ["postmaster.pid", "postmaster.opts", "postgresql.conf", "postgresql.auto.conf"]
        paths = [cluster.datadir / name for name in names] + [pid_file]
        # The guard writes these when it sees fit.
        guards = ("senzing_tune.history", "senzing_tune.unsafe")
        listed = {name for name in os.listdir(cluster.datadir) if not name.startswith(guards)}
        return listed, [path.stat().st_mtime_ns for path in paths]

    pid_file = cluster.folder / "external.pid"
    cluster.restart({"external_pid_file": pid_file, "data_directory": cluster.datadir})
    before = files()
    rows = list(preflight(cluster).values())
    assert {row.status for row in rows[:14]} <= {"ok", "warn"}, rows
    assert len(rows) == 23 and all(row.detail for row in rows)
    assert files() == before
    assert not os.listdir(scratch)
    assert "FATAL" not in cluster.log().rpartition("ready to accept")[2]


def test_configuration_outside_the_data_directory(cluster):
    etc = cluster.installation.make_folder("it's etc")
    (etc / "conf.d").mkdir()
    for name in ("postgresql.conf", "pg_hba.conf"):
        shutil.move(cluster.datadir / name, etc / name)
    append(etc / "postgresql.conf", "include_dir 'conf.d'\ninclude_if_exists 'absent.conf'\n")
    (etc / "conf.d/10.conf").write_text("include '../site.conf'\n")
    (etc / "site.conf").write_text("max_connections = 37\n")
    options = ["-c", f"config_file={etc}/postgresql.conf", f"--hba-file={etc}/pg_hba.conf"]
    cluster.stop()
    cluster.start(options=options)

    (etc / "site.conf").write_text("MAX_Connections 0x20\n")
    assert "max_connections is 32" in preflight(cluster)["connection_limits"].detail
    assert_boots(cluster, options)
    (cluster.datadir / "extra.conf").write_text("max_connections = 2\n")
    append(cluster.datadir / "postgresql.auto.conf", "include 'extra.conf'\n")
    assert_unbootable(cluster, "connection_limits", "is 2,", "must be less than", options)


def test_command_line_outranks_the_files(cluster):
    options = ["-N50", "-c", "wal_level=replica", "-c", 'shared_preload_libraries="plpgsql"']
    cluster.configure(
        {"max_connections": 2, "wal_level": "minimal", "shared_preload_libraries": "absent"}
    )
    cluster.stop()
    cluster.start(options=options)
    assert "max_connections is 50" in preflight(cluster)["connection_limits"].detail
    assert_boots(cluster, options)


def test_paths_relative_to_the_data_directory(cluster):
    library = Path(cluster.installation.pg_config("--pkglibdir")) / "plpgsql.so"
    shutil.copy(library, cluster.datadir / "base/own.so")
    cluster.configure({"shared_preload_libraries": "senzing_tune, base/own.so"})
    assert_boots(cluster)


@pytest.mark.parametrize("passphrase", [False, True])
def test_ssl_files_in_the_data_directory(cluster, passphrase):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    asked = cluster.folder / "asked"
    cluster.installation.run(
        shutil.which("openssl"),
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-subj",
        "/CN=test",
        "-keyout",
        cluster.datadir / "server.key",
        "-out",
        cluster.datadir / "server.crt",
        *(["-passout", "pass:sesame"] if passphrase else ["-nodes"]),
    )
    cluster.configure({"ssl": True, "ssl_passphrase_command": f"touch {asked}; echo sesame"})
    assert preflight(cluster)["configuration"].status == ("unknown" if passphrase else "ok")
    assert not asked.exists()
    cluster.restart()


def test_a_hosts_file_is_not_taken_for_missing_ssl_files(cluster):
    if cluster.major < 19:
        pytest.skip("needs PostgreSQL 19")
    cluster.configure({"ssl": True, "ssl_sni": True})
    assert preflight(cluster)["configuration"].status == "fail"
    append(cluster.datadir / "pg_hosts.conf", "* other.crt other.key\n")
    check = preflight(cluster)["configuration"]
    assert check.status == "unknown" and "hosts file" in check.detail


def test_text_stays_text(cluster):
    planted = cluster.folder / "planted"
    cluster.sql("ALTER SYSTEM SET cluster_name = 'it''s a \\ #name'")
    name = f"$(touch {planted}); `touch {planted}` %s ".encode() + b"\xff"
    append(cluster.datadir / "postgresql.conf", b"shared_preload_libraries = '" + name + b"'\n")
    rows = preflight(cluster)
    assert rows["configuration"].status == "ok"
    assert "` %s \\xff" in rows["preload_libraries"].detail
    assert not planted.exists()


@pytest.mark.parametrize("setting", ["session_preload_libraries", "local_preload_libraries"])
def test_missing_session_library_boots_but_locks_out(cluster, setting):
    cluster.configure({setting: "absent"})
    row = preflight(cluster)["preload_libraries"]
    assert row.status == "warn" and setting in row.detail
    cluster.restart()
    with pytest.raises(psycopg.OperationalError, match="absent"):
        cluster.connect()


@pytest.mark.parametrize("how", ["pg_cancel_backend", "pg_terminate_backend", "time limit"])
def test_hanging_trial_leaves_nothing_behind(scratch, cluster, how):
    # Opening a pipe that nobody writes to blocks, as a dead network mount does.
    os.mkfifo(cluster.folder / "stuck.so")
    cluster.configure({"shared_preload_libraries": cluster.folder / "stuck.so"})
    with cluster.connect() as session, ThreadPoolExecutor() as pool:
        backend = session.info.backend_pid
        call = pool.submit(session.execute, "SELECT * FROM senzing_tune.preflight()")
        lock_file = wait_for(lambda: next(scratch.glob("*/postmaster.pid"), None))
        child = Path("/proc") / wait_for(lambda: lock_file.read_text().partition("\n")[0])
        assert lock_file.parent.stat().st_mode & 0o777 == 0o700
        assert not [fd for fd in (child / "fd").iterdir() if "socket" in str(fd.resolve())]
        if how == "time limit":
            row = call.result().fetchone()
            assert row.status == "unknown" and "did not finish" in row.detail
        else:
            cluster.sql(f"SELECT {how}({backend})")
            with pytest.raises(psycopg.OperationalError):
                call.result()
        wait_for(lambda: not child.exists() and not os.listdir(scratch), 10)


def test_needs_a_superuser_even_with_a_grant(database):
    database.sql("CREATE ROLE operator LOGIN IN ROLE pg_monitor")
    operator = database.database(user="operator")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="for function"):
        preflight(operator)
    database.sql("GRANT EXECUTE ON FUNCTION senzing_tune.preflight TO operator")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="to run preflight"):
        preflight(operator)


def test_guard(make_cluster):
    def warning(settings):
        cluster.configure(settings)
        row = preflight(cluster)["guard"]
        return row.detail if row.status == "warn" else None

    cluster = make_cluster(preload=False)
    assert not failures(cluster)
    assert "not preloaded" in warning({})
    assert "next restart" in warning({"shared_preload_libraries": "$libdir/senzing_tune"})
    cluster.restart({"max_worker_processes": 4})
    assert "too many background workers" not in cluster.log()
    assert not warning({})
    assert "no room" in warning({"senzing_tune.rescue_workers": 2})
    cluster.restart()
    assert "too many background workers" in cluster.log()
    assert "nothing gets frozen" in warning({"senzing_tune.guard": "observe"})
    assert "unloads" in warning({"shared_preload_libraries": ""})


@pytest.mark.parametrize("options", ["", ", fillfactors => 'revised', index_cleanup => 'auto'"])
def test_schema(database, options):
    assert "no Senzing schema" in preflight(database)["schema"].detail
    database.load_v4_schema("it's")
    assert preflight(database)["schema"].status == "warn"
    call = f"SELECT * FROM senzing_tune.apply_v4_schema('it''s'{options});"
    database.sql(call)
    with database.connect() as other:
        other.execute("""BEGIN; LOCK "it's".res_ent, "it's".res_feat_ekey, "it's".sys_vars""")
        assert preflight(database)["schema"].status == "ok"

    database.sql("""ALTER TABLE "it's".res_ent RESET (fillfactor)""")
    row = preflight(database)["schema"]
    assert (row.status, row.fix) == ("warn", call) and "1 step" in row.detail


def test_checksums_and_room_for_wal(cluster):
    cluster.configure({"max_wal_size": "2000TB"})
    rows = preflight(cluster)
    assert (rows["checksums"].status == "ok") == (cluster.value("SHOW data_checksums") == "on")
    assert rows["disk_space"].status == "warn" and "max_wal_size" in rows["disk_space"].fix
