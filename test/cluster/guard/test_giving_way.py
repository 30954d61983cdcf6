"""When a rescue gives way to other sessions, and when it holds on."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from guard_support import (
    FREEZE_AGE,
    age_of,
    create_large_table,
    log_rows,
    wait_for_checks,
    wait_until_young,
    worker_pid,
)
from rescue_support import (  # noqa: F401
    ALERT_AGE,
    FORCED_AGE,
    LARGE,
    is_waiting,
    rescues,
    rescuing_fixture,
    start,
    wait_for_rescue_of,
)

from harness import wait_for


def test_the_small_lane_goes_on_during_a_rescue(rescuing):
    pid = worker_pid(rescuing, "rescue lane")

    rescuing.age(FREEZE_AGE)

    wait_for(lambda: age_of(rescuing, "pg_class") < FREEZE_AGE)
    assert worker_pid(rescuing, "rescue lane") == pid


def test_it_yields_to_a_user_and_tries_again(rescuing):
    first = worker_pid(rescuing, "rescue lane")

    rescuing.sql("SET lock_timeout = '2s'; ALTER TABLE slow ADD COLUMN extra int")

    assert "waiting for its lock" in wait_for(lambda: rescues(rescuing, "yielded"))[0].detail
    assert wait_for_rescue_of(rescuing, "slow") != first


def test_it_stops_when_the_guard_is_turned_off(rescuing):
    rescuing.set(guard="off")

    assert "no longer on" in wait_for(lambda: rescues(rescuing, "yielded"))[0].detail


def test_above_the_alert_level_it_holds_on_until_the_waiter_blocks_a_writer(rescuing):
    pid = worker_pid(rescuing, "rescue lane")
    rescuing.age_to(ALERT_AGE)
    wait_for_checks(rescuing, 2)
    with rescuing.connect() as altering:
        start(altering, "ALTER TABLE slow ADD COLUMN extra int")
        wait_for(lambda: is_waiting(rescuing, altering))
        wait_for_checks(rescuing, 20)
        assert worker_pid(rescuing, "rescue lane") == pid

        rescuing.sql("SET lock_timeout = '2s'; INSERT INTO slow VALUES (0)")

        altering.close()
    wait_for(lambda: rescues(rescuing, "yielded"))


def test_it_never_yields_to_autovacuum_nor_lets_it_take_a_users_turn(rescuing):
    pid = worker_pid(rescuing, "rescue lane")
    rescuing.set(autovacuum=True, autovacuum_naptime="1s")
    rescuing.age(FORCED_AGE)
    wait_for(
        lambda: rescuing.value(
            """SELECT %s = ANY (pg_blocking_pids(pid)) FROM pg_stat_activity
           WHERE backend_type = 'autovacuum worker'""",
            [pid],
        )
    )

    wait_for_checks(rescuing, 20)

    assert worker_pid(rescuing, "rescue lane") == pid
    rescuing.sql("SET lock_timeout = '3s'; ALTER TABLE slow ADD COLUMN extra int")


def test_above_the_alert_level_a_queue_of_analyzes_does_not_end_it(rescuing):
    pid = worker_pid(rescuing, "rescue lane")
    rescuing.age_to(ALERT_AGE)
    wait_for_checks(rescuing, 2)
    with ExitStack() as sessions:
        for statement in ["ANALYZE slow", "ANALYZE slow", "VACUUM slow"]:
            session = rescuing.connect()
            sessions.callback(session.close)
            start(session, statement)
            wait_for(lambda: is_waiting(rescuing, session) or rescues(rescuing))

        wait_for_checks(rescuing, 10)

        rescuing.sql("SET lock_timeout = '2s'; INSERT INTO slow VALUES (0)")
        assert worker_pid(rescuing, "rescue lane") == pid


def test_it_gives_way_when_a_writer_waits_for_the_transaction_of_an_analyze(rescuing):
    rescuing.sql("CREATE TABLE counter AS SELECT 0 AS n")
    rescuing.age_to(ALERT_AGE)
    wait_for_checks(rescuing, 2)
    with rescuing.connect() as analyzing:
        start(analyzing, "UPDATE counter SET n = 1; ANALYZE slow")
        wait_for(lambda: is_waiting(rescuing, analyzing))
        wait_for_checks(rescuing, 10)

        rescuing.sql("SET lock_timeout = '5s'; UPDATE counter SET n = 2")

        analyzing.close()


def test_after_three_analyzes_it_holds_on_but_still_gives_way_to_ddl(rescuing):
    for count in range(1, 4):
        rescuing.sql("SET lock_timeout = '10s'; ANALYZE slow")
        wait_for(lambda: len(rescues(rescuing, "yielded")) == count)
        pid = wait_for_rescue_of(rescuing, "slow")
    with rescuing.connect() as analyzing:
        start(analyzing, "ANALYZE slow")

        wait_for_checks(rescuing, 15)

        assert worker_pid(rescuing, "rescue lane") == pid and is_waiting(rescuing, analyzing)
        rescuing.sql("SET lock_timeout = '10s'; ALTER TABLE slow ADD COLUMN extra int")
        analyzing.close()


def cpu_time_of_checks(cluster):
    schedstat = Path(f"/proc/{worker_pid(cluster, 'launcher')}/schedstat")
    wait_for_checks(cluster, 3)
    before = int(schedstat.read_text().split()[0])
    wait_for_checks(cluster, 15)
    return int(schedstat.read_text().split()[0]) - before


@pytest.mark.parametrize("waiter", ["autovacuum", "user"])
def test_a_standing_queue_does_not_make_the_launcher_read_every_lock(rescuing, waiter):
    rescuing.restart({"max_locks_per_transaction": 2000, "autovacuum_naptime": "1s"})
    wait_for_rescue_of(rescuing, "slow")
    with rescuing.connect() as holder, rescuing.connect() as user:
        holder.execute("SELECT count(pg_advisory_lock(n)) FROM generate_series(1, 150000) AS n")
        alone = cpu_time_of_checks(rescuing)
        rescuing.age_to(ALERT_AGE)
        wait_for_checks(rescuing, 2)
        if waiter == "user":
            start(user, "ANALYZE slow")
        else:
            rescuing.set(autovacuum=True)
        wait_for(lambda: rescuing.value("SELECT count(*) FROM pg_stat_activity "
                                        "WHERE wait_event = 'relation'"))

        # Each newcomer to the queue costs one reading.
        assert any(cpu_time_of_checks(rescuing) < 5 * alone for _ in range(3))
        user.close()


@pytest.mark.parametrize("small_relation_size", ["64MB", "1MB"], ids=["small", "rescue"])
@pytest.mark.parametrize("age_of_rows", [10, 20_000_000])
def test_a_pin_on_a_page_of_recent_rows_does_not_defeat_a_freeze(
    make_cluster, small_relation_size, age_of_rows
):
    cluster = make_cluster(
        {"autovacuum": False, "senzing_tune.guard": "off", "senzing_tune.rescue_age": FREEZE_AGE}
    )
    create_large_table(cluster, "pinned")
    cluster.age(2 * FREEZE_AGE)
    page = cluster.value("INSERT INTO pinned VALUES (0, repeat('x', 500)) RETURNING ctid")
    cluster.age(age_of_rows)
    with cluster.connect() as reader, reader.transaction():
        reader.execute(f"DECLARE reader CURSOR FOR SELECT * FROM pinned WHERE ctid = '{page}'")
        reader.execute("FETCH 1 FROM reader")

        cluster.set(guard="on", small_relation_size=small_relation_size)

        wait_for(lambda: age_of(cluster, "pinned") < FREEZE_AGE, 15)


@pytest.mark.parametrize("cancel", ["guard off", "pg_cancel_backend"])
def test_a_cancel_after_the_vacuum_leaves_the_freeze_on_record(make_cluster, cancel):
    cluster = make_cluster({**LARGE, "autovacuum": False, "senzing_tune.guard": "off"})
    create_large_table(cluster, "large")
    cluster.age(FREEZE_AGE)
    cluster.sql("SELECT senzing_tune.freeze_now()")
    pinned = "SELECT pid FROM pg_stat_activity WHERE wait_event IN ('BufferPin', 'BufferCleanup')"
    with cluster.connect() as reader, cluster.connect() as locker:
        # The pin holds the lane in its vacuum, and the lock holds it just afterwards.
        reader.execute("BEGIN; DECLARE reader CURSOR FOR SELECT * FROM large; FETCH 1 FROM reader")
        cluster.set(guard="on", rescue_age=FREEZE_AGE, naptime="2s")
        pid = wait_for(lambda: cluster.value(pinned))
        reader.execute("SELECT")  # acts on the reload now, which needs pg_namespace
        locker.execute("GRANT USAGE ON SCHEMA public TO pg_monitor")
        locker.execute("ALTER SYSTEM SET senzing_tune.guard = off")
        locker.execute("BEGIN; LOCK pg_namespace")
        reader.close()
        locked = f"SELECT FROM pg_locks WHERE pid = {pid} AND NOT granted"
        wait_for(lambda: locker.execute(locked).rowcount)

        function = "pg_reload_conf()" if cancel == "guard off" else f"pg_cancel_backend({pid})"
        # No condition shows that the watchdog has let the lane be.
        locker.execute(f"SELECT {function}, pg_sleep(0.5); COMMIT")

    [row] = wait_for(lambda: rescues(cluster))
    assert (row.relation, row.outcome) == ("public.large", "frozen"), row


def test_a_visit_that_cannot_end_still_reports_the_large_relations(make_cluster):
    cluster = make_cluster({**LARGE, "autovacuum": False, "senzing_tune.guard": "off"})
    create_large_table(cluster, "large")
    cluster.age(FREEZE_AGE)
    with cluster.connect() as granter, granter.transaction():
        granter.execute("GRANT CONNECT ON DATABASE postgres TO pg_monitor")

        cluster.set(guard="on", rescue_age=FREEZE_AGE)

        wait_for(lambda: log_rows(cluster, "public.large", "frozen"), 15)
    wait_until_young(cluster)
