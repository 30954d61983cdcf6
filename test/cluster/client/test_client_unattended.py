"""The command's guard works when it is left alone, or says that it does not."""

import os
import signal
from contextlib import contextmanager

import pytest
from assist_support import SLOW, create_table
from client_support import (
    OWNER, QUICK, managed, node_of, require_password, running, set_password, tune,
)
from guard_support import FREEZE_AGE, age_of, create_large_table

from harness import wait_for

GUARD = ["guard", *QUICK]
NO_AUTOVACUUM = {"autovacuum": False, "fsync": False}
SESSIONS = "SELECT pid FROM pg_stat_activity WHERE application_name LIKE %s"


def guard_seen_in(cluster):
    return node_of(cluster.database("G2"), "status", "--sample=1")["guard"]


@contextmanager
def stopped(pid):
    """The kernel still acknowledges what is sent to a process that is stopped."""
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


@pytest.mark.parametrize("where", ["nowhere", "conninfo", "variable"])
def test_it_follows_the_primary_unless_told_otherwise(make_cluster, where):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    standby = cluster.standby()
    both = f"host={standby.host},{cluster.host} dbname=G2 user={OWNER}"
    both += " target_session_attrs=standby" * (where == "conninfo")
    variables = {"PGTARGETSESSIONATTRS": "prefer-standby"} if where == "variable" else {}

    with running(both, *GUARD, **variables) as guard:
        guard.wait_for("notice: guarding" if where == "nowhere" else "this server is a standby")


@pytest.mark.parametrize("then", ["waits", "SIGTERM"])
def test_a_backend_that_stops_answering_is_given_up(make_cluster, then):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    with running(database, *GUARD) as guard:
        with stopped(wait_for(lambda: cluster.value(SESSIONS, ["senzing-tune guard"]))):
            if then == "SIGTERM":
                assert guard.end(signal.SIGTERM) == 0
                return
            guard.wait_for("the server has stopped answering")
            guard.wait_for("notice: guarding", 2)
            cluster.age(FREEZE_AGE)
            wait_for(lambda: age_of(database, "pg_class") < FREEZE_AGE, show=guard.log)


def test_a_long_vacuum_is_watched_by_its_progress(make_cluster):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    create_large_table(database, "slow", megabytes=300)
    cluster.age(FREEZE_AGE)
    slow = """SELECT pid FROM pg_stat_progress_vacuum JOIN pg_stat_activity USING (pid)
              WHERE relid = 'slow'::regclass AND query_start < now() - interval '18 s'"""
    options = [f"--rescue-age={FREEZE_AGE}", "--rescue-cost-delay=100", "--free-disk=1TB"]
    with running(database, *GUARD, *options) as guard:
        lane = wait_for(lambda: database.value(slow), 60, show=guard.log)
        assert "stopped answering" not in guard.log()
        with stopped(lane):
            guard.wait_for("stopped answering")


def test_a_guard_whose_password_is_stale_does_not_count_until_it_is_renewed(make_cluster, tmp_path):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    require_password(cluster, "first")
    passwords = tmp_path / "passwords"
    passwords.touch(0o600)
    passwords.write_text("*:*:*:*:first")
    with running(database, *GUARD, PGPASSFILE=str(passwords)) as guard:
        wait_for(lambda: guard_seen_in(cluster) == "command", show=guard.log)

        set_password(cluster, "second")
        guard.wait_for("password authentication failed")
        assert guard_seen_in(cluster) == "none"

        passwords.write_text("*:*:*:*:second")
        wait_for(lambda: guard_seen_in(cluster) == "command", show=guard.log)


def test_a_guard_with_one_connection_does_not_count(make_cluster):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    cluster.sql(f"ALTER ROLE {OWNER} CONNECTION LIMIT 1")
    with running(database, *GUARD) as guard:
        guard.wait_for("too many connections")
        assert guard_seen_in(cluster) == "none"


def test_a_session_with_the_guards_name_is_no_guard(make_cluster):
    cluster, database = managed(make_cluster)
    with database.connect() as session:
        session.execute("SET application_name = 'senzing-tune guard'")
        assert guard_seen_in(cluster) == "none"


def test_a_late_autovacuum_is_named_with_its_cure(make_cluster):
    cluster, database = managed(make_cluster, {"autovacuum_naptime": "1s", "fsync": False})
    create_table(database, "slow", options=SLOW)
    vacuums = "SELECT pid FROM pg_stat_progress_vacuum WHERE relid = 'slow'::regclass"
    wait_for(lambda: database.value(vacuums), 60)
    cluster.age(1_360_000_000)

    log = tune(database, *GUARD, "--once", "--free-disk=1TB", exits=1).stderr

    assert "autovacuum of public.slow" in log and "autovacuum_vacuum_cost_delay" in log


def test_a_database_that_the_provider_closes_fails_nothing(make_cluster):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    cluster.create_database("rdsadmin", f"OWNER {OWNER}")
    rules = f"local rdsadmin {OWNER} reject\nlocal all all trust\n"
    (cluster.datadir / "pg_hba.conf").write_text(rules)
    cluster.reload()
    cluster.age(FREEZE_AGE)

    log = tune(database, *GUARD, "--once").stderr

    assert log.count('cannot connect to database "rdsadmin"') == 1
    assert age_of(database, "pg_class") < FREEZE_AGE


def test_a_later_run_makes_up_for_a_skipped_cleanup(make_cluster, tmp_path):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    create_large_table(database, "large", megabytes=4)
    database.sql("DELETE FROM large WHERE id % 2 = 0")
    is_clean = "SELECT relallvisible = relpages FROM pg_class WHERE relname = 'large'"
    cluster.age(FREEZE_AGE)
    once = [*GUARD, f"--rescue-age={FREEZE_AGE}", "--once"]

    tune(database, *once, "--index-cleanup=off")
    assert age_of(database, "large") < FREEZE_AGE and not database.value(is_clean)

    tune(database, *once)
    assert database.value(is_clean) and not list((tmp_path / "state").glob("*/*"))
