\echo Use "CREATE EXTENSION senzing_tune" to load this file. \quit

-- An existing schema may hold functions and operators that fit a call better than PostgreSQL's.
SET LOCAL search_path = pg_catalog, pg_temp;

-- An existing schema keeps its owner, who could put other code under the extension's names.
DO $$
BEGIN
    IF NOT (SELECT rolsuper FROM pg_namespace JOIN pg_roles ON pg_roles.oid = nspowner
            WHERE nspname = 'senzing_tune') THEN
        RAISE insufficient_privilege USING
            MESSAGE = 'schema "senzing_tune" is owned by a role that is no superuser',
            HINT = 'Drop or rename that schema. The extension creates its own.';
    END IF;
END
$$;

COMMENT ON SCHEMA senzing_tune IS 'Freeze guard and tuning for Senzing v4 datastores';

-- Each object grants its own privileges; the tables' owner, who may be anyone, must reach them.
REVOKE ALL ON SCHEMA senzing_tune FROM PUBLIC, pg_monitor;
GRANT USAGE ON SCHEMA senzing_tune TO PUBLIC;

-- Stops before an earlier release's library is asked for a function that it may lack. The build also
-- puts this file before each upgrade script.
CREATE FUNCTION senzing_tune.require_library(is_update boolean) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'senzing_tune_require_library';
SELECT senzing_tune.require_library(pg_catalog.to_regclass('senzing_tune.saved_state') IS NOT NULL);
DROP FUNCTION senzing_tune.require_library(boolean);

-- Ages and what holds them. These read the catalogs, so they work without the preload.

CREATE FUNCTION senzing_tune.heap_bytes(relation oid) RETURNS bigint
  LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_heap_bytes';
COMMENT ON FUNCTION senzing_tune.heap_bytes IS
  'Size of a relation''s main fork, read without waiting for any lock';

CREATE FUNCTION senzing_tune.read_database_ages()
  RETURNS TABLE (database_name text, xid_age integer, multixact_age integer,
                 pct_of_wraparound numeric, is_valid boolean)
  LANGUAGE c ROWS 10 AS 'MODULE_PATHNAME', 'senzing_tune_database_ages';
COMMENT ON FUNCTION senzing_tune.read_database_ages IS 'Backs the view database_ages';

CREATE VIEW senzing_tune.database_ages AS SELECT * FROM senzing_tune.read_database_ages();
COMMENT ON VIEW senzing_tune.database_ages IS 'The ages of every database, oldest first';

CREATE FUNCTION senzing_tune.read_relation_ages()
  RETURNS TABLE (relation text, relid oid, relkind "char", xid_age integer, multixact_age integer,
                 toast_parent text, vacuum_pid integer, vacuumed_by text)
  LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_relation_ages';
COMMENT ON FUNCTION senzing_tune.read_relation_ages IS 'Backs the view relation_ages';

-- A size costs a system call, so only the rows that a query keeps get one.
CREATE VIEW senzing_tune.relation_ages AS
  SELECT relation COLLATE "C", relid, relkind, xid_age, multixact_age,
         senzing_tune.heap_bytes(relid) AS size_bytes, toast_parent COLLATE "C", vacuum_pid,
         vacuumed_by
  FROM senzing_tune.read_relation_ages();
COMMENT ON VIEW senzing_tune.relation_ages IS
  'The ages of this database''s tables, materialized views, TOAST tables and catalogs, oldest first';

CREATE FUNCTION senzing_tune.read_member_space()
  RETURNS TABLE (multixact_members bigint, multixact_members_pct numeric)
  LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME', 'senzing_tune_member_space';
COMMENT ON FUNCTION senzing_tune.read_member_space IS
  'One row: the multixact members in use, and their share of the space; NULL on a standby';
REVOKE ALL ON FUNCTION senzing_tune.read_member_space FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.read_member_space TO pg_monitor;

CREATE FUNCTION senzing_tune.read_xmin_holders()
  RETURNS TABLE (kind text, name text, pid integer, database_name text, age bigint,
                 since timestamptz, remedy text)
  LANGUAGE c ROWS 10 AS 'MODULE_PATHNAME', 'senzing_tune_xmin_holders';
COMMENT ON FUNCTION senzing_tune.read_xmin_holders IS 'Backs the view xmin_holders';

CREATE VIEW senzing_tune.xmin_holders AS SELECT * FROM senzing_tune.read_xmin_holders();
COMMENT ON VIEW senzing_tune.xmin_holders IS
  'What keeps vacuums from freezing, oldest first, with the statement that would release it';

REVOKE ALL ON FUNCTION senzing_tune.heap_bytes, senzing_tune.read_database_ages,
  senzing_tune.read_relation_ages, senzing_tune.read_xmin_holders FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.heap_bytes, senzing_tune.read_database_ages,
  senzing_tune.read_xmin_holders TO pg_monitor;
REVOKE ALL ON senzing_tune.database_ages, senzing_tune.relation_ages, senzing_tune.xmin_holders
  FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.database_ages, senzing_tune.relation_ages, senzing_tune.xmin_holders
  TO pg_monitor;
GRANT EXECUTE ON FUNCTION senzing_tune.read_relation_ages TO pg_monitor;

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

-- What the guard does for running vacuums.

CREATE FUNCTION senzing_tune.read_vacuums()
  RETURNS TABLE (pid integer, database_name text, relation text, relid oid, run_by text, phase text,
                 progress_pct numeric, xid_age bigint, bytes_per_second numeric,
                 expected_end timestamptz, in_time boolean, assist text, helpers integer)
  LANGUAGE c ROWS 10 AS 'MODULE_PATHNAME', 'senzing_tune_vacuums';
COMMENT ON FUNCTION senzing_tune.read_vacuums IS 'Backs the view vacuums';

CREATE VIEW senzing_tune.vacuums AS SELECT * FROM senzing_tune.read_vacuums();
COMMENT ON VIEW senzing_tune.vacuums IS
  'Each running vacuum: when it will end, whether that is in time, and what the guard does for it';
REVOKE ALL ON senzing_tune.vacuums FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.vacuums TO pg_monitor;

CREATE FUNCTION senzing_tune.read_assists()
  RETURNS TABLE (vacuums_assisted integer, vacuums_late integer, read_ahead_helpers integer,
                 throttles_lifted_total bigint, read_aheads_total bigint, index_skips_total bigint)
  LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME', 'senzing_tune_assists';
COMMENT ON FUNCTION senzing_tune.read_assists IS 'Backs the columns on assists in the view metrics';

REVOKE ALL ON FUNCTION senzing_tune.read_vacuums, senzing_tune.read_assists FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.read_vacuums, senzing_tune.read_assists TO pg_monitor;

-- Starting the guard on a running server.

CREATE FUNCTION senzing_tune.start_guard(persist boolean DEFAULT true) RETURNS boolean
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_start_guard';
COMMENT ON FUNCTION senzing_tune.start_guard IS
    'Starts the guard without a restart, and preloads it from the next; false if it was running';

CREATE FUNCTION senzing_tune.stop_guard() RETURNS boolean
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_stop_guard';
COMMENT ON FUNCTION senzing_tune.stop_guard IS
    'Stops a guard that was started on the running server; false if there was none';

CREATE FUNCTION senzing_tune.is_started() RETURNS boolean
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'senzing_tune_is_started';
COMMENT ON FUNCTION senzing_tune.is_started IS
    'Whether there is a guard, preloaded or started since';

REVOKE ALL ON FUNCTION senzing_tune.start_guard, senzing_tune.stop_guard, senzing_tune.is_started
FROM PUBLIC, pg_monitor;
GRANT EXECUTE ON FUNCTION senzing_tune.is_started TO pg_monitor;

-- Tuning the Senzing v4 tables. Anyone may call these; each checks that the caller owns the tables.

CREATE TYPE senzing_tune.schema_step AS (
    relation text,
    action text,
    status text,
    lock_mode text,
    statement text
);
COMMENT ON TYPE senzing_tune.schema_step IS 'One step of a change to the Senzing tables';
GRANT USAGE ON TYPE senzing_tune.schema_step TO PUBLIC;

CREATE FUNCTION senzing_tune.apply_v4_schema(
    schema_name text DEFAULT NULL,
    fillfactors text DEFAULT 'standard',
    index_cleanup text DEFAULT 'off',
    feature_store boolean DEFAULT false,
    dry_run boolean DEFAULT false,
    skip_locked boolean DEFAULT false,
    drop_queue_index boolean DEFAULT false)
RETURNS SETOF senzing_tune.schema_step
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_apply_v4_schema';
COMMENT ON FUNCTION senzing_tune.apply_v4_schema IS
    'Applies the fillfactors, autovacuum classes and covering index to a Senzing v4 schema';

CREATE FUNCTION senzing_tune.apply_fillfactors(
    schema_name text DEFAULT NULL,
    fillfactors text DEFAULT 'standard',
    dry_run boolean DEFAULT false)
RETURNS SETOF senzing_tune.schema_step
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_apply_fillfactors';
COMMENT ON FUNCTION senzing_tune.apply_fillfactors IS
    'Sets the fillfactor of each Senzing v4 table';

CREATE FUNCTION senzing_tune.apply_autovacuum_classes(
    schema_name text DEFAULT NULL,
    index_cleanup text DEFAULT 'off',
    dry_run boolean DEFAULT false)
RETURNS SETOF senzing_tune.schema_step
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_apply_autovacuum_classes';
COMMENT ON FUNCTION senzing_tune.apply_autovacuum_classes IS
    'Sets the autovacuum and index cleanup options of each Senzing v4 table';

CREATE FUNCTION senzing_tune.apply_covering_index(
    schema_name text DEFAULT NULL,
    dry_run boolean DEFAULT false)
RETURNS SETOF senzing_tune.schema_step
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_apply_covering_index';
COMMENT ON FUNCTION senzing_tune.apply_covering_index IS
    'Rebuilds the two indexes of an empty or small res_feat_ekey; see swap_covering_index otherwise';

GRANT EXECUTE ON FUNCTION
    senzing_tune.apply_v4_schema,
    senzing_tune.apply_fillfactors,
    senzing_tune.apply_autovacuum_classes,
    senzing_tune.apply_covering_index
TO PUBLIC;

-- Undoing the tuning, and the state that it is undone from.

-- A regclass follows renames, does not pass to a new table of the same name, and is dumped as a
-- name. But it fails the restore of a dump that leaves its table out, which this type does not.
CREATE TYPE senzing_tune.table_name;
CREATE FUNCTION senzing_tune.table_name_in(cstring) RETURNS senzing_tune.table_name
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'senzing_tune_table_name_in';
CREATE FUNCTION senzing_tune.table_name_out(senzing_tune.table_name) RETURNS cstring
LANGUAGE internal STABLE STRICT AS 'regclassout';
CREATE TYPE senzing_tune.table_name (
    INPUT = senzing_tune.table_name_in, OUTPUT = senzing_tune.table_name_out, LIKE = oid);
CREATE CAST (senzing_tune.table_name AS oid) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (oid AS senzing_tune.table_name) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON TYPE senzing_tune.table_name IS 'Like regclass, but an unknown name reads as no table';
COMMENT ON FUNCTION senzing_tune.table_name_in IS 'Reads a table_name';
COMMENT ON FUNCTION senzing_tune.table_name_out IS 'Writes a table_name';
COMMENT ON CAST (senzing_tune.table_name AS oid) IS 'The table that has the name';
COMMENT ON CAST (oid AS senzing_tune.table_name) IS 'The name of a table';

-- Rows are only added, because the right to update or delete would let any role lock the table.
CREATE TABLE senzing_tune.saved_state (
    relation senzing_tune.table_name NOT NULL,
    item text NOT NULL,
    revision integer NOT NULL CHECK (revision > 0),
    original text,
    applied text,
    PRIMARY KEY (relation, item, revision)
);
COMMENT ON TABLE senzing_tune.saved_state IS
    'What the tuning replaced. An item''s highest revision counts; applied is NULL once reverted';
SELECT pg_catalog.pg_extension_config_dump('senzing_tune.saved_state',
    'WHERE relation::pg_catalog.oid IN (SELECT oid FROM pg_catalog.pg_class)');

-- Row security would guard the rows too, but pg_dump then fails for all but superusers.
CREATE FUNCTION senzing_tune.admit_saved_state(relation oid, item text, original text, applied text)
RETURNS boolean
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_admit_saved_state';
COMMENT ON FUNCTION senzing_tune.admit_saved_state IS
    'Whether the table exists; an error unless the caller owns it and the values are valid';

CREATE FUNCTION senzing_tune.skip_row() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_skip_row';
COMMENT ON FUNCTION senzing_tune.skip_row IS 'A trigger that cancels the change of its row';

CREATE TRIGGER admit BEFORE INSERT OR UPDATE ON senzing_tune.saved_state FOR EACH ROW
WHEN (NOT senzing_tune.admit_saved_state(NEW.relation, NEW.item, NEW.original, NEW.applied))
EXECUTE FUNCTION senzing_tune.skip_row();
COMMENT ON TRIGGER admit ON senzing_tune.saved_state IS
    'Takes only valid rows, from the owner of their table';

CREATE TRIGGER keep BEFORE UPDATE OR DELETE ON senzing_tune.saved_state FOR EACH ROW
WHEN (NOT pg_catalog.has_table_privilege(OLD.tableoid, 'TRUNCATE'))
EXECUTE FUNCTION senzing_tune.skip_row();
COMMENT ON TRIGGER keep ON senzing_tune.saved_state IS
    'Stops members of pg_write_all_data, who need no grant, from updating or deleting rows';

ALTER TABLE senzing_tune.saved_state ENABLE ALWAYS TRIGGER admit, ENABLE ALWAYS TRIGGER keep;

CREATE FUNCTION senzing_tune.revert_v4_schema(
    schema_name text DEFAULT NULL,
    dry_run boolean DEFAULT false)
RETURNS SETOF senzing_tune.schema_step
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_revert_v4_schema';
COMMENT ON FUNCTION senzing_tune.revert_v4_schema IS
    'Restores the options and indexes that a Senzing v4 schema had before it was first tuned';

GRANT USAGE ON TYPE senzing_tune.table_name TO PUBLIC;
REVOKE ALL ON senzing_tune.saved_state FROM PUBLIC, pg_monitor;
GRANT SELECT, INSERT ON senzing_tune.saved_state TO PUBLIC;
REVOKE ALL ON FUNCTION senzing_tune.skip_row FROM PUBLIC, pg_monitor;
GRANT EXECUTE ON FUNCTION
    senzing_tune.table_name_in,
    senzing_tune.table_name_out,
    senzing_tune.admit_saved_state,
    senzing_tune.revert_v4_schema
TO PUBLIC;

-- The online index swap. Anyone may call these; each checks whose tables or jobs they are.

CREATE PROCEDURE senzing_tune.swap_covering_index(
    schema_name text DEFAULT NULL,
    wait boolean DEFAULT true,
    revert boolean DEFAULT false)
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_swap_covering_index';
COMMENT ON PROCEDURE senzing_tune.swap_covering_index IS
    'Replaces the two indexes of res_feat_ekey in a background job, while writers carry on';

CREATE FUNCTION senzing_tune.read_jobs()
RETURNS TABLE (id bigint, database_name text, state text, phase text, progress_pct numeric,
               detail text, schema_name text, role_name text, reverts boolean,
               started_at timestamptz, finished_at timestamptz, kind text)
LANGUAGE c ROWS 10 AS 'MODULE_PATHNAME', 'senzing_tune_jobs';
COMMENT ON FUNCTION senzing_tune.read_jobs IS 'Backs the view jobs';

CREATE VIEW senzing_tune.jobs AS SELECT * FROM senzing_tune.read_jobs();
COMMENT ON VIEW senzing_tune.jobs IS
    'The newest 32 background jobs since the guard started: one''s own, or all for pg_monitor';

CREATE FUNCTION senzing_tune.cancel_job(id bigint) RETURNS boolean
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_cancel_job';
COMMENT ON FUNCTION senzing_tune.cancel_job IS
    'Asks a job to stop; false if it had already ended';

GRANT EXECUTE ON ROUTINE
    senzing_tune.swap_covering_index, senzing_tune.read_jobs, senzing_tune.cancel_job
TO PUBLIC;
REVOKE ALL ON senzing_tune.jobs FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.jobs TO PUBLIC;

-- The server profile. It reads the configuration files and the host, so it is for superusers.

CREATE FUNCTION senzing_tune.recommend_settings(
    goal text DEFAULT 'durable',
    memory text DEFAULT NULL,
    cpus integer DEFAULT NULL,
    storage text DEFAULT NULL,
    filesystem text DEFAULT NULL,
    connections integer DEFAULT NULL,
    disk text DEFAULT NULL)
RETURNS TABLE (
    name text,
    current_value text,
    recommended_value text,
    needs_restart boolean,
    risk text,
    reason text)
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_recommend_settings';
COMMENT ON FUNCTION senzing_tune.recommend_settings IS
    'Server settings for a Senzing load, sized to this machine or the one described; writes nothing';
REVOKE ALL ON FUNCTION senzing_tune.recommend_settings FROM PUBLIC, pg_monitor;

-- Writing the server profile to postgresql.auto.conf, and taking it back.

CREATE TYPE senzing_tune.setting_step AS (
    name text,
    old_value text,
    new_value text,
    status text,
    needs_restart boolean,
    detail text
);
COMMENT ON TYPE senzing_tune.setting_step IS 'What became of one of the server''s settings';
GRANT USAGE ON TYPE senzing_tune.setting_step TO PUBLIC;

CREATE FUNCTION senzing_tune.apply_settings(
    goal text DEFAULT 'durable',
    memory text DEFAULT NULL,
    cpus integer DEFAULT NULL,
    storage text DEFAULT NULL,
    filesystem text DEFAULT NULL,
    connections integer DEFAULT NULL,
    disk text DEFAULT NULL,
    accept_data_loss boolean DEFAULT false)
RETURNS SETOF senzing_tune.setting_step
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_apply_settings';
COMMENT ON FUNCTION senzing_tune.apply_settings IS
    'Writes the values of recommend_settings(), if the server would boot with them, and reloads';

CREATE FUNCTION senzing_tune.revert_settings()
RETURNS SETOF senzing_tune.setting_step
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_revert_settings';
COMMENT ON FUNCTION senzing_tune.revert_settings IS
    'Returns each setting to its state before the first apply_settings(), and reloads';

REVOKE ALL ON FUNCTION senzing_tune.apply_settings, senzing_tune.revert_settings
FROM PUBLIC, pg_monitor;

-- Whether the next start will work, and whether the server is fit for a load.

CREATE FUNCTION senzing_tune.preflight()
  RETURNS TABLE (check_name text, status text, detail text, fix text)
  LANGUAGE c ROWS 17 AS 'MODULE_PATHNAME', 'senzing_tune_preflight';
COMMENT ON FUNCTION senzing_tune.preflight IS
  'Checks that the server will boot on its configuration files, and that it is fit for a load';

REVOKE ALL ON FUNCTION senzing_tune.preflight FROM PUBLIC, pg_monitor;

-- A whole load's beginning and end.

-- It describes this machine, so a dump leaves it out. A standby has it, for after a failover.
CREATE TABLE senzing_tune.prepared_load (
    schema_name text PRIMARY KEY,
    records bigint,
    goal text NOT NULL,
    memory text,
    cpus integer,
    storage text,
    filesystem text,
    connections integer,
    disk text,
    prepared_at timestamptz NOT NULL,
    finished_at timestamptz
);
COMMENT ON TABLE senzing_tune.prepared_load IS 'The arguments that prepare_load() remembers';

CREATE TRIGGER keep BEFORE INSERT OR UPDATE OR DELETE ON senzing_tune.prepared_load FOR EACH ROW
WHEN (NOT pg_catalog.has_table_privilege('senzing_tune.prepared_load'::regclass, 'TRUNCATE'))
EXECUTE FUNCTION senzing_tune.skip_row();
COMMENT ON TRIGGER keep ON senzing_tune.prepared_load IS
    'Stops members of pg_write_all_data, who need no grant, from choosing the server''s settings';
ALTER TABLE senzing_tune.prepared_load ENABLE ALWAYS TRIGGER keep;

CREATE PROCEDURE senzing_tune.prepare_load(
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
COMMENT ON PROCEDURE senzing_tune.prepare_load IS
    'Starts the guard, tunes the server and the tables, and says what is left to do';

CREATE PROCEDURE senzing_tune.finish_load(
    wait boolean DEFAULT true, schema_name text DEFAULT NULL, dry_run boolean DEFAULT false)
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_finish_load';
COMMENT ON PROCEDURE senzing_tune.finish_load IS
    'Makes the server durable again, turns index cleanup on, and cleans the tables in a job';

REVOKE ALL ON PROCEDURE senzing_tune.prepare_load, senzing_tune.finish_load FROM PUBLIC, pg_monitor;
REVOKE ALL ON senzing_tune.prepared_load FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.prepared_load TO pg_monitor;

-- What the launcher samples.

CREATE FUNCTION senzing_tune.read_waits()
RETURNS TABLE (wait_event_type text, wait_event text, average_backends numeric, pct numeric,
               samples bigint)
LANGUAGE c ROWS 20 AS 'MODULE_PATHNAME', 'senzing_tune_waits';
COMMENT ON FUNCTION senzing_tune.read_waits IS 'Backs the view waits';

CREATE VIEW senzing_tune.waits AS SELECT * FROM senzing_tune.read_waits();
COMMENT ON VIEW senzing_tune.waits IS
    'Where the clients'' time went over the last 30 naptimes, their own think time included';

CREATE FUNCTION senzing_tune.read_io()
RETURNS TABLE (period text, hit_pct numeric, reads_per_second numeric, ms_per_read numeric,
               wal_bytes_per_second numeric, full_page_image_pct numeric,
               checkpointer_write_pct numeric, bgwriter_write_pct numeric,
               backend_write_pct numeric, prefetched_per_second numeric)
LANGUAGE c ROWS 2 AS 'MODULE_PATHNAME', 'senzing_tune_io';
COMMENT ON FUNCTION senzing_tune.read_io IS 'Backs the view io';

CREATE VIEW senzing_tune.io AS SELECT * FROM senzing_tune.read_io();
COMMENT ON VIEW senzing_tune.io IS
    'The cluster''s reads, WAL and writes: over the last 30 naptimes, and since the last reset';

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

CREATE VIEW senzing_tune.history AS SELECT * FROM senzing_tune.read_history();
COMMENT ON VIEW senzing_tune.history IS
    'Ages, rates, sizes, vacuums and waits over the last eight days';

REVOKE ALL ON FUNCTION senzing_tune.read_waits, senzing_tune.read_io, senzing_tune.read_history
FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.read_waits, senzing_tune.read_io, senzing_tune.read_history
TO pg_monitor;
REVOKE ALL ON senzing_tune.waits, senzing_tune.io, senzing_tune.history FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.waits, senzing_tune.io, senzing_tune.history TO pg_monitor;

-- The Senzing tables, from the catalogs and statistics alone: no row is read and no table locked.

CREATE FUNCTION senzing_tune.read_table_health()
RETURNS TABLE (schema_name text, table_name text, relation text, class text, size_bytes bigint,
               heap_bytes bigint, fillfactor integer, index_cleanup text, live_rows bigint,
               dead_rows bigint, dead_pct numeric, inserts bigint, updates bigint, deletes bigint,
               hot_pct numeric, newpage_pct numeric, all_visible_pct numeric, xid_age integer,
               cache_miss_pct numeric, last_vacuum timestamptz, vacuum_pid integer,
               vacuum_phase text, vacuum_progress_pct numeric)
LANGUAGE c ROWS 20 AS 'MODULE_PATHNAME', 'senzing_tune_table_health';
COMMENT ON FUNCTION senzing_tune.read_table_health IS 'Backs the view table_health';

CREATE VIEW senzing_tune.table_health AS SELECT * FROM senzing_tune.read_table_health();
COMMENT ON VIEW senzing_tune.table_health IS
    'Size, dead rows, HOT updates and vacuums of the main Senzing tables, partitions summed';

CREATE FUNCTION senzing_tune.read_load_progress()
RETURNS TABLE (schema_name text, records_loaded bigint, size_bytes bigint, disk_free_bytes bigint,
               redo_queue_rows bigint, measured_over interval, records_per_second numeric,
               xids_per_record numeric, bytes_per_record numeric, redo_rows_per_second numeric,
               time_to_disk_full interval, bytes_per_second numeric, misses_per_record numeric,
               read_ms_per_record numeric)
LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME', 'senzing_tune_load_progress';
COMMENT ON FUNCTION senzing_tune.read_load_progress IS 'Backs the view load_progress';

CREATE VIEW senzing_tune.load_progress AS SELECT * FROM senzing_tune.read_load_progress();
COMMENT ON VIEW senzing_tune.load_progress IS
    'How far and how fast each Senzing schema is being loaded';

REVOKE ALL ON FUNCTION senzing_tune.read_table_health, senzing_tune.read_load_progress
    FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.read_table_health, senzing_tune.read_load_progress
    TO pg_monitor;
REVOKE ALL ON senzing_tune.table_health, senzing_tune.load_progress FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.table_health, senzing_tune.load_progress TO pg_monitor;

CREATE FUNCTION senzing_tune.read_top_statements()
RETURNS TABLE (queryid bigint, query text, calls bigint, total_time interval, time_pct numeric,
               ms_per_call numeric, rows_per_call numeric, misses_per_call numeric,
               wal_bytes_per_call numeric)
LANGUAGE c ROWS 50 AS 'MODULE_PATHNAME', 'senzing_tune_top_statements';
COMMENT ON FUNCTION senzing_tune.read_top_statements IS 'Backs the view top_statements';

CREATE VIEW senzing_tune.top_statements AS SELECT * FROM senzing_tune.read_top_statements();
COMMENT ON VIEW senzing_tune.top_statements IS
    'This database''s 50 costliest statements, from pg_stat_statements';

REVOKE ALL ON FUNCTION senzing_tune.read_top_statements FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.read_top_statements TO pg_monitor;
REVOKE ALL ON senzing_tune.top_statements FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.top_statements TO pg_monitor;

CREATE PROCEDURE senzing_tune.rebuild_id_indexes(
    schema_name text DEFAULT NULL,
    wait boolean DEFAULT true)
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_rebuild_id_indexes';
COMMENT ON PROCEDURE senzing_tune.rebuild_id_indexes IS
    'Packs the two indexes on lib_feat_id in a background job, while writers carry on';

CREATE FUNCTION senzing_tune.read_index_health()
RETURNS TABLE (schema_name text, table_name text, index_name text, size_bytes bigint,
               cache_miss_pct numeric, leaf_fill_pct numeric, rebuild_lasts boolean,
               rebuild_saves_bytes bigint)
LANGUAGE c ROWS 20 AS 'MODULE_PATHNAME', 'senzing_tune_index_health';
COMMENT ON FUNCTION senzing_tune.read_index_health IS 'Backs the view index_health';

CREATE VIEW senzing_tune.index_health AS SELECT * FROM senzing_tune.read_index_health();
COMMENT ON VIEW senzing_tune.index_health IS
    'Size, cache misses and estimated fill of the Senzing tables'' indexes';

GRANT EXECUTE ON PROCEDURE senzing_tune.rebuild_id_indexes TO PUBLIC;
REVOKE ALL ON FUNCTION senzing_tune.read_index_health FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.read_index_health TO pg_monitor;
REVOKE ALL ON senzing_tune.index_health FROM PUBLIC, pg_monitor;
GRANT SELECT ON senzing_tune.index_health TO pg_monitor;

-- The judgement that the monitoring views need.

CREATE FUNCTION senzing_tune.diagnose()
  RETURNS TABLE (severity text, check_name text, object text, finding text, action text)
  LANGUAGE c ROWS 10 AS 'MODULE_PATHNAME', 'senzing_tune_diagnose';
COMMENT ON FUNCTION senzing_tune.diagnose IS
  'What is wrong, worst first, each with its evidence and the statement or step that fixes it';

REVOKE ALL ON FUNCTION senzing_tune.diagnose FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.diagnose TO pg_monitor;

CREATE FUNCTION senzing_tune.clear_crashes() RETURNS integer
  LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_clear_crashes';
COMMENT ON FUNCTION senzing_tune.clear_crashes IS
  'Forgets the crashes under unsafe settings that diagnose() reports, and returns their number';
REVOKE ALL ON FUNCTION senzing_tune.clear_crashes FROM PUBLIC, pg_monitor;

CREATE FUNCTION senzing_tune.forecast(records bigint DEFAULT NULL)
RETURNS TABLE (records_loaded bigint, finish_at timestamptz, bytes_at_finish bigint,
               disk_lasts boolean, peak_xid_age bigint, verdict text, advice text)
LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME', 'senzing_tune_forecast';
COMMENT ON FUNCTION senzing_tune.forecast IS
    'One row: when the load will end, and whether the disk and the transaction IDs will last';

REVOKE ALL ON FUNCTION senzing_tune.forecast FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.forecast TO pg_monitor;

CREATE FUNCTION senzing_tune.report() RETURNS text
LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_report';
COMMENT ON FUNCTION senzing_tune.report IS
    'One self-contained HTML page: the verdict, the findings, plots of the history, and tables';

REVOKE ALL ON FUNCTION senzing_tune.report FROM PUBLIC;
GRANT EXECUTE ON FUNCTION senzing_tune.report TO pg_monitor;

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

-- Takes back what the installing role's ALTER DEFAULT PRIVILEGES gave to other roles. With TRIGGER
-- on saved_state, for one, a role could run its code in a superuser's revert, and with CREATE on
-- the schema it could overload a function. Each object sees to PUBLIC and pg_monitor itself.
DO $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT DISTINCT format('REVOKE ALL ON %s senzing_tune FROM %s CASCADE',
                               kind, grantee::regrole)
        FROM (SELECT 'SCHEMA', nspowner, nspacl FROM pg_namespace WHERE nspname = 'senzing_tune'
              UNION ALL
              SELECT 'ALL TABLES IN SCHEMA', relowner, relacl FROM pg_class
              WHERE relnamespace = 'senzing_tune'::regnamespace
              UNION ALL
              SELECT 'ALL ROUTINES IN SCHEMA', proowner, proacl FROM pg_proc
              WHERE pronamespace = 'senzing_tune'::regnamespace) AS objects (kind, owner, acl),
             aclexplode(acl)
        WHERE grantee NOT IN (0, owner, 'pg_monitor'::regrole)
    LOOP
        EXECUTE statement;
    END LOOP;
END
$$;
