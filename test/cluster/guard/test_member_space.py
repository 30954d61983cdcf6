"""Multixact member space can run out while every age is young."""

import itertools
import os
import signal
from contextlib import closing, contextmanager
from datetime import timedelta

import psycopg
import pytest
from diagnose_support import cure, cures, found, named, statement_in, stays_gone
from guard_support import create_large_table, log_lines, log_rows, status, wait_for_checks
from version_support import scripts_fixture  # noqa: F401

from harness import CHECKOUT, wait_for

SETTINGS = {
    "autovacuum_naptime": "1d",
    "max_prepared_transactions": 1,
    "senzing_tune.small_relation_size": "1MB",
}


@contextmanager
def no_autovacuum(cluster):
    """Short of members, PostgreSQL starts autovacuum even if it is off. So this suspends it."""
    idle = "SELECT pid FROM pg_stat_activity WHERE wait_event ILIKE 'AutovacuumMain'"
    launcher = wait_for(lambda: cluster.value(idle))
    os.kill(launcher, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(launcher, signal.SIGCONT)


def with_a_table(cluster):
    cluster.sql("CREATE TABLE locked AS SELECT generate_series(1, 2) AS id")
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    return cluster


@pytest.fixture
def cluster(make_cluster, limited_members):
    cluster = with_a_table(make_cluster(SETTINGS))
    with no_autovacuum(cluster):
        yield cluster


def can_share_a_row_lock(cluster):
    with closing(cluster.connect()) as one, closing(cluster.connect()) as other:
        try:
            for session in (one, other):
                session.execute("BEGIN; SELECT FROM locked WHERE id = 1 FOR SHARE")
        except psycopg.errors.ProgramLimitExceeded:
            return False
    return True


def members_ratio(cluster):
    return cluster.value("SELECT multixact_members_ratio FROM senzing_tune.metrics", user="watcher")


def test_members_that_cannot_run_out_are_counted_and_raise_no_level(make_cluster):
    cluster = make_cluster({"senzing_tune.guard": "off"})
    if cluster.major < 19:
        pytest.skip("needs PostgreSQL 19")
    cluster.age_multixacts(3000)
    now = status(cluster)
    servers_count = cluster.value("SELECT num_members FROM pg_get_multixact_stats()")
    assert now.multixact_members == servers_count
    assert now.multixact_members > 0 and now.multixact_members_pct is None and now.level == "ok"


def test_it_drives_the_level_and_the_time_left(cluster):
    cluster.set(guard="off")
    assert status(cluster).level == "ok"

    for share, level in [(0.69, "ok"), (0.71, "alert"), (0.91, "panic")]:
        cluster.use_member_space(share)
        assert status(cluster).level == level
        assert float(status(cluster).multixact_members_pct) == pytest.approx(100 * share, abs=0.01)
        assert members_ratio(cluster) == pytest.approx(share, abs=0.0001)
        wait_for_checks(cluster, 3)
    shares = itertools.count(0.911, 0.001)

    def time_left_while_it_fills():
        cluster.use_member_space(next(shares))
        return status(cluster).time_to_stop or timedelta.max

    # The few XIDs and multixacts that this takes would last for years.
    wait_for(lambda: time_left_while_it_fills() < timedelta(hours=1), interval=0.5)
    assert can_share_a_row_lock(cluster)

    cluster.use_member_space(1)

    assert not can_share_a_row_lock(cluster)
    assert status(cluster).time_to_stop.total_seconds() == 0
    assert "Row locks are failing" in cluster.value("SELECT senzing_tune.report()")
    wait_for_checks(cluster, 3)
    for level in ("alert", "panic"):
        [warning] = log_lines(cluster, f"{level} level")
        assert "multixact member space" in warning


@pytest.mark.parametrize("multixacts", [0, 5000])
def test_the_guard_frees_it_in_small_and_large_relations(cluster, multixacts):
    create_large_table(cluster.create_database("other"), "large")
    cluster.set(guard="off", autovacuum_naptime="1s")
    cluster.age_multixacts(multixacts)
    cluster.use_member_space(1)
    assert not can_share_a_row_lock(cluster)

    cluster.set(guard="on")

    wait_for(lambda: status(cluster).multixact_members_pct < 1, 60, show=lambda: status(cluster))
    assert can_share_a_row_lock(cluster)
    assert log_rows(cluster, "public.large", "frozen")[0].lane == "rescue"
    assert status(cluster).level == "ok"


def test_the_warning_names_the_transaction_that_keeps_it(cluster):
    with closing(cluster.connect()) as keeper:
        keeper.execute("BEGIN; SELECT FROM locked WHERE id = 2 FOR SHARE")
        cluster.use_member_space(0.95)

        [detail] = wait_for(lambda: log_lines(cluster, "The cause is"))

        assert f"process {keeper.info.backend_pid} " in detail
    wait_for(lambda: status(cluster).level == "ok")


def test_a_keeper_that_cannot_be_named_does_not_hide_the_next(cluster):
    with closing(cluster.connect()) as asker, closing(cluster.connect()) as keeper:
        asker.execute("BEGIN; SELECT FROM locked WHERE id = 1 FOR SHARE")
        keeper.execute("BEGIN; SELECT FROM locked WHERE id = 2 FOR SHARE")
        cluster.use_member_space(0.95)

        [finding] = asker.execute(
            "SELECT * FROM senzing_tune.diagnose() WHERE check_name = 'member_space'"
        )

        assert f"process {keeper.info.backend_pid} " in finding.finding


def test_the_warning_names_the_relation_that_keeps_it(cluster):
    create_large_table(cluster, "large")
    oid = cluster.value("SELECT 'large'::regclass::oid")
    with closing(cluster.connect()) as blocker:
        blocker.execute("BEGIN; LOCK large IN SHARE MODE")
        cluster.use_member_space(0.95)

        [detail] = wait_for(lambda: log_lines(cluster, "The cause is"))

    assert f"OID {oid} " in detail


def test_a_standby_does_not_know_it_until_it_is_promoted(make_cluster):
    primary = make_cluster()
    primary.age_multixacts(100)
    standby = primary.standby()

    assert (status(standby).multixact_members, status(standby).level) == (None, "ok")
    standby.promote()
    assert status(standby).multixact_members == pytest.approx(200, abs=1)


@pytest.mark.parametrize("holder", ["session", "prepared", "temp_table", "relation"])
@cures("member_space")
def test_the_finding_names_the_holder_and_its_action_frees_the_space(cluster, holder):
    with closing(cluster.connect(application_name="keeper")) as keeper:
        if holder == "temp_table":
            keeper.execute("CREATE TEMP TABLE keeper ()")
        elif holder == "relation":
            # The guard would freeze it before diagnose() could name it.
            cluster.set(guard="off")
            create_large_table(cluster, "keeper")
        else:
            keeper.execute("BEGIN; SELECT FROM locked WHERE id = 2 FOR SHARE")
        if holder == "prepared":
            keeper.execute("PREPARE TRANSACTION 'keeper'")
        cluster.use_member_space(1)
        if holder == "relation":
            cluster.sql("SELECT senzing_tune.freeze_now(0)")
        assert not can_share_a_row_lock(cluster)

        wait_for(lambda: named(cluster, "member_space").object.endswith("keeper"))
        finding = named(cluster, "member_space")

        assert finding.severity == "critical" and "are failing" in finding.finding
        cure(cluster, finding)
    assert can_share_a_row_lock(cluster)


@cures("member_space")
@pytest.mark.usefixtures("limited_members")
def test_without_the_preload_the_finding_leads_through_every_database(make_cluster):
    cluster = with_a_table(make_cluster({"autovacuum_naptime": "1d"}, preload=False))
    with no_autovacuum(cluster):
        cluster.use_member_space(1)
        assert members_ratio(cluster) == 1

        for dbname in ("postgres", "template1"):
            [finding] = found(cluster, "member_space")
            cluster.psql(statement_in(finding), dbname=dbname)

        [finding] = found(cluster, "member_space")
        assert finding.object == "template0" and "LOAD 'senzing_tune'" in finding.action
        cluster.psql(statement_in(finding))
        stays_gone(cluster, finding)
    assert can_share_a_row_lock(cluster)


def test_after_an_update_it_shows_to_the_roles_that_could_read_the_status(database, scripts):
    scripts.create_older(database, "1.0", (CHECKOUT / "test/releases/1.0/install.sql").read_text())
    database.sql(
        """CREATE ROLE status_reader LOGIN; CREATE ROLE status_stranger;
           GRANT USAGE ON SCHEMA senzing_tune TO status_reader;
           GRANT SELECT ON senzing_tune.guard_status TO status_reader;
           GRANT EXECUTE ON FUNCTION senzing_tune.read_guard_status TO status_reader;
           ALTER DEFAULT PRIVILEGES GRANT EXECUTE ON FUNCTIONS TO status_stranger;
           ALTER EXTENSION senzing_tune UPDATE"""
    )

    assert status(database.database(user="status_reader")).multixact_members == 0
    assert not database.value(
        "SELECT has_function_privilege('status_stranger', %s, 'EXECUTE')",
        ["senzing_tune.read_member_space()"],
    )
