"""xmin_holders names each holder once, and its remedy really releases it."""

import pytest
from guard_support import FREEZE_AGE, log_lines, stop_on_a_temp_table, wait_until_young

from harness import wait_for


@pytest.fixture
def cluster(make_cluster):
    return make_cluster(
        {"autovacuum": False, "max_prepared_transactions": 2, "wal_level": "logical"}
    )


def holders(database):
    return database.sql("SELECT * FROM senzing_tune.xmin_holders")


def open_snapshot(connection):
    connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")


def release(cluster, holder):
    cluster.psql(holder.remedy, dbname=holder.database_name)
    wait_for(lambda: not holders(cluster))


def test_the_reading_session_is_no_holder(cluster):
    assert not cluster.sql("BEGIN; SELECT pg_current_xact_id(); TABLE senzing_tune.xmin_holders")


@pytest.mark.sampler
def test_nor_is_the_sampler(make_cluster):
    # At this level the lock takes no XID, behind which the sampler's snapshot would hide.
    cluster = make_cluster({"autovacuum": False, "wal_level": "minimal", "max_wal_senders": 0})
    other = cluster.create_database("other")
    waiting = """SELECT FROM pg_stat_activity
                 WHERE backend_type = 'senzing_tune sampler' AND wait_event = 'relation'"""
    other.load_v4_schema()
    other.sql("CREATE TABLE t ()")

    def holders_while_it_waits():
        # It waits for half a second, and comes back only to a database that gains rows.
        other.sql("INSERT INTO t DEFAULT VALUES")
        return cluster.column(
            f"SELECT ARRAY(SELECT pid FROM senzing_tune.xmin_holders) WHERE EXISTS ({waiting})"
        )

    with other.connect() as locker, locker.transaction():
        locker.execute("LOCK pg_inherits")
        [seen] = wait_for(holders_while_it_waits)
        assert seen == []


def test_a_snapshot(cluster):
    with cluster.connect(application_name="report") as reader:
        open_snapshot(reader)
        cluster.age(1000)

        [holder] = holders(cluster)

        assert holder[:5] == ("snapshot", "report", reader.info.backend_pid, "postgres", 1000)
        assert holder.since
        release(cluster, holder)
        reader.close()


def test_a_transaction_but_not_the_snapshots_that_inherit_its_xid(cluster):
    with cluster.connect() as writer, cluster.connect() as reader:
        writer.execute("BEGIN; SELECT pg_current_xact_id()")
        cluster.age(1000)
        open_snapshot(reader)

        [holder] = holders(cluster)
        assert (holder.kind, holder.pid) == ("transaction", writer.info.backend_pid)

        writer.execute("COMMIT")
        assert [(row.kind, row.pid) for row in holders(cluster)] == [
            ("snapshot", reader.info.backend_pid)
        ]


def test_a_prepared_transaction_whatever_its_name(cluster):
    cluster.sql("BEGIN; SELECT pg_current_xact_id(); PREPARE TRANSACTION 'it''s \\ odd'")
    cluster.age(FREEZE_AGE)
    wait_for(lambda: log_lines(cluster, 'cannot freeze past prepared transaction "it\'s \\ odd"'))

    [holder] = holders(cluster)

    assert (holder.kind, holder.name, holder.pid) == ("prepared_transaction", "it's \\ odd", None)
    release(cluster, holder)
    wait_until_young(cluster)


def test_a_logical_slot(cluster):
    cluster.sql("SELECT pg_create_logical_replication_slot('forgotten', 'pgoutput')")
    cluster.age(FREEZE_AGE)
    wait_for(lambda: log_lines(cluster, 'cannot freeze past replication slot "forgotten"'))

    [holder] = holders(cluster)

    assert (holder.kind, holder.name) == ("replication_slot", "forgotten")
    release(cluster, holder)
    wait_until_young(cluster)


@pytest.mark.parametrize("slot, kind", [("", "standby"), ("replica", "replication_slot")])
def test_standby_feedback_with_and_without_a_slot(cluster, slot, kind):
    if slot:
        cluster.sql("SELECT pg_create_physical_replication_slot(%s)", [slot])
    standby = cluster.standby(
        {
            "hot_standby_feedback": True,
            "wal_receiver_status_interval": "1s",
            "primary_slot_name": slot,
        }
    )

    [holder] = wait_for(lambda: holders(cluster))

    assert holder.kind == kind and holder.pid == cluster.value(
        "SELECT pid FROM pg_stat_replication"
    )
    standby.psql(holder.remedy)
    wait_for(lambda: not holders(cluster))


def test_a_running_vacuum_is_no_holder(make_cluster):
    cluster = make_cluster()
    [worker] = cluster.pin_autovacuum(1)

    assert cluster.value("SELECT backend_xmin FROM pg_stat_activity WHERE pid = %s", [worker.pid])
    assert worker.pid not in [holder.pid for holder in holders(cluster)]


def test_a_live_temp_table_here_and_from_another_database(cluster):
    other = cluster.create_database("other")
    other.create_extension()
    with other.connect() as owner:
        owner.execute("CREATE TEMP TABLE scratch (body text)")
        cluster.age(FREEZE_AGE)

        [holder] = wait_for(lambda: holders(cluster))

        assert holders(other) == [holder]
        assert (holder.kind, holder.pid, holder.database_name) == (
            "temp_table",
            owner.info.backend_pid,
            "other",
        )
        assert holder.name.endswith(".scratch") and holder.age >= FREEZE_AGE
        release(cluster, holder)
        owner.close()
    wait_until_young(cluster)


def test_an_orphaned_temp_table_is_reported_and_not_dropped(cluster):
    other = cluster.create_database("other")
    owner = other.connect()
    owner.execute("CREATE TEMP TABLE scratch ()")
    cluster.sql("CHECKPOINT")
    cluster.crash()
    owner.close()
    cluster.age(FREEZE_AGE)

    [holder] = wait_for(lambda: holders(cluster))

    assert (holder.kind, holder.pid, holder.remedy) == (
        "temp_table",
        None,
        f"DROP TABLE {holder.name};",
    )
    release(cluster, holder)
    wait_until_young(cluster)


def test_at_the_stop_limit_a_temp_table_is_left_to_its_own_session(cluster):
    with cluster.connect() as owner:
        stop_on_a_temp_table(cluster, owner)

        remedy = cluster.value("SELECT remedy FROM senzing_tune.xmin_holders")
        assert f"process {owner.info.backend_pid}" in remedy
        owner.execute(remedy)
        wait_until_young(cluster)
