"""Each case that preflight() fails really does not start, and its nearest neighbour does."""

import re
import resource
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from preflight_support import append, assert_boots, assert_unbootable, failures, preflight

MINIMAL = {"wal_level": "minimal", "max_wal_senders": 0}


def meminfo(name):
    return int(re.search(rf"{name}:\s+(\d+)", Path("/proc/meminfo").read_text())[1])


@pytest.mark.parametrize(
    "settings, check, detail, logged",
    [
        ({"work_mem": "plenty"}, "configuration", '"work_mem": "plenty"', "contains errors"),
        ({"no_such_setting": 1}, "configuration", "no_such_setting", "unrecognized configuration"),
        ({"log_destination": "printer"}, "configuration", "printer", "contains errors"),
        (
            {"include": "absent.conf"},
            "configuration",
            "absent.conf",
            "could not open configuration",
        ),
        ({"min_wal_size": "16MB"}, "configuration", "min_wal_size", "at least twice"),
        ({"ssl": True}, "configuration", "data/server.crt", "could not load server certificate"),
        ({"max_connections": 262143}, "configuration", "max_connections", "too many|invalid value"),
        ({"shared_preload_libraries": '""'}, "preload_libraries", '"" in', "FATAL"),
        ({"max_connections": 3}, "connection_limits", "3 reserved", "must be less than"),
        ({"wal_level": "minimal"}, "wal_level", "max_wal_senders = 10", "WAL streaming"),
        ({**MINIMAL, "archive_mode": "yes"}, "wal_level", "archive_mode = on", "WAL archival"),
        ({"huge_pages": True, "shared_memory_type": "sysv"}, "huge_pages", "mmap", "not supported"),
    ],
)
def test_settings(cluster, settings, check, detail, logged):
    cluster.configure(settings)
    assert_unbootable(cluster, check, detail, logged)


@pytest.mark.parametrize(
    "settings, check, detail, logged",
    [
        ({**MINIMAL, "summarize_wal": True}, "wal_level", "summarize_wal", "cannot be summarized"),
        ({"reserved_connections": 97}, "connection_limits", "100 reserved", "must be less than"),
    ],
)
def test_settings_of_newer_servers(cluster, settings, check, detail, logged):
    if cluster.major < 17:
        pytest.skip("needs PostgreSQL 17")
    cluster.configure(settings)
    assert_unbootable(cluster, check, detail, logged)


@pytest.mark.parametrize(
    "settings",
    [
        {"max_connections": 4},
        MINIMAL,
        {"shared_preload_libraries": '"senzing_tune'},
        {"senzing_tune.naptime": "whenever", "some.other": "it's \\ fine"},
    ],
)
def test_odd_settings_that_boot(cluster, settings):
    cluster.configure(settings)
    assert_boots(cluster)


@pytest.mark.parametrize("file", ["postgresql.conf", "postgresql.auto.conf"])
def test_syntax_error(cluster, file):
    append(cluster.datadir / file, "work_mem = 'unclosed\n")
    assert_unbootable(cluster, "configuration", f'data/{file}" line', "syntax error")


def test_message_names_the_line_of_the_real_auto_conf(cluster):
    append(cluster.datadir / "postgresql.auto.conf", "\n\nno_such_setting = 1\n")
    place = f'"{cluster.datadir}/postgresql.auto.conf" line 5'
    assert_unbootable(cluster, "configuration", place, re.escape(place))


def test_every_bad_library_is_named(cluster):
    junk = cluster.folder / "junk.so"
    junk.write_text("no library")
    cluster.configure({"shared_preload_libraries": f"absent, senzing_tune, {junk}"})
    rows = preflight(cluster)
    assert "junk.so" in rows["preload_libraries"].detail
    assert 'senzing_tune" in' not in rows["preload_libraries"].detail
    assert rows["shared_memory"].status == "ok"
    assert_unbootable(cluster, "preload_libraries", '"absent"', 'could not access file "absent"')


def test_list_that_alter_system_stores_as_one_name(cluster):
    cluster.sql("ALTER SYSTEM SET shared_preload_libraries = 'senzing_tune,plpgsql'")
    assert "quote each name" in preflight(cluster)["preload_libraries"].fix
    assert_unbootable(cluster, "preload_libraries", "senzing_tune,plpgsql", "could not access")


def test_independent_problems_each_get_their_row(cluster):
    cluster.configure(
        {"wal_level": "minimal", "max_connections": 2, "shared_preload_libraries": "absent"}
    )
    assert failures(cluster) == ["preload_libraries", "connection_limits", "wal_level"]


@pytest.mark.parametrize(
    "settings, check, logged",
    [
        (MINIMAL, "wal_level", "physical replication slot"),
        ({"max_replication_slots": 0}, "replication_slots", "too many replication slots"),
    ],
)
def test_physical_slot(cluster, settings, check, logged):
    cluster.sql("SELECT pg_create_physical_replication_slot('kept')")
    cluster.configure(settings)
    assert_unbootable(cluster, check, "slot", logged)


def test_temporary_slot_does_not_count(cluster):
    with cluster.connect() as session:
        session.execute("SELECT pg_create_physical_replication_slot('brief', false, true)")
        cluster.configure(MINIMAL)
        assert_boots(cluster)


def test_logical_slot(make_cluster):
    cluster = make_cluster({"wal_level": "logical"})
    cluster.sql("SELECT pg_create_logical_replication_slot('feed', 'pgoutput')")
    cluster.configure({"wal_level": "replica"})
    if cluster.major >= 19:
        assert_boots(cluster)
    else:
        assert_unbootable(cluster, "wal_level", '"feed"', "logical replication slot")


def test_prepared_transaction(make_cluster):
    cluster = make_cluster({"max_prepared_transactions": 2})
    for name in "ab":
        cluster.sql(f"BEGIN; CREATE TABLE {name} (); PREPARE TRANSACTION '{name}'")
    cluster.configure({"max_prepared_transactions": 1})
    assert_unbootable(cluster, "connection_limits", "2 prepared", "prepared transactions reached")


def test_standby_below_its_primary(cluster):
    standby = cluster.standby()
    assert_boots(standby)
    standby.configure({"max_connections": 99})
    assert_unbootable(standby, "connection_limits", "primary's 100", "insufficient parameter")


@pytest.mark.parametrize(
    "text, detail",
    [
        ("local all all trust\nlocal all all trusty\n", "Line 2"),
        ("# nothing\n", "no rule"),
    ],
)
def test_hba(cluster, text, detail):
    (cluster.datadir / "pg_hba.conf").write_text(text)
    assert_unbootable(cluster, "pg_hba", detail, "could not load")


def test_hba_file_moved_to_nowhere(cluster):
    cluster.configure({"hba_file": cluster.folder / "absent.conf"})
    with cluster.connect() as session:
        session.execute("SELECT senzing_tune.preflight()")
        assert session.execute("SELECT * FROM pg_hba_file_rules").fetchall()
    assert_unbootable(cluster, "pg_hba", "absent.conf", "could not load")


def test_hba_rule_that_cannot_match_boots(cluster):
    append(cluster.datadir / "pg_hba.conf", "hostssl all all 127.0.0.1/32 reject\n")
    assert preflight(cluster)["pg_hba"].status == "warn"
    assert_boots(cluster)


def test_more_shared_memory_than_the_kernel_grants(cluster):
    if Path("/proc/sys/vm/overcommit_memory").read_text().strip() == "1":
        pytest.skip("this kernel grants any amount")
    too_much = 2 * (meminfo("MemTotal") + meminfo("SwapTotal") + meminfo("CommitLimit"))
    cluster.configure({"shared_buffers": f"{too_much}kB", "huge_pages": False})
    assert_unbootable(cluster, "shared_memory", "Shared memory takes", "could not map")


def test_too_few_huge_pages(cluster):
    if meminfo("HugePages_Total") or int(Path("/proc/sys/vm/nr_overcommit_hugepages").read_text()):
        pytest.skip("this machine has huge pages")
    cluster.restart({"shared_buffers": "200MB"})
    pages = cluster.value("SHOW shared_memory_size_in_huge_pages")
    cluster.restart({"shared_buffers": "32MB"})
    cluster.configure({"shared_buffers": "200MB", "huge_pages": True})
    assert f"vm.nr_hugepages = {pages}" in preflight(cluster)["huge_pages"].fix
    assert_unbootable(cluster, "huge_pages", f"needs {pages} huge pages", "could not map")


def test_huge_page_size_that_the_kernel_lacks(cluster):
    try:
        cluster.sql("ALTER SYSTEM SET huge_page_size = '8kB'")
    except psycopg.errors.InvalidParameterValue:
        pytest.skip("this build has no huge_page_size")
    assert_boots(cluster)
    cluster.configure({"huge_pages": True})
    assert_unbootable(cluster, "huge_pages", "8 kB", "could not map")


@contextmanager
def open_file_limit(files):
    """For the servers that the block starts."""
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_open_files_for_io_uring_to_the_last_one(cluster):
    if not cluster.value("SELECT count(*) FROM pg_settings WHERE 'io_uring' = ANY (enumvals)"):
        pytest.skip("this build has no io_uring")
    cluster.configure({"io_method": "io_uring"})
    if preflight(cluster)["io_uring"].status == "fail":
        assert_unbootable(cluster, "io_uring", "io_method is io_uring", "could not setup io_uring")
        return
    needed = int(re.search(r"takes (\d+)", preflight(cluster)["open_files"].detail)[1]) + 62
    with open_file_limit(needed):
        cluster.restart()
        assert preflight(cluster)["open_files"].status == "warn"
        cluster.configure({"max_connections": 101})
        assert_unbootable(cluster, "open_files", f"needs {needed + 1}", "insufficient file desc")
