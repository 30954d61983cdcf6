"""diagnose() names the faults planted on a real server, and its actions cure them as they are."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from diagnose_support import (
    DURABLE,
    FILL_ENTITIES,
    FILL_FEATURES,
    FLUSH,
    ROOMY,
    SCHEMA,
    S,
    cure,
    cures,
    diagnose,
    found,
    named,
    statement_in,
    stays_gone,
    tuned,
    warnings,
)
from harness import wait_for
from load_support import NO_DISK_WAITS


@pytest.fixture
def store(database):
    return tuned(database)


@pytest.mark.sampler
def test_healthy_cluster_gets_no_warning_idle_or_loading(make_cluster):
    cluster = tuned(make_cluster({**DURABLE, **ROOMY, "autovacuum_naptime": "1s"}))
    assert warnings(cluster) == []
    script = f"""
        {NO_DISK_WAITS}
        \\set id random(1, 1000000000000)
        SELECT pg_advisory_lock(:id % 3);
        INSERT INTO {S}.res_ent (res_ent_id, locking_id, features) VALUES (:id, 0, 'f');
        UPDATE {S}.res_ent SET locking_id = 1 WHERE res_ent_id = :id;
        INSERT INTO {S}.sys_eval_queue VALUES (:id, 'd', :id);
        DELETE FROM {S}.sys_eval_queue WHERE msg_id = :id;
        SELECT pg_advisory_unlock(:id % 3);
    """
    with ThreadPoolExecutor() as pool:
        load = pool.submit(cluster.client, "pgbench", "-nc4", "-R100", "-T9", "-f-", input=script)
        while not load.done():
            assert warnings(cluster) == []
            time.sleep(0.5)
        load.result()
    assert cluster.value(f"SELECT count(*) FROM {S}.res_ent") > 100


def test_only_monitors_may_and_it_needs_no_lock_or_xid(store):
    store.sql("CREATE ROLE ordinary LOGIN")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        diagnose(store, "ordinary")
    store.sql(FILL_ENTITIES + f"; ANALYZE {S}.res_ent" + FLUSH)
    store.sql(f"ALTER TABLE {S}.obs_ent RESET (fillfactor)")
    tables = store.column(
        "SELECT format('%%I.%%I', schemaname, tablename) FROM pg_tables WHERE schemaname = %s",
        [SCHEMA],
    )
    with store.connect() as locker, locker.transaction():
        locker.execute(f"LOCK TABLE {', '.join(tables)}")
        for user in ("watcher", store.user):
            with store.connect(user=user) as session, session.transaction():
                session.execute("SET LOCAL lock_timeout = '1s'")
                rows = session.execute("SELECT * FROM senzing_tune.diagnose()").fetchall()
                assert "tuning_drift" in [row.check_name for row in rows]
                assert session.execute("SELECT pg_current_xact_id_if_assigned()").fetchone() == (
                    None,
                )


def test_standby(make_cluster):
    primary = tuned(make_cluster(DURABLE))
    primary.sql(f"ALTER TABLE {S}.obs_ent RESET (fillfactor)")
    untuned, drift = warnings(primary.standby())
    assert untuned.check_name == "server_untuned"
    assert drift.check_name == "tuning_drift" and "on the primary" in drift.finding


@cures("idle_blocker", "autovacuum_starved")
def test_starvation_and_an_idle_blocker_within_ten_seconds(make_cluster):
    cluster = tuned(make_cluster({"autovacuum_max_workers": 1}))
    with ThreadPoolExecutor() as pool, cluster.connect() as idle, cluster.connect() as bystander:
        cluster.pin_autovacuum()
        deadline = time.monotonic() + 10
        idle.execute("SELECT pg_advisory_lock(7)")
        bystander.execute("SELECT pg_advisory_lock(8)")
        waiter = pool.submit(cluster.sql, "SELECT pg_advisory_lock(7)")
        assert not found(cluster, "idle_blocker")

        blocker = named(cluster, "idle_blocker", deadline - time.monotonic())
        starved = named(cluster, "autovacuum_starved", deadline - time.monotonic())
        assert blocker.object == f"process {idle.info.backend_pid}"
        cure(cluster, blocker)
        waiter.result()
    assert "pinned_1" in starved.finding and "autovacuum_max_workers = 6" in starved.action
    cluster.psql(statement_in(starved))
    if "restart" in starved.action:
        cluster.restart()
    wait_for(lambda: cluster.value("SHOW autovacuum_max_workers") == "6")
    stays_gone(cluster, starved)


@cures("horizon_held", "bloat")
def test_bloat_only_once_the_horizon_is_free(store):
    store.sql(f"ALTER TABLE {S}.res_ent SET (autovacuum_enabled = f); {FILL_ENTITIES}{FLUSH}")
    with store.connect() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        store.sql(f"DELETE FROM {S}.res_ent WHERE res_ent_id % 2 = 0" + FLUSH)
        store.sql(f"VACUUM {S}.res_ent")
        held = named(store, "horizon_held")
        assert f"process {reader.info.backend_pid}" in held.finding and "res_ent" in held.finding
        assert not found(store, "bloat")
        cure(store, held)
        reader.close()
    bloat = named(store, "bloat")
    assert (bloat.severity, bloat.object) == ("warning", f"{S}.res_ent")
    cure(store, bloat)


@cures("bloat")
def test_bloat_with_index_cleanup_off(store):
    store.sql(f"ALTER TABLE {S}.res_feat_ekey SET (autovacuum_enabled = f); {FILL_FEATURES}{FLUSH}")
    store.sql(f"DELETE FROM {S}.res_feat_ekey WHERE res_ent_id % 2 = 0" + FLUSH)
    bloat = named(store, "bloat")
    cure(store, bloat)
    assert "vacuum_index_cleanup" in bloat.finding


def test_bloat_is_due_at_the_max_threshold(make_cluster):
    cluster = tuned(make_cluster({"autovacuum_naptime": "1h"}))
    if cluster.major < 18:
        pytest.skip("autovacuum_vacuum_max_threshold needs PostgreSQL 18")
    cluster.sql(f"{FILL_ENTITIES}; DELETE FROM {S}.res_ent WHERE res_ent_id % 2 = 0{FLUSH}")
    cluster.set(autovacuum_vacuum_max_threshold=30_000)
    assert "due at 30000." in named(cluster, "bloat").finding
    for own, due in [(25_000, 25_000), (35_000, 35_000), (-1, 2_000_000)]:
        cluster.sql(f"ALTER TABLE {S}.res_ent SET (autovacuum_vacuum_max_threshold = {own})")
        assert f"due at {due}." in named(cluster, "bloat").finding


@cures("horizon_held")
def test_holders_in_another_database(make_cluster):
    settings = {"max_prepared_transactions": 1, "wal_level": "logical"}
    cluster = tuned(make_cluster({**settings, "senzing_tune.freeze_age": 100_000}))
    other = cluster.create_database("other")
    other.sql("SELECT pg_create_logical_replication_slot('unused', 'pgoutput')")
    cluster.age(200_000)
    cure(cluster, named(cluster, "horizon_held"))

    other.sql("BEGIN; SELECT pg_current_xact_id(); PREPARE TRANSACTION 'forgotten'")
    cluster.age(200_000)
    prepared = named(cluster, "horizon_held")
    assert prepared.action.startswith('In database "other"')
    cure(cluster, prepared, dbname="other")


@cures("autovacuum_off")
def test_alter_system_is_advised_only_where_it_works(make_cluster):
    cluster = tuned(make_cluster({"track_counts": False}))
    cure(cluster, named(cluster, "autovacuum_off"))
    cluster.stop()
    forbidden = "-c allow_alter_system=off" if cluster.major >= 17 else ""
    cluster.start(options=["-c", "autovacuum=off", *forbidden.split()])
    assert "command line" in named(cluster, "autovacuum_off").action
    if forbidden:
        assert "configuration file" in named(cluster, "data_loss_setting").action


@cures("tuning_missing", "tuning_drift")
def test_the_indexes_of_a_loaded_table(database):
    database.load_v4_schema(SCHEMA)
    database.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    database.sql(FILL_FEATURES)
    database.sql(
        f"""CREATE TABLE child (lib_feat_id bigint, res_ent_id bigint, utype_code varchar(255),
                FOREIGN KEY (lib_feat_id, res_ent_id, utype_code) REFERENCES {S}.res_feat_ekey)"""
    )
    blocked = named(database, "tuning_missing")
    assert "child" in blocked.finding and "senzing_tune." not in blocked.action
    database.sql("DROP TABLE child")
    cure(database, named(database, "tuning_missing"))
    database.sql(f"DROP INDEX {S}.res_feat_ekey_sk")
    cure(database, named(database, "tuning_drift"))


@cures("invalid_index")
def test_what_an_interrupted_reindex_leaves(store):
    store.sql("CREATE TABLE notes (id int PRIMARY KEY, note text)")
    with store.connect() as writer, writer.transaction(), store.connect() as builder:
        writer.execute("INSERT INTO notes VALUES (1)")
        builder.execute("SET lock_timeout = '100ms'")
        with pytest.raises(psycopg.errors.LockNotAvailable):
            builder.execute("REINDEX TABLE CONCURRENTLY notes")
    of_toast, of_table = found(store, "invalid_index")
    store.psql(statement_in(of_toast))
    cure(store, of_table)


@cures("tuning_missing", "feature_store", "tuning_drift")
def test_missing_tuning_and_drift(database):
    database.load_v4_schema(SCHEMA)
    database.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    assert not found(database, "tuning_drift")
    cure(database, named(database, "tuning_missing"))
    cure(database, named(database, "feature_store"))
    database.sql("SELECT senzing_tune.apply_fillfactors(fillfactors => 'revised')")
    for damage in (
        f"ALTER TABLE {S}.res_relate SET (fillfactor = 70)",
        f"ALTER TABLE {S}.lib_feat RESET (autovacuum_freeze_min_age)",
        f"DROP INDEX {S}.res_feat_ekey_sk",
    ):
        database.sql(damage)
        assert not found(database, "tuning_missing")
        cure(database, named(database, "tuning_drift"))


@cures("invalid_index")
def test_invalid_index_but_not_one_being_built(store):
    store.sql(FILL_ENTITIES)
    with ThreadPoolExecutor() as pool, store.connect() as writer, writer.transaction():
        writer.execute(f"DELETE FROM {S}.res_ent WHERE res_ent_id = 1")
        build = pool.submit(
            store.sql, f'CREATE INDEX CONCURRENTLY "A b" ON {S}.res_ent (ent_state)'
        )
        wait_for(lambda: store.value("SELECT count(*) FROM pg_index WHERE NOT indisvalid"))
        assert not found(store, "invalid_index")
        store.sql("SELECT pg_cancel_backend(pid) FROM pg_stat_progress_create_index")
        assert isinstance(build.exception(), psycopg.errors.QueryCanceled)
    invalid = named(store, "invalid_index")
    assert invalid.object == f'{S}."A b"'
    cure(store, invalid)


@cures("visibility_map")
def test_unused_headroom_and_a_stale_visibility_map(store):
    store.sql(FILL_FEATURES + FLUSH)
    assert "higher" in named(store, "fillfactor").action
    store.sql(f"UPDATE {S}.res_feat_ekey SET obs_ent_cnt = 2 WHERE res_ent_id % 50 = 0" + FLUSH)
    store.sql(f"VACUUM {S}.res_feat_ekey")
    stale = named(store, "visibility_map")
    assert stale.severity == "info"
    assert "vacuum_index_cleanup = off: a vacuum cannot" in stale.finding
    cure(store, stale)
    assert not found(store, "tuning_drift")


def test_full_pages_and_an_unfilled_feature_store(store):
    store.sql(f"ALTER TABLE {S}.res_ent SET (autovacuum_enabled = off)")
    store.sql(f"{FILL_ENTITIES}; UPDATE {S}.res_ent SET locking_id = 1{FLUSH}")
    assert "lower" in named(store, "fillfactor").action
    store.psql(named(store, "feature_store", user=store.user).action)
    assert "cannot be told" in named(store, "feature_store").finding
    assert "unfilled for 100%" in named(store, "feature_store", user=store.user).finding
    store.sql(f"UPDATE {S}.res_ent SET features = 'f'; ANALYZE {S}.res_ent")
    assert not found(store, "feature_store", user=store.user)


@pytest.mark.sampler
def test_growing_redo_queue(cluster):
    store = tuned(cluster)

    def grow():
        store.sql(
            f"""INSERT INTO {S}.sys_eval_queue SELECT n, 'd', n
                FROM (SELECT nextval('ids') FROM generate_series(1, 5000)) AS ids (n){FLUSH}"""
        )
        return [row for row in found(store, "redo_queue") if row.severity == "warning"]

    store.sql("CREATE SEQUENCE ids")
    assert "sendToRedo" in wait_for(grow, interval=0.4)[0].action


@cures("data_loss_setting")
def test_data_loss_settings(make_cluster):
    cluster = tuned(make_cluster({"full_page_writes": False, "synchronous_commit": False}))
    cluster.sql('CREATE ROLE "Lo ader"; ALTER ROLE "Lo ader" SET synchronous_commit = off')
    rows = found(cluster, "data_loss_setting")
    assert [row.object for row in rows] == [
        "fsync",
        "full_page_writes",
        *["synchronous_commit"] * 2,
    ]
    for row in rows:
        cluster.psql(statement_in(row))
    stays_gone(cluster, rows[0])
    assert not warnings(cluster)


# Each client visits its own 500 pages, one row a page.
OWN_PAGES = "SELECT FROM t WHERE ctid = ANY (ARRAY(TABLE pages OFFSET :client_id * 500 LIMIT 500))"
LOADS = {
    "bottleneck_application": "BEGIN;\nSELECT count(*) FROM pg_proc;\n\\sleep 20 ms\nEND;",
    "bottleneck_wal": "INSERT INTO t VALUES (1);",
    "bottleneck_reads": f"SELECT count(*) FROM ({OWN_PAGES}) AS fetched;",
    "bottleneck_eviction": f"SELECT count(*) FROM ({OWN_PAGES} FOR UPDATE) AS dirtied;",
}


def bypass_the_kernels_cache(cluster):
    """Otherwise a miss costs no more than the CPU time around it."""
    if not cluster.value("SELECT current_setting('debug_io_direct', true) IS NOT NULL"):
        pytest.skip("direct I/O needs PostgreSQL 16")
    try:
        os.close(os.open(cluster.log_file, os.O_RDONLY | os.O_DIRECT))
    except OSError:
        pytest.skip("this filesystem has no direct I/O")
    cluster.restart({"debug_io_direct": "data"})


@pytest.mark.parametrize("check", LOADS)
def test_bottleneck(make_cluster, check):
    # The delay keeps the WAL's lock as a slow disk would.
    slow_wal = {**DURABLE, "commit_delay": 20000, "commit_siblings": 0}
    tiny_cache = {"shared_buffers": "1MB", "full_page_writes": False, "enable_seqscan": False}
    cluster = tuned(make_cluster(slow_wal if check == "bottleneck_wal" else tiny_cache))
    cluster.sql(
        """CREATE TABLE t (n int, padding text) WITH (fillfactor = 10);
           INSERT INTO t SELECT generate_series(1, 2000), repeat('x', 500);
           CREATE TABLE pages AS SELECT ctid AS page FROM t"""
    )
    if check in ("bottleneck_reads", "bottleneck_eviction"):
        bypass_the_kernels_cache(cluster)
    with ThreadPoolExecutor() as pool:
        load = pool.submit(cluster.client, "pgbench", "-nc4", "-T8", "-f-", input=LOADS[check])
        named(cluster, check)
        load.result()
