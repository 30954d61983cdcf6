"""Which statements are prefetched, and that nothing else about them changes."""

import os

import pytest
from prefetch_support import ALWAYS, ROWS, SETTINGS, fill_features, ids, watched

from harness import Cluster, wait_for

BY_ID = f"SELECT * FROM lib_feat WHERE lib_feat_id IN ({ids()})"
HASHES = ", ".join(f"(md5('{at}'), {at % 14})" for at in range(1, 17))
BITMAP = "SET enable_indexscan = off; "
COVERED = {
    "a list": (BY_ID, 32),
    "a padded list": (f"SELECT * FROM lib_feat WHERE lib_feat_id IN ({ids(5)}, 7, 7, 7, NULL)", 6),
    "an array": (f"SELECT * FROM lib_feat WHERE lib_feat_id = ANY ('{{{ids()}}}'::int[])", 32),
    "rows": (f"SELECT * FROM lib_feat WHERE (feat_hash, ftype_id) IN ({HASHES})", 16),
    "an OR": ("SELECT * FROM lib_feat WHERE lib_feat_id = 9 OR feat_hash = md5('700')", 2),
    "a bitmap scan": (BITMAP + BY_ID, 32),
    "an index-only scan": (
        f"SELECT res_ent_id FROM res_feat_ekey WHERE lib_feat_id IN ({ids()}) AND res_ent_id <> 5",
        32,
    ),
    "a key with many rows": ("SELECT * FROM res_feat_ekey WHERE res_ent_id = 700", 1),
    "a filter": (
        f"""SELECT * FROM res_feat_ekey
            WHERE lib_feat_id IN ({ids()}) AND utype_code IN ('0', '2') AND res_ent_id > 900""",
        32,
    ),
    "a sort under a limit": (f"{BY_ID} ORDER BY feat_desc LIMIT 1", 32),
    "an update": (f"UPDATE lib_feat SET version = 2 WHERE lib_feat_id IN ({ids()})", 32),
    "a delete": (f"DELETE FROM lib_feat WHERE lib_feat_id IN ({ids()})", 32),
}
LEFT_ALONE = [
    f"EXPLAIN {BY_ID}",
    f"DECLARE c CURSOR FOR {BY_ID}; FETCH 1 FROM c; FETCH ALL FROM c",
    f"{BY_ID} LIMIT 5",
    f"{BY_ID} AND now() < '2000-01-01'",
    f"SELECT EXISTS ({BY_ID})",
    f"(SELECT * FROM lib_feat WHERE lib_feat_id = 1) UNION ALL ({BY_ID}) LIMIT 1",
    f"SELECT CASE WHEN random() > 2 THEN (SELECT count(*) FROM ({BY_ID}) AS rows) END",
    f"WITH found AS MATERIALIZED ({BY_ID}) SELECT * FROM found LIMIT 1",
    "SELECT * FROM lib_feat WHERE lib_feat_id = 5",
    "SELECT * FROM lib_feat WHERE lib_feat_id BETWEEN 5 AND 50",
]
CACHED = """SELECT relname, relblocknumber FROM pg_buffercache b
            JOIN pg_class c ON b.relfilenode = pg_relation_filenode(c.oid)
            WHERE relname ~ '^(lib|res)_feat' AND relforknumber = 0"""


@pytest.fixture(scope="module", name="store")
def store_fixture(installation):
    with Cluster(installation, SETTINGS, sampler=False) as cluster:
        cluster.sql("CREATE EXTENSION pg_buffercache")
        yield fill_features(cluster)


@pytest.mark.parametrize("name", COVERED)
def test_it_asks_for_the_pages_that_the_statement_reads_and_no_others(store, name):
    statement, keys = COVERED[name]

    def cold_run(mode):
        store.restart()
        with watched(store) as backend:
            backend.session.execute(f"SET senzing_tune.prefetch = {mode}; BEGIN")
            descents = backend.run(statement)
            backend.session.execute("ROLLBACK")
        return descents, set(store.sql(CACHED))

    # The first run may prune pages, and the second's rows are then on the same ones.
    (nothing, read_by_stock), ([(asked, descended)], read) = cold_run("off"), cold_run("senzing")

    assert not nothing and descended == keys and read == read_by_stock
    assert len(read) * 0.6 - 6 < asked <= len(read)


@pytest.mark.parametrize("statement", LEFT_ALONE, ids=range(len(LEFT_ALONE)))
def test_a_scan_that_may_stop_early_or_has_one_row_is_left_alone(store, statement):
    with watched(store) as backend, backend.session.transaction():
        assert backend.run(statement) == []


@pytest.mark.parametrize("plan", ["force_custom_plan", "force_generic_plan"])
def test_parameters_and_pruned_partitions(store, plan):
    with watched(store) as backend, backend.session.transaction(force_rollback=True):
        backend.session.execute(
            f"""SET plan_cache_mode = {plan}; CREATE SCHEMA parts;
                CREATE TABLE parts.lib_feat (LIKE lib_feat INCLUDING INDEXES EXCLUDING ALL)
                    PARTITION BY RANGE (lib_feat_id);
                CREATE TABLE parts.low PARTITION OF parts.lib_feat FOR VALUES FROM (0) TO (1000);
                CREATE TABLE parts.high PARTITION OF parts.lib_feat DEFAULT;
                INSERT INTO parts.lib_feat SELECT * FROM lib_feat WHERE lib_feat_id < 2000;
                CREATE INDEX ON parts.lib_feat (lib_feat_id)"""
        )
        lookup = "SELECT * FROM parts.{} WHERE lib_feat_id IN (%s, %s, %s)"
        assert backend.keys(lookup.format("lib_feat"), [1, 2, 3], prepare=True) == 3
        assert backend.keys(lookup.format("lib_feat"), [1, 2, 1500], prepare=True) == 6
        backend.session.execute("ALTER TABLE parts.lib_feat RENAME TO other")
        assert backend.keys(lookup.format("other"), [1, 2, 3]) == 0


def test_a_table_is_senzings_by_its_name_and_columns_as_they_are_now(store):
    with watched(store) as backend, backend.session.transaction(force_rollback=True):
        assert backend.keys(BY_ID) == 32
        backend.session.execute("ALTER TABLE lib_feat RENAME feat_hash TO other")
        assert backend.keys(BY_ID) == 0
        backend.session.execute("SET senzing_tune.prefetch = 'all'")
        assert backend.keys(BY_ID) == 32


def test_no_function_of_a_users_runs_more_often_and_no_lock_is_added(store):
    def observe(mode):
        with watched(store) as backend, backend.session.transaction(force_rollback=True):
            calls = []
            backend.session.add_notice_handler(lambda notice: calls.append(notice.message_primary))
            backend.session.execute(
                f"""SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                    SET senzing_tune.prefetch = '{mode}';
                    CREATE FUNCTION key(n int) RETURNS int STABLE LANGUAGE plpgsql
                        AS 'BEGIN RAISE NOTICE $$called$$; RETURN n; END';
                    CREATE FUNCTION compare(a int, b int) RETURNS int IMMUTABLE LANGUAGE plpgsql
                        AS 'BEGIN RAISE NOTICE $$called$$; RETURN btint4cmp(a, b); END';
                    CREATE OPERATOR CLASS own FOR TYPE int USING btree AS
                        OPERATOR 1 <, OPERATOR 3 =, FUNCTION 1 compare(int, int);
                    CREATE TABLE t AS SELECT generate_series(1, 9) AS n; CREATE INDEX ON t (n own);
                    SELECT * FROM lib_feat WHERE lib_feat_id IN (key(1), key(5000));
                    SELECT * FROM t WHERE n IN (1, 2, 3)"""
            )
            locks = """SELECT locktype, relation::regclass::text, page, tuple, mode FROM pg_locks
                       WHERE pid = pg_backend_pid() AND locktype IN ('relation', 'page', 'tuple')"""
            return calls.count("called"), set(backend.session.execute(locks))

    assert observe("all") == observe("off")


def test_it_is_bounded_for_a_long_list_and_for_a_key_with_many_matches(make_cluster):
    cluster = make_cluster({**SETTINGS, "senzing_tune.prefetch": "all"})
    cluster.sql(
        """CREATE TABLE t AS SELECT i, 1 AS same FROM generate_series(1, 1000000) i;
           CREATE INDEX ON t (same); CREATE INDEX ON t (i)"""
    )
    cluster.restart({"max_parallel_workers_per_gather": 0})
    with watched(cluster) as backend:
        [(pages, _)] = backend.run("SELECT sum(i) FROM t WHERE same = 1")
        assert 0 < pages < 100
        every = "ARRAY(SELECT generate_series(1, 1000000, 3))"
        assert backend.keys(f"SELECT count(*) FROM t WHERE i = ANY ({every})") == 512


def test_its_reads_show_in_explain_and_pg_stat_statements(make_cluster):
    libraries = {"shared_preload_libraries": "pg_stat_statements,senzing_tune"}
    cluster = fill_features(make_cluster({**SETTINGS, **libraries}, preload=False), ROWS // 3)
    cluster.sql("CREATE EXTENSION pg_stat_statements")

    def reads(mode):
        cluster.restart({"senzing_tune.prefetch": mode})
        plan = cluster.value(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {BY_ID}")[0]["Plan"]
        cluster.restart()
        cluster.sql(f"SELECT pg_stat_statements_reset(); {BY_ID}")
        counted = cluster.value("SELECT shared_blks_read FROM pg_stat_statements WHERE rows = 32")
        return plan["Shared Read Blocks"], counted, plan["Shared Hit Blocks"]

    (*stock, hits_of_stock), (*ours, hits) = reads("off"), reads("senzing")

    assert min(stock) > 50 and ours == pytest.approx(stock, abs=3) and hits > hits_of_stock + 20


@pytest.mark.parametrize("where", ["shared buffers", "direct I/O"])
def test_it_backs_off_where_it_gains_nothing_and_tries_again(make_cluster, where):
    cluster = fill_features(make_cluster({**SETTINGS, **dict.fromkeys(ALWAYS, True)}), ROWS // 3)
    if where == "direct I/O":
        if cluster.major < 16:
            pytest.skip("direct I/O needs PostgreSQL 16")
        try:
            os.close(os.open(cluster.log_file, os.O_RDONLY | os.O_DIRECT))
        except OSError:
            pytest.skip("this filesystem has no direct I/O")
        cluster.restart({"debug_io_direct": "data", "shared_buffers": "256kB"})
    with watched(cluster) as backend:
        tries = [at for at in range(800) if backend.run(BY_ID)]
    assert len(tries) < 30 and tries[-1] > 500


def test_it_works_on_a_standby_and_without_the_preload(make_cluster):
    cluster = fill_features(make_cluster(SETTINGS, preload=False), ROWS // 3)
    standby = cluster.standby({"session_preload_libraries": "senzing_tune", **SETTINGS})
    cluster.wait_for_replay(standby)
    with watched(standby) as backend:
        [(pages, keys)] = backend.run(BY_ID)
    assert pages > 30 and keys == 32


def test_prepare_load_says_when_it_comes_into_force(make_cluster):
    def notices(cluster):
        return cluster.psql("CALL senzing_tune.prepare_load(dry_run => true)").stderr

    cluster = make_cluster(preload=False)
    cluster.load_v4_schema()
    cluster.sql("ALTER DATABASE template1 SET session_preload_libraries = senzing_tune")
    cluster.sql("CREATE ROLE dba; ALTER ROLE dba SET session_preload_libraries = senzing_tune")
    assert "prefetching comes into force with the next restart" in notices(cluster)
    cluster.restart({"shared_preload_libraries": "senzing_tune"})
    assert "prefetching is in force" in notices(cluster)
    cluster.sql("ALTER DATABASE postgres SET senzing_tune.prefetch = off")
    wait_for(lambda: "senzing_tune.prefetch is off for DATABASE postgres" in notices(cluster))
