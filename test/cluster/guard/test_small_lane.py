"""The launcher and the small lane on a cluster where nothing is in their way."""

import psycopg
import pytest
from guard_support import (
    FREEZE_AGE,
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

NO_AUTOVACUUM = {"autovacuum": False}


def test_every_kind_of_relation_is_frozen_without_the_extension_or_an_xid(make_cluster):
    cluster = make_cluster(NO_AUTOVACUUM)
    bare = cluster.create_database("bare")
    bare.sql(
        """CREATE TABLE "Odd name" (body text); INSERT INTO "Odd name" VALUES ('a');
                CREATE UNLOGGED TABLE scratch (id int);
                CREATE MATERIALIZED VIEW summary AS SELECT 1 AS one"""
    )
    toast = bare.value(
        """SELECT reltoastrelid::regclass::text FROM pg_class
                          WHERE relname = 'Odd name'"""
    )

    cluster.age(FREEZE_AGE)
    next_xid = cluster.next_xid()
    wait_until_young(cluster)

    assert cluster.next_xid() == next_xid
    frozen = {(row.database_name, row.relation) for row in log_rows(cluster, outcome="frozen")}
    assert frozen >= {
        ("bare", 'public."Odd name"'),
        ("bare", toast),
        ("bare", "public.scratch"),
        ("bare", "public.summary"),
        ("bare", "pg_catalog.pg_authid"),
        ("template0", "pg_toast.pg_toast_2619"),
    }
    assert status(cluster).relations_frozen == len(frozen)


def test_a_relation_is_left_alone_until_it_reaches_freeze_age(make_cluster):
    cluster = make_cluster(NO_AUTOVACUUM)
    cluster.age(FREEZE_AGE // 2)
    cluster.sql("CREATE TABLE young ()")
    cluster.age(FREEZE_AGE // 2)
    wait_until_young(cluster)
    assert not log_rows(cluster, "public.young")

    cluster.age(FREEZE_AGE - age_of(cluster, "young"))

    [row] = wait_for(lambda: log_rows(cluster, "public.young"))
    assert (row.lane, row.outcome, row.age_before, row.age_after) == (
        "small",
        "frozen",
        FREEZE_AGE,
        0,
    )


def test_multixact_age_triggers_a_freeze_too(make_cluster):
    cluster = make_cluster({**NO_AUTOVACUUM, "senzing_tune.multixact_freeze_age": 1000})
    cluster.age_multixacts(1500)

    wait_for(lambda: status(cluster).multixact_age < 1000)
    assert "multixact age" in log_rows(cluster, "pg_catalog.pg_class")[0].detail


def test_a_database_kept_old_by_a_large_table_is_visited_once(make_cluster):
    cluster = make_cluster({**NO_AUTOVACUUM, "senzing_tune.small_relation_size": "1MB"})
    create_large_table(cluster, "large")
    cluster.age(FREEZE_AGE)
    wait_for(lambda: age_of(cluster, "pg_class") < FREEZE_AGE)
    wait_until_quiet(cluster)

    assert age_of(cluster, "large") >= FREEZE_AGE
    assert len(log_lines(cluster, 'senzing_tune visit in database "postgres"')) == 1

    cluster.set(small_relation_size="64MB")
    wait_until_young(cluster)


def test_an_idle_guard_writes_no_log_line(cluster):
    wait_for_checks(cluster, 1)
    before = cluster.log()
    wait_for_checks(cluster, 10)

    assert cluster.log() == before
    assert worker_pid(cluster, "launcher")
    assert not worker_pid(cluster, "small lane")


def test_a_locked_relation_is_skipped_and_frozen_once_free(make_cluster):
    cluster = make_cluster(NO_AUTOVACUUM)
    cluster.sql("CREATE TABLE locked (); CREATE TABLE free ()")
    with cluster.connect() as holder, holder.transaction():
        holder.execute("LOCK locked IN SHARE MODE")
        cluster.age(FREEZE_AGE)
        skipped = wait_for(lambda: log_rows(cluster, "public.locked"))[0]
        assert (skipped.outcome, skipped.detail) == ("skipped", "locked by another process")
        assert age_of(cluster, "free") < FREEZE_AGE
    wait_until_young(cluster)


def test_observe_mode_logs_each_relation_once_and_freezes_nothing(make_cluster):
    cluster = make_cluster({**NO_AUTOVACUUM, "senzing_tune.guard": "observe"})
    cluster.age(FREEZE_AGE // 2)
    cluster.sql("CREATE TABLE later ()")
    cluster.age(FREEZE_AGE // 2)
    wait_for(lambda: len(log_rows(cluster, "pg_catalog.pg_class")) == 3)
    cluster.age(FREEZE_AGE // 2)
    wait_for(lambda: log_rows(cluster, "public.later"))
    wait_until_quiet(cluster)

    assert len(log_rows(cluster, "pg_catalog.pg_class")) == 3
    assert {row.outcome for row in log_rows(cluster)} == {"would_freeze"}
    assert age_of(cluster, "pg_class") > FREEZE_AGE

    cluster.set(guard="on")
    wait_until_young(cluster)


def test_status_measures_the_burn_rate_and_the_time_left(make_cluster):
    cluster = make_cluster({"senzing_tune.guard": "off"})
    wait_for(lambda: status(cluster).xids_per_second == 0)
    assert status(cluster).time_to_stop is None

    cluster.age(10_000_000)
    wait_for_checks(cluster, 2)

    now = status(cluster)
    assert (now.running, now.mode, now.level) == (False, "off", "ok")
    assert now.xid_age == cluster.xid_age()
    # The window is a little over 5 s at most.
    assert now.xids_per_second > 10_000_000 / 10
    assert now.time_to_stop.total_seconds() == pytest.approx(
        (2_144_483_647 - now.xid_age) / now.xids_per_second, rel=1e-3
    )


def test_status_says_since_when_autovacuum_is_starved(make_cluster):
    cluster = make_cluster({"autovacuum_max_workers": 1})
    wait_for(lambda: status(cluster).autovacuum_workers_busy == 0)
    assert status(cluster).starved_since is None

    [worker] = cluster.pin_autovacuum()
    wait_for_checks(cluster, 2)
    since = status(cluster).starved_since
    wait_for_checks(cluster, 3)

    now = status(cluster)
    assert (now.autovacuum_workers_busy, now.autovacuum_workers_max) == (1, 1)
    assert now.starved_since == since < now.last_check
    assert cluster.sql(
        "SELECT vacuum_pid, vacuumed_by FROM senzing_tune.relation_ages WHERE vacuum_pid > 0"
    ) == [(worker.pid, "autovacuum worker")]


def test_freeze_now_covers_every_database_even_with_the_guard_off(make_cluster):
    cluster = make_cluster(
        {**NO_AUTOVACUUM, "senzing_tune.guard": "off", "senzing_tune.naptime": "1h"}
    )
    cluster.age(100_000)
    cluster.sql("CREATE TABLE young ()")

    rows = cluster.sql("SELECT * FROM senzing_tune.freeze_now(min_age => 100000)")

    assert {row.database_name for row in rows} == {"postgres", "template0", "template1"}
    assert {row.outcome for row in rows} == {"frozen"}
    assert cluster.xid_age() == age_of(cluster, "young") == 1
    assert cluster.column("SELECT relation FROM senzing_tune.freeze_now()") == ["public.young"]


def test_freeze_now_reports_totals_past_the_size_of_the_log(make_cluster):
    cluster = make_cluster(NO_AUTOVACUUM)
    cluster.psql("SELECT format('CREATE TABLE t%s ()', i) FROM generate_series(1, 4000) i \\gexec")

    result = cluster.psql("SELECT count(*) FROM senzing_tune.freeze_now()", "-At")

    total = status(cluster).relations_frozen
    assert result.stdout.strip() == "4096"
    assert f"showing the newest 4096 of {total} relations: {total} frozen" in result.stderr


def test_relation_ages_does_not_wait_for_a_locked_table(database):
    database.sql("CREATE TABLE locked AS SELECT 'a'::text")
    with database.connect() as holder, holder.transaction():
        holder.execute("LOCK locked")
        rows = database.sql(
            """SET lock_timeout = '1s';
               SELECT relkind, size_bytes FROM senzing_tune.relation_ages
               WHERE 'public.locked' IN (relation, toast_parent) ORDER BY 1"""
        )
    assert rows == [("r", 8192), ("t", 0)]


def test_names_cross_databases_of_different_encodings(make_cluster):
    cluster = make_cluster(NO_AUTOVACUUM)
    latin = cluster.create_database("latin", "ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    latin.create_extension()
    latin.sql('CREATE TABLE "größe" ()')
    cluster.sql('CREATE TABLE "é表" ()')

    cluster.sql("SELECT senzing_tune.freeze_now()")

    assert log_rows(cluster, 'public."größe"')
    assert log_rows(latin, 'public."é\\xe8\\xa1\\xa8"')


def test_a_misspelt_setting_is_refused(cluster):
    with pytest.raises(psycopg.Error, match="senzing_tune.freez_age"):
        cluster.sql("SET senzing_tune.freez_age = 1000")
