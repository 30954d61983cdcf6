-- A load's whole course, in the statements of release 1.1's manual.

CALL senzing_tune.prepare_load(records => 1000000000, feature_store => true);

SELECT check_name, status, detail, fix FROM senzing_tune.preflight() WHERE status <> 'ok';
CHECKPOINT;

SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1;

SELECT level, pct_of_wraparound, xids_per_second, time_to_stop FROM senzing_tune.guard_status;
SELECT * FROM senzing_tune.forecast();
SELECT * FROM senzing_tune.diagnose() \gx

CALL senzing_tune.finish_load();

SELECT * FROM senzing_tune.apply_v4_schema(dry_run => true);   -- look
SELECT * FROM senzing_tune.apply_v4_schema();                  -- apply

CALL senzing_tune.swap_covering_index();
SELECT id, state, phase, progress_pct, detail FROM senzing_tune.jobs;

CALL senzing_tune.rebuild_id_indexes();

SELECT * FROM senzing_tune.revert_v4_schema();

-- The guide's own machine, which gives the guide's values
SELECT * FROM senzing_tune.recommend_settings('bulk_load', memory => '1TB', cpus => 64,
    storage => 'ssd', connections => 1000, disk => '20TB');

SELECT * FROM senzing_tune.apply_settings();
SELECT * FROM senzing_tune.revert_settings();

SELECT check_name, status, detail, fix FROM senzing_tune.preflight() WHERE status <> 'ok';

SELECT senzing_tune.start_guard();

ALTER SYSTEM SET senzing_tune.brake_roles = 'senzing, "Bulk Loader"';
SELECT pg_reload_conf();

SELECT * FROM senzing_tune.diagnose() \gx

SELECT * FROM senzing_tune.forecast(1000000000);

SET senzing_tune.start = on;
LOAD 'senzing_tune';
ALTER SYSTEM SET senzing_tune.guard = on;
ALTER SYSTEM SET senzing_tune.assist = on;
ALTER SYSTEM SET senzing_tune.rescue_cost_delay = 0;
ALTER SYSTEM SET senzing_tune.takeover_age = 600000000;
SELECT pg_reload_conf();

SELECT datname, age(datfrozenxid) AS xid_age, 2144483647 - age(datfrozenxid) AS xids_left,
       mxid_age(datminmxid) AS multixact_age
FROM pg_database WHERE datconnlimit <> -2   -- a half-dropped database holds nothing back
ORDER BY 2 DESC;

SELECT * FROM (
    SELECT 'session' AS kind, pid::text AS name, datname, greatest(age(backend_xid), age(backend_xmin)) AS age,
           concat_ws(', ', backend_type, usename, state, 'XID ' || backend_xid) AS detail
    FROM pg_stat_activity WHERE pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
    UNION ALL
    SELECT 'prepared', gid, database, age(transaction), owner::text FROM pg_prepared_xacts
    UNION ALL
    SELECT 'slot', slot_name, database, greatest(age(xmin), age(catalog_xmin)), slot_type FROM pg_replication_slots
) AS holders WHERE age > 50000000 AND name <> pg_backend_pid()::text ORDER BY age DESC;

SELECT c.oid::regclass AS relation, age(c.relfrozenxid) AS xid_age, c.relpersistence = 't' AS temporary,
       v.pid, v.phase, v.heap_blks_scanned, v.heap_blks_total
FROM pg_class c
LEFT JOIN pg_stat_progress_vacuum v ON v.relid = c.oid AND v.datname = current_database()
WHERE c.relkind IN ('r', 'm', 't') ORDER BY 2 DESC LIMIT 20;

SET statement_timeout = 0;
SET vacuum_cost_delay = 0;
SELECT format('VACUUM (FREEZE, INDEX_CLEANUP off, TRUNCATE off, PROCESS_TOAST %s, SKIP_LOCKED) %s',
              (parent.oid IS NOT NULL)::text, coalesce(parent.oid, c.oid)::regclass)
FROM pg_class c
LEFT JOIN pg_class parent   -- only a superuser may name a TOAST table; others go through its table
       ON parent.reltoastrelid = c.oid AND NOT has_schema_privilege('pg_toast', 'USAGE')
WHERE c.relkind IN ('r', 'm', 't') AND c.relpersistence <> 't'
  AND greatest(age(c.relfrozenxid), mxid_age(c.relminmxid)) > 1000000000
ORDER BY c.relpages \gexec

ALTER SYSTEM SET autovacuum_vacuum_cost_delay = 0;
SELECT pg_reload_conf();

SELECT * FROM senzing_tune.diagnose() \gx
SELECT kind, name, database_name, age, remedy FROM senzing_tune.xmin_holders;

SELECT running, mode, level, time_to_stop, oldest_database FROM senzing_tune.guard_status;
SELECT outcome, count(*) FROM senzing_tune.freeze_now(1000000000) GROUP BY outcome;
SELECT logged_at, database_name, relation, outcome, detail FROM senzing_tune.guard_log
WHERE outcome <> 'frozen' ORDER BY logged_at DESC LIMIT 20;
