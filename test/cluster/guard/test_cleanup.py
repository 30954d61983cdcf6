"""The guard makes up for the index cleanup that it has skipped."""

import pytest
from assist_support import SLOW, create_table, steps, vacuum_of
from guard_support import FREEZE_AGE, create_large_table, log_rows, wait_for_checks, worker_pid
from load_support import let_the_sampler_find_the_datastore
from rescue_support import LARGE, THROTTLED, rescues
from swap_support import CALL, load
from volume_support import small_volume_fixture  # noqa: F401

from harness import wait_for

SETTINGS = {**LARGE, "autovacuum": False, "senzing_tune.rescue_age": FREEZE_AGE}
# Longer than the guard waits between two looks at a database.
A_LONG_WHILE = 45


def visible_pct(cluster, table):
    return cluster.value(
        "SELECT 100 * relallvisible / relpages FROM pg_class WHERE oid = %s::regclass", [table]
    )


def cleanups(cluster, outcome=None):
    return [row for row in log_rows(cluster, outcome=outcome) if row.lane == "cleanup"]


def create_dirty_table(cluster, name, options=""):
    create_large_table(cluster, name, megabytes=4, options=options)
    cluster.sql(f"DELETE FROM {name} WHERE id % 2 = 0")


def run_up_a_debt(cluster):
    """Leaves the repayment off, and the table `dirty` with half its pages held."""
    cluster.set(index_cleanup="off")
    create_dirty_table(cluster, "dirty")
    cluster.age(FREEZE_AGE)
    wait_for(lambda: rescues(cluster, "frozen"))
    assert visible_pct(cluster, "dirty") == 50


def test_after_a_rescue_but_never_against_a_users_option(make_cluster):
    cluster = make_cluster({**SETTINGS, "senzing_tune.index_cleanup": "senzing"})
    create_dirty_table(cluster, "dirty")
    create_dirty_table(cluster, "chosen", ", vacuum_index_cleanup = off")
    create_dirty_table(cluster, "by_hand")
    create_large_table(cluster, "clean")
    cluster.age(FREEZE_AGE // 2)
    cluster.sql("VACUUM (FREEZE, INDEX_CLEANUP off) by_hand")
    cluster.age(FREEZE_AGE // 2)

    wait_for(lambda: len(rescues(cluster, "frozen")) == 3 and cleanups(cluster, "cleaned"))
    wait_for_checks(cluster, A_LONG_WHILE)

    # One may have started between two of the rescues.
    [row] = [row for row in cleanups(cluster) if row.outcome != "yielded"]
    assert (row.relation, row.outcome) == ("public.dirty", "cleaned")
    assert [visible_pct(cluster, name) for name in ("dirty", "chosen", "by_hand")] == [100, 50, 50]


def test_after_an_assist(make_cluster):
    cluster = make_cluster({"senzing_tune.small_relation_size": "1MB", "autovacuum": False})
    create_table(cluster, "slow", options=SLOW)
    cluster.sql("DELETE FROM slow WHERE id % 2 = 0")
    cluster.set(autovacuum=True, autovacuum_naptime="1s")
    wait_for(lambda: vacuum_of(cluster, "slow"), 60)
    cluster.age(600_000_000)

    wait_for(lambda: cleanups(cluster, "cleaned"), 60, show=lambda: log_rows(cluster)[-5:])

    assert "skips_indexes" in steps(cluster, "slow") and visible_pct(cluster, "slow") == 100


@pytest.mark.parametrize("end", ["restart", "crash"])
def test_the_debt_outlasts_the_server(make_cluster, end):
    cluster = make_cluster(SETTINGS)
    run_up_a_debt(cluster)
    file = cluster.datadir / "senzing_tune.history"
    wait_for(lambda: file.exists() and b"\ndebt " in file.read_bytes())
    cluster.sql("CHECKPOINT")
    getattr(cluster, end)()

    cluster.set(index_cleanup="skipped")

    wait_for(lambda: visible_pct(cluster, "dirty") == 100)
    wait_for(lambda: b"\ndebt " not in file.read_bytes())


@pytest.mark.parametrize("to", ["a user", "a rescue", "its own table's rescue"])
def test_it_gives_way_and_comes_back(make_cluster, to):
    cluster = make_cluster(SETTINGS)
    run_up_a_debt(cluster)
    if to == "a rescue":
        create_large_table(cluster, "other")
    cluster.set({**THROTTLED, "senzing_tune.index_cleanup": "skipped"})
    wait_for(lambda: vacuum_of(cluster, "dirty"))
    assert vacuum_of(cluster, "dirty").run_by == "cleanup lane"

    if to == "a user":
        cluster.sql("SET lock_timeout = '10s'; ALTER TABLE dirty ADD COLUMN more int")
        cluster.set(dict.fromkeys(THROTTLED, 0))
    else:
        cluster.age(FREEZE_AGE)
        wait_for(lambda: cleanups(cluster) and not worker_pid(cluster, "cleanup lane"))
        assert "freezing comes first" in cleanups(cluster)[0].detail
        cluster.set({**dict.fromkeys(THROTTLED, 0), "senzing_tune.guard": "off"})
        wait_for(lambda: not worker_pid(cluster, "rescue lane"))
        cluster.set(guard="on")

    wait_for(lambda: visible_pct(cluster, "dirty") == 100, 90, show=lambda: cleanups(cluster))
    assert cleanups(cluster)[0].outcome == "yielded"


def test_it_waits_for_room(make_cluster, small_volume):
    cluster, volume = make_cluster({**SETTINGS, "min_wal_size": "32MB"}), small_volume()
    volume.make_tablespace(cluster, "small")
    run_up_a_debt(cluster)
    cluster.sql("ALTER INDEX dirty_pkey SET TABLESPACE small")
    volume.leave_free(1)
    cluster.set(index_cleanup="skipped")

    assert "too little room" in wait_for(lambda: cleanups(cluster, "skipped"))[0].detail
    volume.leave_free(100)
    wait_for(lambda: visible_pct(cluster, "dirty") == 100)


def test_it_gives_way_to_a_job(make_cluster):
    cluster = make_cluster({**SETTINGS, **THROTTLED})
    load(cluster, rows=50_000)
    let_the_sampler_find_the_datastore(cluster)
    cluster.sql("DELETE FROM res_feat_ekey WHERE lib_feat_id % 50 = 0")
    cluster.sql("VACUUM (INDEX_CLEANUP off) res_feat_ekey")
    cluster.set(index_cleanup="senzing")
    wait_for(lambda: vacuum_of(cluster, "res_feat_ekey"))

    cluster.sql(CALL)

    assert cleanups(cluster)[0].outcome == "yielded"


def owe_a_parallel_cleanup(cluster):
    cluster.set(index_cleanup="off", min_parallel_index_scan_size=0, log_min_messages="debug2")
    create_dirty_table(cluster, "dirty")
    cluster.sql("CREATE INDEX ON dirty (pad, id)")
    cluster.age(FREEZE_AGE)
    wait_for(lambda: rescues(cluster, "frozen"))


@pytest.mark.parametrize("free, workers", [(30, 0), (900, 1)])
def test_only_a_roomy_wal_volume_gets_workers(make_cluster, small_volume, free, workers):
    cluster, volume = make_cluster(SETTINGS), small_volume()
    volume.take_over(cluster, "pg_wal")
    owe_a_parallel_cleanup(cluster)
    volume.leave_free(free)

    cluster.set(index_cleanup="skipped")

    wait_for(lambda: cleanups(cluster, "cleaned"), show=lambda: cleanups(cluster))
    assert cluster.log().count("launched 1 parallel vacuum worker for index vac") == workers


def test_the_senzing_tables_when_asked_in_parallel_and_without_looping(make_cluster):
    cluster = make_cluster({"autovacuum": False, "min_parallel_index_scan_size": 0})
    cluster.load_v4_schema()
    let_the_sampler_find_the_datastore(cluster)
    cluster.sql(
        """SELECT senzing_tune.apply_v4_schema();
           INSERT INTO res_feat_ekey (lib_feat_id, res_ent_id, utype_code, ftype_id)
           SELECT n, n, '', 1 FROM generate_series(1, 50000) AS n"""
    )
    delete = "DELETE FROM res_feat_ekey WHERE lib_feat_id % 50 = {}"
    cluster.sql(delete.format(0))
    cluster.sql("VACUUM res_feat_ekey")
    wait_for_checks(cluster, A_LONG_WHILE)
    assert not cleanups(cluster)

    cluster.set(index_cleanup="senzing", log_min_messages="debug2")

    wait_for(lambda: visible_pct(cluster, "res_feat_ekey") == 100)
    options = "SELECT reloptions FROM pg_class WHERE relname = 'res_feat_ekey'"
    assert "vacuum_index_cleanup=off" in cluster.value(options)
    assert "launched 1 parallel vacuum worker" in cluster.log()
    cluster.set(log_min_messages=None)

    with cluster.connect() as holder, holder.transaction():
        holder.execute("SELECT pg_current_xact_id()")
        cluster.sql(delete.format(1))
        cluster.sql("VACUUM res_feat_ekey")
        wait_for(lambda: cleanups(cluster, "no_progress"))
        wait_for_checks(cluster, 2 * A_LONG_WHILE)
        assert len(cleanups(cluster)) == 2
