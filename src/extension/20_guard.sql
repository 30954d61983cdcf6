-- The freeze guard. Its state is in shared memory, so it must have been started.

CREATE FUNCTION senzing_tune.read_guard_status()
  RETURNS TABLE (running boolean, mode text, last_check timestamptz, xid_age bigint,
                 multixact_age bigint, pct_of_wraparound numeric, level text,
                 xids_per_second double precision, time_to_stop interval, oldest_database text,
                 autovacuum_workers_busy integer, autovacuum_workers_max integer,
                 starved_since timestamptz, relations_frozen bigint)
  LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME', 'senzing_tune_guard_status';
COMMENT ON FUNCTION senzing_tune.read_guard_status IS 'Backs the view guard_status';

CREATE FUNCTION senzing_tune.read_holdup() RETURNS TABLE (held_back_by text, advice text)
  LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME', 'senzing_tune_holdup';
COMMENT ON FUNCTION senzing_tune.read_holdup IS
  'One row: what now slows or stops the work of senzing_tune, and what would help';

CREATE VIEW senzing_tune.guard_status AS
  SELECT status.*, members.*, holdup.held_back_by
  FROM senzing_tune.read_guard_status() AS status, senzing_tune.read_member_space() AS members,
       senzing_tune.read_holdup() AS holdup;
COMMENT ON VIEW senzing_tune.guard_status IS
  'One row: whether the guard is running, and how far the cluster is from wraparound';

CREATE FUNCTION senzing_tune.read_guard_log()
  RETURNS TABLE (logged_at timestamptz, database_name text, relation text, lane text, outcome text,
                 age_before bigint, age_after bigint, duration interval, detail text)
  LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_guard_log';
COMMENT ON FUNCTION senzing_tune.read_guard_log IS 'Backs the view guard_log';

CREATE VIEW senzing_tune.guard_log AS SELECT * FROM senzing_tune.read_guard_log();
COMMENT ON VIEW senzing_tune.guard_log IS
  'The guard''s newest 4,096 actions in all databases, oldest first';

CREATE FUNCTION senzing_tune.freeze_now(min_age bigint DEFAULT 0)
  RETURNS TABLE (logged_at timestamptz, database_name text, relation text, lane text, outcome text,
                 age_before bigint, age_after bigint, duration interval, detail text)
  LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_freeze_now';
COMMENT ON FUNCTION senzing_tune.freeze_now IS
  'Freezes, in every database, the small relations of min_age or older, and returns what it did';

REVOKE ALL ON FUNCTION senzing_tune.read_guard_status, senzing_tune.read_guard_log,
  senzing_tune.read_holdup, senzing_tune.freeze_now FROM PUBLIC, pg_monitor;
GRANT EXECUTE ON FUNCTION senzing_tune.read_guard_status, senzing_tune.read_guard_log,
  senzing_tune.read_holdup TO pg_monitor;
REVOKE ALL ON senzing_tune.guard_status, senzing_tune.guard_log FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.guard_status, senzing_tune.guard_log TO pg_monitor;
