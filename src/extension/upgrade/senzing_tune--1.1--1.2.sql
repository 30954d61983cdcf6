\echo Use "ALTER EXTENSION senzing_tune UPDATE" to load this file. \quit

SET LOCAL search_path = pg_catalog, pg_temp;

CREATE FUNCTION senzing_tune.read_holdup() RETURNS TABLE (held_back_by text, advice text)
  LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME', 'senzing_tune_holdup';
COMMENT ON FUNCTION senzing_tune.read_holdup IS
  'One row: what now slows or stops the work of senzing_tune, and what would help';

CREATE OR REPLACE VIEW senzing_tune.guard_status AS
  SELECT status.*, members.*, holdup.held_back_by
  FROM senzing_tune.read_guard_status() AS status, senzing_tune.read_member_space() AS members,
       senzing_tune.read_holdup() AS holdup;

CREATE OR REPLACE VIEW senzing_tune.metrics AS
WITH guard AS MATERIALIZED (
    SELECT * FROM senzing_tune.guard_status WHERE senzing_tune.is_started()
), ages AS (
    SELECT max(xid_age) AS xid_age, max(multixact_age) AS multixact_age
    FROM senzing_tune.database_ages
    WHERE is_valid
)
SELECT ages.xid_age,
       ages.multixact_age,
       greatest(ages.xid_age, ages.multixact_age) / 2147483648::float8 AS wraparound_ratio,
       guard.xids_per_second,
       extract(epoch FROM guard.time_to_stop)::float8 AS time_to_stop_seconds,
       (SELECT coalesce(max(age), 0) FROM senzing_tune.xmin_holders) AS oldest_holder_age,
       pg_is_in_recovery()::integer AS standby,
       senzing_tune.is_preloaded()::integer AS preloaded,
       coalesce(guard.running::integer, 0) AS guard_running,
       coalesce((guard.mode = 'observe')::integer, 0) AS guard_observing,
       extract(epoch FROM clock_timestamp() - guard.last_check)::float8 AS guard_silence_seconds,
       (SELECT setting::float8 / 1000 FROM pg_settings
        WHERE name = 'senzing_tune.naptime' AND senzing_tune.is_started()) AS guard_naptime_seconds,
       guard.relations_frozen AS relations_frozen_total,
       guard.autovacuum_workers_busy,
       current_setting('autovacuum_max_workers')::integer AS autovacuum_workers_max,
       CASE WHEN guard.last_check IS NOT NULL
            THEN coalesce(extract(epoch FROM clock_timestamp() - guard.starved_since), 0)::float8
       END AS autovacuum_starved_seconds,
       (SELECT multixact_members_pct::float8 / 100
        FROM senzing_tune.read_member_space()) AS multixact_members_ratio,
       assists.*,
       (guard.held_back_by IS NOT NULL)::integer AS held_back
FROM ages LEFT JOIN guard ON true, senzing_tune.read_assists() AS assists;

CREATE OR REPLACE PROCEDURE senzing_tune.prepare_load(
    records bigint DEFAULT NULL,
    goal text DEFAULT NULL,
    memory text DEFAULT NULL,
    cpus integer DEFAULT NULL,
    storage text DEFAULT NULL,
    filesystem text DEFAULT NULL,
    connections integer DEFAULT NULL,
    disk text DEFAULT NULL,
    accept_data_loss boolean DEFAULT false,
    feature_store boolean DEFAULT false,
    dry_run boolean DEFAULT false,
    schema_name text DEFAULT NULL,
    fillfactors text DEFAULT NULL,
    index_cleanup text DEFAULT NULL)
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_prepare_load';

ALTER PROCEDURE senzing_tune.finish_load RENAME TO finish_load_before;
CREATE PROCEDURE senzing_tune.finish_load(
    wait boolean DEFAULT true, schema_name text DEFAULT NULL, dry_run boolean DEFAULT false)
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_finish_load';
COMMENT ON PROCEDURE senzing_tune.finish_load IS
    'Makes the server durable again, turns index cleanup on, and cleans the tables in a job';

ALTER FUNCTION senzing_tune.read_io RENAME TO read_io_before;
CREATE FUNCTION senzing_tune.read_io()
RETURNS TABLE (period text, hit_pct numeric, reads_per_second numeric, ms_per_read numeric,
               wal_bytes_per_second numeric, full_page_image_pct numeric,
               checkpointer_write_pct numeric, bgwriter_write_pct numeric,
               backend_write_pct numeric, prefetched_per_second numeric)
LANGUAGE c ROWS 2 AS 'MODULE_PATHNAME', 'senzing_tune_io';
COMMENT ON FUNCTION senzing_tune.read_io IS 'Backs the view io';
CREATE OR REPLACE VIEW senzing_tune.io AS SELECT * FROM senzing_tune.read_io();

ALTER FUNCTION senzing_tune.read_history RENAME TO read_history_before;
CREATE FUNCTION senzing_tune.read_history()
RETURNS TABLE (sampled_at timestamptz, span interval, xid_age bigint, multixact_age bigint,
               xids_per_second numeric, autovacuum_workers_busy numeric,
               autovacuum_workers_max integer, wal_bytes_per_second numeric,
               relations_frozen bigint, on_cpu numeric, on_io numeric, on_locks numeric,
               on_lwlocks numeric, on_client numeric, on_other numeric,
               records_per_second numeric, size_bytes bigint, vacuums numeric,
               vacuums_assisted numeric, after_restart boolean, misses_per_record numeric,
               read_ms_per_record numeric)
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_history';
COMMENT ON FUNCTION senzing_tune.read_history IS 'Backs the view history';
CREATE OR REPLACE VIEW senzing_tune.history AS SELECT * FROM senzing_tune.read_history();

ALTER FUNCTION senzing_tune.read_load_progress RENAME TO read_load_progress_before;
CREATE FUNCTION senzing_tune.read_load_progress()
RETURNS TABLE (schema_name text, records_loaded bigint, size_bytes bigint, disk_free_bytes bigint,
               redo_queue_rows bigint, measured_over interval, records_per_second numeric,
               xids_per_record numeric, bytes_per_record numeric, redo_rows_per_second numeric,
               time_to_disk_full interval, bytes_per_second numeric, misses_per_record numeric,
               read_ms_per_record numeric)
LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME', 'senzing_tune_load_progress';
COMMENT ON FUNCTION senzing_tune.read_load_progress IS 'Backs the view load_progress';
CREATE OR REPLACE VIEW senzing_tune.load_progress AS SELECT * FROM senzing_tune.read_load_progress();

-- What prepare_load() remembered of the server now belongs to all its databases.
DO $$
DECLARE
    comment text := shobj_description(1664, 'pg_tablespace');
    line text;
BEGIN
    SELECT 'senzing_tune format 1: ' || jsonb_strip_nulls(
               to_jsonb(last) - '{schema_name, records, prepared_at, finished_at}'::text[]
               || (SELECT jsonb_build_object('database', oid) FROM pg_database
                   WHERE datname = current_database())
               || CASE WHEN finished_at IS NULL THEN '{}' ELSE '{"goal": "durable"}' END::jsonb)::text
    INTO line FROM senzing_tune.prepared_load AS last ORDER BY prepared_at DESC LIMIT 1;
    IF line IS NOT NULL AND coalesce(comment, '') !~ 'senzing_tune format' THEN
        EXECUTE format('COMMENT ON TABLESPACE pg_global IS %L', concat_ws(chr(10), comment, line));
    END IF;
END
$$;

-- Whoever could use an object before must be able to now. So a new routine behind a view gets the
-- privileges of its model, which that view already calls. Default privileges must open nothing.
DO $$
DECLARE
    added regproc;
    model regproc;
    statement text;
BEGIN
    FOR added, model IN
        SELECT 'senzing_tune.' || routines.name, 'senzing_tune.' || routines.model
        FROM (VALUES ('read_holdup', 'read_guard_status'), ('finish_load', 'finish_load_before'),
                     ('read_io', 'read_io_before'), ('read_history', 'read_history_before'),
                     ('read_load_progress', 'read_load_progress_before'))
             AS routines (name, model)
    LOOP
        FOR statement IN
            SELECT format(CASE WHEN oid = added THEN 'REVOKE ALL ON ROUTINE %s FROM %s CASCADE'
                               ELSE 'GRANT EXECUTE ON ROUTINE %s TO %s' END,
                          added, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
            FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner)))
            WHERE oid IN (added, model) AND grantee <> proowner
            ORDER BY oid = added DESC
        LOOP
            EXECUTE statement;
        END LOOP;
        -- The server has taken those grants for the extension's own, which pg_dump would leave out.
        UPDATE pg_init_privs
        SET initprivs = (SELECT initprivs FROM pg_init_privs
                         WHERE (classoid, objoid) = ('pg_proc'::regclass, model::oid))
        WHERE (classoid, objoid) = ('pg_proc'::regclass, added::oid);
    END LOOP;
END
$$;

DROP PROCEDURE senzing_tune.finish_load_before;
DROP FUNCTION senzing_tune.read_io_before, senzing_tune.read_history_before,
    senzing_tune.read_load_progress_before, senzing_tune.read_senzing_tables;
