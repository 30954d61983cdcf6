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
