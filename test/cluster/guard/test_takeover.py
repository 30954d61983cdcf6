"""When the guard cancels an autovacuum and freezes the relation itself."""

import time

import pytest
from guard_support import (
    FREEZE_AGE,
    age_of,
    create_large_table,
    log_rows,
    wait_for_checks,
    wait_until_young,
)
from rescue_support import LARGE, PANIC_AGE, THROTTLED, keep_burning, rescues, start

from harness import wait_for

TAKEOVER = {**LARGE, "senzing_tune.assist": "off", "senzing_tune.takeover_age": 300_000_000}


def test_takeover_cancels_an_autovacuum_that_cannot_finish_in_time(make_cluster):
    cluster = make_cluster({**LARGE, "senzing_tune.takeover_age": 300_000_000})
    cluster.pin_autovacuum()

    [row] = keep_burning(cluster, 10_000_000, until=lambda: rescues(cluster))

    assert (row.relation, row.outcome) == ("public.pinned_1", "frozen")
    assert row.age_before >= 300_000_000 and "took over from autovacuum" in row.detail
    cluster.sql("SET lock_timeout = '10s'; DROP TABLE pinned_1")


@pytest.mark.parametrize(
    "settings, xids_per_check",
    [
        ({}, 10_000_000),
        ({"senzing_tune.takeover_age": 1000}, 1000),
        ({"senzing_tune.takeover_age": 1000, **THROTTLED}, 10_000_000),
    ],
    ids=["takeover off", "time to spare", "starting over is slower"],
)
def test_takeover_leaves_an_autovacuum_alone(make_cluster, settings, xids_per_check):
    cluster = make_cluster({**LARGE, **settings})
    if "vacuum_cost_page_hit" in settings:
        # Autovacuum needs about 40 s for this, and the throttled rescue is expected to need 90.
        create_large_table(cluster, "pinned_1", megabytes=64)
        cluster.sql(
            """ALTER TABLE pinned_1 SET (autovacuum_enabled = on,
                       autovacuum_vacuum_cost_delay = 1, autovacuum_vacuum_cost_limit = 1)"""
        )
    workers = cluster.pin_autovacuum()
    started = time.monotonic()

    keep_burning(cluster, xids_per_check, until=lambda: time.monotonic() - started > 5)

    assert cluster.pinned_workers() == workers and not rescues(cluster)


def test_takeover_never_cancels_a_persons_vacuum(make_cluster):
    cluster = make_cluster({**LARGE, "autovacuum": False, "senzing_tune.takeover_age": 1000})
    create_large_table(cluster, "manual", megabytes=16)
    with cluster.connect() as person:
        person.execute("SET vacuum_cost_delay = 100; SET vacuum_cost_limit = 1")
        start(person, "VACUUM manual")
        vacuuming = "SELECT pid FROM pg_stat_progress_vacuum WHERE relid = 'manual'::regclass"
        wait_for(lambda: cluster.value(vacuuming))

        cluster.age_to_stop_limit()
        wait_for_checks(cluster, 45)

        assert cluster.value(vacuuming) == person.info.backend_pid
        assert not rescues(cluster)
        person.cancel()
        person.close()


def wait_for_takeover_of(cluster, table):
    def rescued():
        return [row for row in log_rows(cluster, table, "frozen") if row.lane == "rescue"]

    [row] = wait_for(rescued, 20, show=lambda: rescues(cluster))
    assert "took over from autovacuum" in row.detail


def test_it_takes_over_a_small_table_whose_index_holds_the_autovacuum(make_cluster):
    cluster = make_cluster(TAKEOVER)
    cluster.sql(
        """CREATE TABLE tiny (id int) WITH (autovacuum_enabled = off,
               autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1);
           CREATE INDEX ON tiny (repeat(md5(id::text), 20)) WITH (fillfactor = 10);
           INSERT INTO tiny SELECT generate_series(1, 3000);
           CREATE INDEX ON tiny (id, lpad(id::text, 400)) WITH (fillfactor = 10);
           DELETE FROM tiny WHERE id % 2 = 0; ALTER TABLE tiny SET (autovacuum_enabled = on)"""
    )
    cluster.set(autovacuum_naptime="1s")
    phase = "SELECT phase FROM pg_stat_progress_vacuum WHERE relid = 'tiny'::regclass"
    wait_for(lambda: cluster.value(phase) == "vacuuming indexes", 60)

    cluster.age_to_stop_limit()

    wait_for_takeover_of(cluster, "public.tiny")
    wait_until_young(cluster)


def test_a_rescue_that_waited_on_a_pin_does_not_veto_later_takeovers(make_cluster):
    cluster = make_cluster({**TAKEOVER, "senzing_tune.small_relation_size": 0})
    cluster.set(guard="off")
    cluster.sql("CREATE TABLE one_page WITH (autovacuum_enabled = off) AS VALUES (1), (2)")
    cluster.age(FREEZE_AGE)
    others = """SELECT oid::regclass::text FROM pg_class
                WHERE relkind = 'r' AND relname <> 'one_page'"""
    cluster.sql("VACUUM FREEZE " + ", ".join(cluster.column(others)))
    with cluster.connect() as reader, reader.transaction():
        reader.execute("DECLARE reader CURSOR FOR SELECT * FROM one_page; FETCH 1 FROM reader")
        cluster.set(guard="on", rescue_age=FREEZE_AGE, naptime="1s")
        wait_for(lambda: cluster.value("SELECT count(*) FROM pg_stat_activity "
                                       "WHERE wait_event IN ('BufferPin', 'BufferCleanup')"))
        wait_for_checks(cluster, 3)
    wait_for(lambda: age_of(cluster, "one_page") < FREEZE_AGE)
    cluster.set(rescue_age=0, naptime="100ms", small_relation_size="1MB")
    cluster.pin_autovacuum()

    cluster.age_to_stop_limit()

    wait_for_takeover_of(cluster, "public.pinned_1")


@pytest.mark.parametrize(
    "settings, age",
    [({}, PANIC_AGE), ({"senzing_tune.brake_roles": "loader"}, 1_250_000_000)],
    ids=["loaders paused", "writers braked"],
)
def test_it_takes_over_although_no_xids_are_being_used(make_cluster, settings, age):
    cluster = make_cluster({**TAKEOVER, **settings, "senzing_tune.guard": "off"})
    cluster.pin_autovacuum()
    cluster.age_to(age)
    wait_for(lambda: cluster.value("SELECT xids_per_second = 0 FROM senzing_tune.guard_status"))

    cluster.set(guard="on")

    wait_for_takeover_of(cluster, "public.pinned_1")


def test_it_takes_over_when_multixact_members_run_out(make_cluster, limited_members):
    cluster = make_cluster({**TAKEOVER, "senzing_tune.guard": "off"})
    cluster.pin_autovacuum()
    cluster.age_multixacts(3000)
    cluster.use_member_space(0.8)

    cluster.set(guard="on")

    wait_for_takeover_of(cluster, "public.pinned_1")
