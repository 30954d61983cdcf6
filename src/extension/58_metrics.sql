-- What the alert rules need. It must answer without a guard, or nothing would raise the alarm.

CREATE FUNCTION senzing_tune.is_preloaded() RETURNS boolean
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'senzing_tune_is_preloaded';
COMMENT ON FUNCTION senzing_tune.is_preloaded IS
    'Whether the server loaded senzing_tune at its start, which the brake and parts of an assist need';

CREATE VIEW senzing_tune.metrics AS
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
COMMENT ON VIEW senzing_tune.metrics IS
    'One row of numbers about the whole cluster, for Prometheus or another monitoring system';

REVOKE ALL ON FUNCTION senzing_tune.is_preloaded FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.is_preloaded TO pg_monitor;
REVOKE ALL ON senzing_tune.metrics FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.metrics TO pg_monitor;
