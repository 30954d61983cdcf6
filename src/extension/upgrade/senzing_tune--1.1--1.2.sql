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
        FROM (VALUES ('read_holdup', 'read_guard_status'), ('finish_load', 'finish_load_before'))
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
