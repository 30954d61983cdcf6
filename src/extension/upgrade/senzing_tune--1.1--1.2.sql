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
        FROM (VALUES ('read_holdup', 'read_guard_status')) AS routines (name, model)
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
        SET initprivs = ARRAY[makeaclitem(proowner, proowner, 'EXECUTE', false),
                              makeaclitem('pg_monitor'::regrole, proowner, 'EXECUTE', false)]
        FROM pg_proc p WHERE (classoid, objoid) = (p.tableoid, p.oid) AND p.oid = added;
    END LOOP;
END
$$;
