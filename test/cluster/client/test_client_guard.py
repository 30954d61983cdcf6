"""senzing-tune guard."""

import signal
from contextlib import closing

import pytest
from assist_support import SLOW, create_table
from client_support import OWNER, QUICK, managed, node_of, running, tune
from guard_support import FREEZE_AGE, age_of, create_large_table

from harness import wait_for

GUARD = ["guard", *QUICK]
RESCUES = [*GUARD, f"--rescue-age={FREEZE_AGE}"]
NO_AUTOVACUUM = {"autovacuum": False, "fsync": False}
# Without the empty tables that it leaves unmeasured for the planner's sake.
OLD = f"""
    SELECT relname FROM pg_class
    WHERE relkind IN ('r', 't') AND NOT relisshared AND age(relfrozenxid) >= {FREEZE_AGE}
      AND NOT EXISTS (
        SELECT FROM pg_class t WHERE pg_class.oid IN (t.oid, t.reltoastrelid) AND t.oid >= 16384
          AND relkind = 'r' AND relhasindex AND reltuples < 0 AND pg_relation_size(oid) < 81920)"""
LANES = "SELECT application_name FROM pg_stat_activity WHERE application_name LIKE '% lane'"
VACUUMS = "SELECT pid FROM pg_stat_progress_vacuum WHERE relid = 'slow'::regclass"


def test_once_freezes_all_that_it_may_and_repays_the_cleanup(make_cluster):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    own = cluster.create_database("own", f"OWNER {OWNER}")
    create_large_table(database, "large", megabytes=4)
    database.sql("DELETE FROM large WHERE id % 2 = 0")
    cluster.age(FREEZE_AGE)
    next_xid = cluster.next_xid()

    log = tune(database, *RESCUES, "--once").stderr

    assert database.column(OLD) == own.column(OLD) == [] and cluster.column(OLD)
    assert cluster.next_xid() == next_xid
    assert database.value("SELECT relallvisible = relpages FROM pg_class WHERE relname = 'large'")
    for gap in ("the shared catalogs", "these databases: postgres, template1", "template0"):
        assert log.count(f"cannot reach {gap}") == 1
    assert ("GRANT pg_maintain" in log) == (cluster.major >= 17)
    if cluster.major >= 17:
        cluster.sql(f"GRANT pg_maintain TO {OWNER}")
        assert "shared catalogs" not in tune(database, *RESCUES, "--once").stderr
        assert database.column(OLD.replace("NOT relisshared", "relisshared")) == []


def test_once_does_not_wait_for_autovacuum_and_says_what_it_left(make_cluster):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    create_large_table(database, "large", options=f", autovacuum_freeze_max_age = {FREEZE_AGE}")
    cluster.age(FREEZE_AGE)
    with database.connect() as holder, holder.transaction():
        holder.execute("LOCK large IN SHARE MODE")
        assert "skipped" in tune(database, *GUARD, "--once", exits=1).stderr
    tune(database, *GUARD, "--once")
    assert database.column(OLD) == []


def test_guards_in_two_databases_share_the_server(make_cluster):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    for name in ("own", "third"):
        cluster.create_database(name, f"OWNER {OWNER}")
    guards = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'senzing-tune guard'"
    own = cluster.database("own", OWNER)

    def visitors(name):
        return [each for each in (first, other) if f'visit in database "{name}"' in each.log()]

    with running(database, *GUARD) as first, running(own, *GUARD) as other:
        wait_for(lambda: cluster.value(guards) == 2)
        cluster.age(FREEZE_AGE)
        wait_for(lambda: all(visitors(name) for name in ("G2", "own", "third")))

        assert (visitors("G2"), visitors("own"), len(visitors("third"))) == ([first], [other], 1)


def test_it_outlasts_a_restart_and_a_failover_and_stops_cleanly(make_cluster):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    standby = cluster.standby()
    both = f"host={cluster.host},{standby.host} dbname=G2 user={OWNER}"
    with running(both, *GUARD) as guard:
        guard.wait_for("notice: guarding")
        cluster.restart()
        guard.wait_for("notice: guarding", 2)
        cluster.stop()
        guard.wait_for("is a standby")
        standby.promote()
        standby.age(FREEZE_AGE)

        wait_for(lambda: not standby.column(OLD, dbname="G2"), show=guard.log)

        assert guard.end(signal.SIGTERM) == 0 and guard.log().count("cannot reach template0") == 1


def test_two_never_fight_and_the_extensions_comes_first(make_cluster):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    with running(database, *GUARD) as first:
        first.wait_for("notice: guarding")
        wait_for(lambda: node_of(database, "status", "--sample=1")["guard"] == "command")
        with running(database, *GUARD) as second:
            second.wait_for("another senzing-tune")
            first.end(signal.SIGTERM)
            second.wait_for("notice: guarding")
            cluster.sql("SET senzing_tune.start = on; LOAD 'senzing_tune'")
            second.wait_for("the extension's guard is running")


@pytest.mark.parametrize("to", ["DDL", "DROP DATABASE", "SIGTERM"])
def test_a_rescue_gives_way(make_cluster, to):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    cluster.create_database("own", f"OWNER {OWNER}")
    own = cluster.database("own", OWNER)
    create_large_table(own, "slow", megabytes=100)
    cluster.age(FREEZE_AGE)
    with running(database, *RESCUES, "--rescue-cost-delay=100", "--free-disk=1TB") as guard:
        wait_for(lambda: own.value(VACUUMS), show=guard.log)
        if to == "DDL":
            own.sql("SET lock_timeout = '10s'; ALTER TABLE slow ADD COLUMN more int")
            guard.wait_for("was waiting for its lock")
        elif to == "DROP DATABASE":
            cluster.sql("DROP DATABASE own")
        else:
            assert guard.end(signal.SIGTERM) == 0
            wait_for(lambda: not cluster.column(LANES))


def test_a_pinned_page_a_lock_and_a_held_horizon_stop_nothing_else(make_cluster):
    cluster, database = managed(make_cluster, NO_AUTOVACUUM)
    database.sql("CREATE TABLE pinned AS SELECT 1 AS n; CREATE TABLE locked ()")
    cluster.age(FREEZE_AGE)
    user = database.connect()
    user.execute("BEGIN; LOCK locked IN SHARE MODE; DECLARE c CURSOR FOR TABLE pinned; FETCH c")
    with closing(user), running(database, *GUARD) as guard:
        wait_for(lambda: set(database.column(OLD)) == {"pinned", "locked"}, show=guard.log)
        guard.wait_for("keeps one of its buffers pinned")
        cluster.age(FREEZE_AGE)
        guard.wait_for("cannot freeze past")
        user.close()
        wait_for(lambda: not database.column(OLD), show=guard.log)


def allow_takeover(cluster):
    grant = "GRANT pg_signal_autovacuum_worker TO {}" if cluster.major >= 18 else None
    cluster.sql((grant or "ALTER ROLE {} SUPERUSER").format(OWNER))


@pytest.mark.parametrize("may", [True, False])
def test_it_takes_over_where_the_role_may(make_cluster, may):
    cluster, database = managed(make_cluster, {"autovacuum_naptime": "1s", "fsync": False})
    create_table(database, "slow", options=SLOW)
    autovacuum = wait_for(lambda: database.value(VACUUMS), 60)
    if may:
        allow_takeover(cluster)
    cluster.age(1_550_000_000)

    with running(database, *GUARD, "--takeover-age=1000000000") as guard:
        guard.wait_for("took over from autovacuum" if may else "takeover is off")

    assert (age_of(database, "slow") < FREEZE_AGE) == may
    assert may or database.value(VACUUMS) == autovacuum


def test_it_takes_over_a_toast_table(make_cluster):
    cluster, database = managed(make_cluster, {"autovacuum_naptime": "1s", "fsync": False})
    allow_takeover(cluster)
    database.sql(
        f"""CREATE TABLE wide (pad text) WITH ({SLOW.replace("autovacuum", "toast.autovacuum")},
                autovacuum_analyze_threshold = 2000000000);
            ALTER TABLE wide ALTER pad SET STORAGE EXTERNAL;
            INSERT INTO wide SELECT repeat('x', 1 << 20) FROM generate_series(1, 16);
            SELECT pg_stat_force_next_flush()"""
    )
    toast = database.value("SELECT reltoastrelid FROM pg_class WHERE relname = 'wide'")
    wait_for(lambda: toast in database.column("SELECT relid FROM pg_stat_progress_vacuum"), 60)
    cluster.age(1_550_000_000)

    with running(database, *GUARD, "--takeover-age=1000000000") as guard:
        guard.wait_for("took over from autovacuum")

    assert age_of(database, toast) < FREEZE_AGE
