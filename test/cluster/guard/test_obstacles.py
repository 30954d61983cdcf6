"""The small lane is never stuck and never spins, whatever is in its way."""

import re
from contextlib import closing
from datetime import timedelta

import psycopg
import pytest
from guard_support import (
    FREEZE_AGE,
    accepts_writes,
    age_of,
    create_large_table,
    log_lines,
    log_rows,
    status,
    wait_for_checks,
    wait_until_quiet,
    wait_until_young,
    worker_pid,
)

from harness import wait_for


@pytest.fixture
def cluster(make_cluster):
    cluster = make_cluster({"autovacuum": False})
    cluster.sql(
        """CREATE TABLE blocked (id int PRIMARY KEY); INSERT INTO blocked VALUES (1), (2);
                   CREATE TABLE after_it AS SELECT 1 AS id"""
    )
    return cluster


def pin_a_buffer(connection):
    connection.execute("DECLARE reader CURSOR FOR SELECT * FROM blocked")
    connection.execute("FETCH 1 FROM reader")


@pytest.mark.parametrize(
    "block, detail",
    [
        (
            lambda holder: holder.execute("ALTER INDEX blocked_pkey SET TABLESPACE pg_default"),
            "lock",
        ),
        (lambda holder: holder.execute("GRANT SELECT ON blocked TO PUBLIC"), "lock"),
        (pin_a_buffer, "pinned"),
    ],
    ids=["locked index", "uncommitted grant", "buffer pin"],
)
def test_a_blocked_relation_is_given_up_and_retried(cluster, block, detail):
    cluster.set(guard="off")
    cluster.age(FREEZE_AGE)
    with cluster.connect() as holder, holder.transaction():
        block(holder)
        cluster.set(guard="on")

        wait_for(lambda: len(log_rows(cluster, "public.blocked")) >= 2)

        retry = log_rows(cluster, "public.blocked")[1]
        assert retry.outcome == "skipped" and detail in retry.detail
        assert retry.duration < timedelta(seconds=10)
        assert age_of(cluster, "after_it") < FREEZE_AGE
    wait_until_young(cluster)


def create_table_with_a_slow_index(database):
    """Cleaning a BRIN index summarizes the new rows, and in a worker each takes a minute."""
    database.sql(
        """
        CREATE FUNCTION slowly(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
          PERFORM pg_sleep(60) FROM pg_stat_activity
          WHERE pid = pg_backend_pid() AND backend_type <> 'client backend';
          RETURN id;
        END $$;
        CREATE TABLE slow (id int);
        CREATE INDEX ON slow USING brin (slowly(id)) WITH (pages_per_range = 1);
        INSERT INTO slow SELECT generate_series(1, 1000)"""
    )


def test_a_small_table_with_slow_indexes_is_frozen_without_them(cluster):
    create_table_with_a_slow_index(cluster)

    cluster.age(FREEZE_AGE)

    wait_until_young(cluster, timeout=40)
    assert [row.outcome for row in log_rows(cluster, "public.slow")] == ["skipped", "frozen"]


def test_a_damaged_relation_costs_one_error_a_visit_and_backs_off(cluster):
    path = cluster.datadir / cluster.value("SELECT pg_relation_filepath('blocked')")
    cluster.sql("ALTER DATABASE postgres SET zero_damaged_pages = on")
    cluster.stop()
    sound = path.read_bytes()
    path.write_bytes(b"\xff" * len(sound))
    cluster.start()

    cluster.age(FREEZE_AGE)
    wait_for(lambda: len(log_rows(cluster, "public.blocked")) >= 6)

    rows = log_rows(cluster, "public.blocked")
    assert all(row.outcome == "failed" and "XX001" in row.detail for row in rows)
    for retry in range(1, 6):
        pause = rows[retry].logged_at - rows[retry - 1].logged_at
        assert pause >= timedelta(milliseconds=100) * 2 ** (retry - 1) * 0.99
    assert age_of(cluster, "after_it") < FREEZE_AGE
    assert path.read_bytes() == b"\xff" * len(sound)

    path.write_bytes(sound)
    wait_until_young(cluster)


def test_damaged_statistics_stop_neither_lane(cluster):
    cluster.set(small_relation_size="1MB", rescue_age=FREEZE_AGE)
    create_large_table(cluster, "large")
    path = cluster.datadir / cluster.value("SELECT pg_relation_filepath('pg_statistic')")
    cluster.create_database("observer")
    observer = cluster.database("observer")
    observer.create_extension()
    cluster.set(guard="off")
    cluster.age(FREEZE_AGE)
    cluster.stop()
    path.write_bytes(b"\xff" * path.stat().st_size)
    cluster.start()

    observer.sql("ALTER SYSTEM SET senzing_tune.guard = on")
    observer.sql("SELECT pg_reload_conf()")

    for relation in ("public.after_it", "public.large"):
        wait_for(lambda: log_rows(observer, relation, "frozen"), show=lambda: log_rows(observer))
    assert any(not row.relation for row in log_rows(observer, outcome="failed"))


def test_a_database_that_cannot_be_entered_stops_no_other(cluster):
    cluster.create_database("broken")
    oid = cluster.value("SELECT oid FROM pg_database WHERE datname = 'broken'")
    (cluster.datadir / f"base/{oid}/PG_VERSION").unlink()

    cluster.age(FREEZE_AGE)

    wait_for(
        lambda: cluster.column(
            "SELECT database_name FROM senzing_tune.database_ages WHERE xid_age >= %s", [FREEZE_AGE]
        )
        == ["broken"]
    )
    failure = wait_for(lambda: log_rows(cluster, outcome="failed"))[0]
    assert (failure.database_name, failure.relation) == ("broken", None)


def test_a_held_horizon_is_named_once_and_nothing_is_vacuumed_in_vain(cluster):
    with cluster.connect() as holder:
        pid = holder.info.backend_pid
        with holder.transaction():
            holder.execute("SELECT pg_current_xact_id()")
            cluster.age(FREEZE_AGE)
            wait_for(lambda: log_lines(cluster, "cannot freeze past"))
            wait_until_quiet(cluster)
            vacuums = "SELECT sum(vacuum_count) FROM pg_stat_all_tables"
            before, log = cluster.value(vacuums), cluster.log()

            cluster.age(FREEZE_AGE // 4)
            wait_for_checks(cluster, 10)

            assert (cluster.value(vacuums), cluster.log()) == (before, log)
            [warning] = log_lines(cluster, "WARNING")
            assert f"the open transaction of process {pid}" in warning
            assert f"pg_terminate_backend({pid})" in log
            assert str(pid) in log_rows(cluster, outcome="no_progress")[0].detail
    wait_until_young(cluster)


def test_a_snapshot_holds_back_only_its_own_database_and_the_shared_catalogs(cluster):
    other = cluster.create_database("other")
    with other.connect() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        cluster.age(FREEZE_AGE)

        wait_for(lambda: age_of(cluster, "after_it") < FREEZE_AGE)
        assert age_of(cluster, "pg_authid") >= FREEZE_AGE
        assert age_of(other, "pg_class") >= FREEZE_AGE
    wait_until_young(cluster)


def test_it_works_when_a_parallel_query_holds_every_other_slot(make_cluster):
    cluster = make_cluster({"autovacuum": False, "max_worker_processes": 6})
    cluster.sql("CREATE TABLE wide WITH (parallel_workers = 8) AS SELECT generate_series(1, 99999)")
    cluster.set(guard="off")
    cluster.age(FREEZE_AGE)
    workers = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'parallel worker'"
    with closing(cluster.connect()) as reader:
        reader.execute(
            """SET max_parallel_workers_per_gather = 8; SET parallel_setup_cost = 0;
                          SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0"""
        )
        reader.pgconn.send_query(b"SELECT pg_sleep(60) FROM wide")
        # The guard has three slots, and the logical replication launcher one.
        wait_for(lambda: cluster.value(workers) == 2)

        cluster.set(guard="on")

        wait_for(lambda: len(log_rows(cluster, "pg_catalog.pg_class", "frozen")) == 3)
        assert cluster.value(workers) == 2


def test_too_few_worker_slots_are_reported(make_cluster):
    cluster = make_cluster({"max_worker_processes": 1, "max_logical_replication_workers": 0})

    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="max_worker_processes"):
        cluster.sql("SELECT senzing_tune.freeze_now()")

    wait_for(lambda: log_lines(cluster, "small lane is not running"))
    wait_for(lambda: not status(cluster).running)


def test_hostile_settings_of_a_database_do_not_reach_the_lane(cluster):
    hostile = cluster.create_database("hostile")
    hostile.sql(
        """CREATE TABLE mine AS SELECT generate_series(1, 100000);
           CREATE TABLE locked (id int PRIMARY KEY)"""
    )
    cluster.sql("CREATE ROLE nobody_special")
    cluster.set(guard="off")
    cluster.age(FREEZE_AGE)
    settings = {
        "default_transaction_isolation": "serializable",
        "default_transaction_read_only": "on",
        "default_transaction_deferrable": "on",
        "statement_timeout": 1,
        "lock_timeout": 0,
        "idle_session_timeout": 1,
        "idle_in_transaction_session_timeout": 1,
        "vacuum_cost_delay": 100,
        "vacuum_cost_limit": 1,
        "role": "nobody_special",
        "exit_on_error": "on",
        "track_activities": "off",
        "search_path": "nowhere",
        "session_preload_libraries": "no_such_library",
        "client_encoding": "LATIN1",
        **({"transaction_timeout": 1} if cluster.major >= 17 else {}),
    }
    with hostile.connect() as writer:
        writer.execute(
            "BEGIN ISOLATION LEVEL SERIALIZABLE; ALTER INDEX locked_pkey SET TABLESPACE pg_default"
        )
        for name, value in settings.items():
            cluster.sql(f"ALTER DATABASE hostile SET {name} = '{value}'")
        cluster.set(guard="on")

        wait_for(lambda: log_rows(cluster, "public.mine", "frozen"))
        wait_for(lambda: log_rows(cluster, "public.locked", "skipped"))
    wait_until_young(cluster)
    assert not log_rows(cluster, outcome="failed")


def test_an_invalid_database_is_passed_over(cluster):
    cluster.create_database("half_dropped")
    cluster.sql("UPDATE pg_database SET datconnlimit = -2 WHERE datname = 'half_dropped'")

    cluster.age(FREEZE_AGE)
    wait_until_young(cluster)
    wait_until_quiet(cluster)

    assert status(cluster).xid_age < FREEZE_AGE
    assert "half_dropped" not in cluster.log()


def test_it_brings_a_cluster_back_from_the_stop_limit(make_cluster):
    cluster = make_cluster(
        {
            "senzing_tune.guard": "off",
            "senzing_tune.small_relation_size": "8MB",
            "autovacuum_max_workers": 1,
        }
    )
    cluster.sql("CREATE TABLE large AS SELECT generate_series(1, 300000) AS id")
    cluster.pin_autovacuum()
    cluster.age_to_stop_limit()
    with pytest.raises(psycopg.errors.ProgramLimitExceeded):
        cluster.sql("INSERT INTO large VALUES (1)")
    assert (status(cluster).level, status(cluster).time_to_stop) == ("panic", timedelta(0))

    cluster.set(guard="on", takeover_age=1_000_000_000)

    wait_until_young(cluster, timeout=40)
    wait_for(lambda: accepts_writes(cluster))
    cluster.sql("INSERT INTO large VALUES (1)")


DATABASE_COMMANDS = [
    "CREATE DATABASE copy TEMPLATE busy",
    "DROP DATABASE busy",
    "DROP DATABASE busy WITH (FORCE)",
    "ALTER DATABASE busy RENAME TO renamed",
    "ALTER DATABASE busy SET TABLESPACE elsewhere",
]


@pytest.mark.parametrize("lane", ["small", "rescue"])
@pytest.mark.parametrize("command", DATABASE_COMMANDS)
def test_a_lane_leaves_for_a_command_that_needs_the_database(make_cluster, lane, command):
    cluster = make_cluster(
        {
            "autovacuum": False,
            "allow_in_place_tablespaces": True,
            "senzing_tune.guard": "off",
            "senzing_tune.small_relation_size": "8MB",
            "senzing_tune.rescue_age": FREEZE_AGE,
            "senzing_tune.rescue_cost_delay": 100,
            "vacuum_cost_page_hit": 200,
        }
    )
    cluster.sql("CREATE ROLE owner LOGIN CREATEDB")
    cluster.sql("CREATE TABLESPACE elsewhere OWNER owner LOCATION ''")
    busy = cluster.create_database("busy", "OWNER owner")
    if lane == "rescue":
        busy.sql("CREATE TABLE slow AS SELECT generate_series(1, 300000)")
    else:
        create_table_with_a_slow_index(busy)
    cluster.age(FREEZE_AGE)
    cluster.set(guard="on")
    inside = """SELECT pid FROM pg_stat_activity
                WHERE datname = 'busy' AND backend_type = %s AND wait_event_type = 'Timeout'"""
    wait_for(lambda: cluster.value(inside, [f"senzing_tune {lane} lane"]))

    cluster.sql(command, user="owner")


def test_it_freezes_nothing_on_a_standby_and_starts_on_promotion(cluster):
    cluster.set(guard="off")
    cluster.age(FREEZE_AGE)
    cluster.sql("CHECKPOINT")
    standby = cluster.standby()
    standby.set(guard="on")

    wait_for_checks(standby, 5)
    assert (status(standby).running, status(standby).mode) == (False, "on")
    assert status(standby).xid_age >= FREEZE_AGE and not log_rows(standby)
    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="recovery"):
        standby.sql("SELECT senzing_tune.freeze_now()")

    standby.promote()
    wait_until_young(standby)
    assert status(standby).running


def test_no_worker_starts_in_binary_upgrade_mode(cluster):
    cluster.stop()
    cluster.start(options=["-b"])

    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="not running"):
        cluster.sql("SELECT senzing_tune.freeze_now()")
    assert not worker_pid(cluster, "launcher")


@pytest.mark.parametrize("function", ["pg_terminate_backend", "pg_cancel_backend"])
def test_the_launcher_comes_back(cluster, function):
    cluster.sql(f"SELECT {function}(%s)", [wait_for(lambda: worker_pid(cluster, "launcher"))])

    cluster.age(FREEZE_AGE)

    wait_until_young(cluster, timeout=10)


def test_a_terminated_lane_is_recorded_and_replaced(cluster):
    cluster.set(guard="off")
    cluster.age(FREEZE_AGE)
    with cluster.connect() as holder, holder.transaction():
        pin_a_buffer(holder)
        cluster.set(guard="on")
        wait_for(
            lambda: cluster.value(
                """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
               WHERE backend_type = 'senzing_tune small lane'
                 AND wait_event IN ('BufferPin', 'BufferCleanup')"""
            )
        )
        assert "terminated" in wait_for(lambda: log_rows(cluster, outcome="failed"))[0].detail
    wait_until_young(cluster, timeout=10)


def test_member_pressure_lowers_the_multixact_threshold(cluster):
    cluster.age_multixacts(3000)
    wait_for_checks(cluster, 3)
    assert status(cluster).multixact_age >= 3000
    cluster.stop()

    # Three quarters of the member space then lies between the oldest multixact and the next.
    offset, members_in_a_segment = 3_300_000_000, 1636 * 32
    cluster.installation.run("pg_resetwal", f"--multixact-offset={offset}", cluster.datadir)
    digits = 15 if cluster.major >= 19 else 4
    segment = cluster.datadir / f"pg_multixact/members/{offset // members_in_a_segment:0{digits}X}"
    cluster.installation.run("/usr/bin/truncate", "--size=256K", segment)
    cluster.start()

    wait_for(lambda: log_rows(cluster, "pg_catalog.pg_class", "frozen"))
    wait_for(lambda: status(cluster).multixact_age < 3000)


def test_crossing_each_level_warns_once_and_a_normal_cycle_never(make_cluster):
    cluster = make_cluster(
        {
            "autovacuum_max_workers": 1,
            "senzing_tune.small_relation_size": "8MB",
        }
    )
    cluster.pin_autovacuum()
    cluster.age(FREEZE_AGE)
    wait_for(lambda: age_of(cluster, "pg_class") < FREEZE_AGE)
    assert not log_lines(cluster, "WARNING")

    for level, age in [("alert", 1_510_000_000), ("panic", 1_940_000_000)]:
        cluster.age_to(age)
        wait_for(lambda: log_lines(cluster, f"{level} level"))
        cluster.age(1_000_000)
        wait_for_checks(cluster, 5)

        [warning] = re.findall(rf"WARNING:  senzing_tune: {level} level.*\n.*\n.*", cluster.log())
        assert "writes stop in" in warning and "relation public.pinned_1 (16 MB)" in warning
        assert "HINT" in warning and status(cluster).level == level
