"""table_health, waits, io, history and load_progress on real servers."""

import psycopg
import pytest
from guard_support import wait_for_checks
from load_support import add_records, progress
from swap_support import load

from harness import wait_for

VIEWS = ["table_health", "waits", "io", "history", "load_progress"]
FLUSH = "; SELECT pg_stat_force_next_flush()"


def health(database, table):
    return database.row("SELECT * FROM senzing_tune.table_health WHERE table_name = %s", [table])


def io(cluster, period):
    return cluster.row("SELECT * FROM senzing_tune.io WHERE period = %s", [period])


def test_table_health_sums_partitions_and_leaves_the_unknown_null(make_cluster):
    cluster = make_cluster({"autovacuum": False})
    load(cluster, partitioned=True, rows=0)
    cluster.sql("SELECT senzing_tune.apply_v4_schema()")
    empty = health(cluster, "res_feat_ekey")
    assert (empty[3], empty.fillfactor, empty.index_cleanup) == ("insert_and_delete", 70, "off")
    assert (empty.hot_pct, empty.dead_pct, empty.all_visible_pct, empty.vacuum_pid) == (None,) * 4

    cluster.sql(
        """INSERT INTO res_feat_ekey (lib_feat_id, res_ent_id, utype_code, ftype_id)
           SELECT i, i, '', 1 FROM generate_series(1, 9000) i"""
        + FLUSH
    )
    cluster.sql("VACUUM res_feat_ekey")
    assert health(cluster, "res_feat_ekey").all_visible_pct == 100
    cluster.sql(
        """UPDATE res_feat_ekey SET suppressed = 'Y' WHERE lib_feat_id % 12 = 0;
           UPDATE res_feat_ekey SET obs_ent_cnt = 2 WHERE lib_feat_id % 36 = 1"""
        + FLUSH
    )

    wait_for(lambda: health(cluster, "res_feat_ekey").updates == 1000)
    now = health(cluster, "res_feat_ekey")
    assert (now.live_rows, now.hot_pct, now.dead_pct) == (9000, 75, 10)
    assert now.newpage_pct == (0 if cluster.major >= 16 else None)
    assert (
        now.size_bytes
        > now.heap_bytes
        == cluster.value(
            "SELECT sum(pg_relation_size(relid)) FROM pg_partition_tree('res_feat_ekey')"
        )
    )


def test_table_health_shows_cache_misses_and_a_running_vacuum(make_cluster):
    cluster = make_cluster({"autovacuum": False})
    load(cluster, rows=50_000)
    cluster.restart()
    with cluster.connect() as person:
        person.execute(
            "SELECT pg_stat_reset(); SELECT count(suppressed) FROM res_feat_ekey" + FLUSH
        )
        person.execute("SET vacuum_cost_delay = 20; SET vacuum_cost_limit = 1")
        person.pgconn.send_query(b"VACUUM res_feat_ekey")

        wait_for(lambda: health(cluster, "res_feat_ekey").vacuum_progress_pct)

        now = health(cluster, "res_feat_ekey")
        assert (now.vacuum_pid, now.vacuum_phase) == (person.info.backend_pid, "scanning heap")
        assert now.cache_miss_pct == 100
        person.cancel()
        person.close()


def test_waits_counts_think_time_but_not_a_pools_idle_connections(cluster):
    with cluster.connect() as pooled, cluster.connect() as thinking, cluster.connect() as waiting:
        pooled.execute("SELECT pg_advisory_lock(1)")
        thinking.execute("BEGIN")
        waiting.pgconn.send_query(b"SELECT pg_advisory_lock(1)")
        averages = """SELECT avg(on_client), avg(on_locks) FROM senzing_tune.history
                      WHERE sampled_at > now() - interval '1s'"""

        wait_for(
            lambda: [round(average or 0) for average in cluster.row(averages)] == [1, 1],
            interval=0.3,
        )

        waits = {row[:2]: row for row in cluster.sql("TABLE senzing_tune.waits")}
        assert waits["Lock", "advisory"].pct > 10 and waits["Client", "ClientRead"].pct > 10
        assert sum(row.pct for row in waits.values()) == pytest.approx(100, abs=1)
        waiting.close()


def test_io_follows_reads_wal_and_writes(make_cluster):
    cluster = make_cluster({"shared_buffers": "1MB"})
    cluster.sql("CREATE TABLE big AS SELECT generate_series(1, 200000) AS id")
    cluster.sql("CHECKPOINT")
    cluster.sql("UPDATE big SET id = -id WHERE id % 200 = 0" + FLUSH)

    wait_for(
        lambda: io(cluster, "recent").backend_write_pct
        and io(cluster, "recent").full_page_image_pct
    )
    recent, total = io(cluster, "recent"), io(cluster, "since_reset")
    assert recent.wal_bytes_per_second > 0 and recent.reads_per_second > 0
    assert recent.ms_per_read is None and total.reads_per_second is None
    assert total.hit_pct == pytest.approx(
        cluster.value(
            "SELECT 100 * sum(blks_hit) / sum(blks_hit + blks_read) FROM pg_stat_database"
        ),
        abs=2,
    )

    cluster.set(track_io_timing=True)
    cluster.sql("SELECT count(*) FROM big" + FLUSH)
    wait_for(lambda: io(cluster, "recent").ms_per_read)


def test_history_records_ages_and_freezes(make_cluster):
    cluster = make_cluster({"autovacuum": False})
    wait_for_checks(cluster, 1)
    cluster.age(60_000_000)
    summary = """SELECT max(xid_age) AS peak, sum(relations_frozen) AS frozen,
                        sum(xids_per_second * extract(epoch FROM span)) AS xids
                 FROM senzing_tune.history"""

    wait_for(lambda: cluster.row(summary).frozen > 300)
    assert cluster.row(summary).peak >= 60_000_000
    assert float(cluster.row(summary).xids) == pytest.approx(60_000_000, rel=0.001)


@pytest.mark.sampler
def test_load_progress_has_its_rates_at_the_first_read(make_cluster):
    cluster = make_cluster({"autovacuum": False})
    cluster.load_v4_schema()
    sizes = "SELECT size_bytes FROM senzing_tune.history WHERE size_bytes > 0 ORDER BY sampled_at"
    first_size = wait_for(lambda: cluster.value(sizes))

    cluster.age(9_999)
    cluster.sql(
        """INSERT INTO dsrc_record (dsrc_id, record_id, ent_src_key)
           SELECT 1, i, i FROM generate_series(1, 1000) i;
           INSERT INTO sys_eval_queue SELECT i, '', i FROM generate_series(1, 100) i"""
        + FLUSH
    )
    wait_for(lambda: cluster.value("SELECT max(records_per_second) FROM senzing_tune.history"))
    wait_for_checks(cluster, 3)

    now = cluster.row("TABLE senzing_tune.load_progress")
    growth = now.size_bytes - first_size
    assert (now.records_loaded, now.redo_queue_rows, now.xids_per_record) == (1000, 100, 10)
    seconds = now.measured_over.total_seconds()
    assert float(now.records_per_second) == pytest.approx(1000 / seconds, abs=0.1)
    assert float(now.bytes_per_record) == pytest.approx(growth / 1000, abs=1)
    assert now.time_to_disk_full.total_seconds() == pytest.approx(
        seconds * now.disk_free_bytes / growth,
        rel=0.01 + 2**30 / now.disk_free_bytes,  # for max_wal_size
    )


def test_a_reader_leaves_the_samples_alone(cluster):
    cluster.load_v4_schema()
    for source in ["load_progress", "forecast(1000)", "diagnose()", "report()"]:
        cluster.sql(f"SELECT * FROM senzing_tune.{source}")
    wait_for_checks(cluster, 15)

    assert cluster.value("SELECT max(size_bytes) FROM senzing_tune.history") is None
    assert progress(cluster).measured_over is None


@pytest.mark.sampler
def test_a_long_transactions_statistics_are_not_taken_for_a_reset(cluster):
    cluster.load_v4_schema()
    loaded = """SELECT round(sum(records_per_second * extract(epoch FROM span)), -2)
                FROM senzing_tune.history"""
    wait_for(lambda: cluster.value("SELECT max(size_bytes) FROM senzing_tune.history"))
    add_records(cluster, 1, 1000)
    with cluster.connect() as monitor, monitor.transaction():
        monitor.execute("TABLE senzing_tune.load_progress")
        add_records(cluster, 1001, 2000)
        wait_for(lambda: cluster.value(loaded) == 2000, show=lambda: cluster.value(loaded))

        seen = monitor.execute("TABLE senzing_tune.load_progress").fetchone()

    assert seen.records_loaded == progress(cluster).records_loaded == 2000


def test_top_statements_says_what_it_lacks_and_then_ranks(make_cluster):
    cluster = make_cluster()
    top = "TABLE senzing_tune.top_statements"
    assert "shared_preload_libraries" in cluster.psql(top).stderr and not cluster.sql(top)
    cluster.restart({"shared_preload_libraries": "senzing_tune,pg_stat_statements"})
    assert "CREATE EXTENSION pg_stat_statements" in cluster.psql(top).stderr

    cluster.sql('CREATE SCHEMA "s t"; CREATE EXTENSION pg_stat_statements SCHEMA "s t"')
    cluster.sql('SELECT "s t".pg_stat_statements_reset()')
    cluster.psql("SELECT pg_sleep(0.4); SELECT pg_sleep(0.4)")

    first = cluster.sql(top)[0]
    assert (first.query, first.calls, first.rows_per_call) == ("SELECT pg_sleep($1)", 2, 1)
    assert first.ms_per_call >= 400 and first.time_pct > 50


def read_all(database):
    with database.connect() as session:
        session.execute("SET lock_timeout = '1s'")
        return {view: session.execute(f"TABLE senzing_tune.{view}").fetchall() for view in VIEWS}


def test_pg_monitor_reads_them_past_locks_on_a_standby_and_at_the_stop_limit(make_cluster):
    cluster = make_cluster({"autovacuum": False, "senzing_tune.guard": "off"})
    cluster.load_v4_schema("private")
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor; CREATE ROLE stranger LOGIN")
    for view in VIEWS:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            cluster.sql(f"TABLE senzing_tune.{view}", user="stranger")

    standby = cluster.standby()
    wait_for_checks(standby, 2)
    on_standby = read_all(standby.database(user="watcher"))
    assert {row.inserts for row in on_standby["table_health"]} == {None} and on_standby["history"]
    standby.stop()
    wait_for(lambda: not cluster.sql("TABLE pg_stat_replication"))

    tables = cluster.column("SELECT relation FROM senzing_tune.table_health")
    with cluster.connect() as holder, holder.transaction():
        holder.execute(f"LOCK {', '.join(tables)}")
        cluster.age_to_stop_limit()
        assert len(read_all(cluster.database(user="watcher"))["table_health"]) == 10


def test_without_the_preload_only_the_samples_are_missing(make_cluster):
    cluster = make_cluster(preload=False)
    cluster.load_v4_schema()

    assert io(cluster, "recent").hit_pct is None and io(cluster, "since_reset").hit_pct
    assert cluster.row("TABLE senzing_tune.load_progress").disk_free_bytes
    for view in ["waits", "history"]:
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="preload"):
            cluster.sql(f"TABLE senzing_tune.{view}")
