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
