# Custom queries for prometheus-community's postgres_exporter: --extend.query-path=queries.yaml
# Connect it to the Senzing database as a member of pg_monitor. A NULL is exported as NaN.

senzing_tune:
  query: |
    SELECT * FROM senzing_tune.metrics
  metrics:
    - xid_age: {usage: GAUGE, description: "XID age of the oldest database"}
    - multixact_age: {usage: GAUGE, description: "Multixact age of the oldest database"}
    - wraparound_ratio: {usage: GAUGE, description: "The greater age as a share of 2^31"}
    - xids_per_second: {usage: GAUGE, description: "Recent burn rate"}
    - time_to_stop_seconds: {usage: GAUGE, description: "Until writes stop, if nothing is frozen"}
    - oldest_holder_age: {usage: GAUGE, description: "Age of the oldest holder of the horizon"}
    - standby: {usage: GAUGE, description: "1 on a standby"}
    - preloaded: {usage: GAUGE, description: "1 if the library was preloaded"}
    - guard_running: {usage: GAUGE, description: "1 if the guard is running"}
    - guard_observing: {usage: GAUGE, description: "1 if the guard is set only to observe"}
    - guard_silence_seconds: {usage: GAUGE, description: "Since the guard's last check"}
    - guard_naptime_seconds: {usage: GAUGE, description: "The time set between checks"}
    - relations_frozen_total: {usage: COUNTER, description: "Relations that the guard froze"}
    - autovacuum_workers_busy: {usage: GAUGE, description: "Autovacuum workers at work"}
    - autovacuum_workers_max: {usage: GAUGE, description: "autovacuum_max_workers"}
    - autovacuum_starved_seconds: {usage: GAUGE, description: "For how long autovacuum is starved"}
    - multixact_members_ratio: {usage: GAUGE, description: "Share of the multixact member space in use"}
    - vacuums_assisted: {usage: GAUGE, description: "Vacuums that the guard is speeding up"}
    - vacuums_late: {usage: GAUGE, description: "Vacuums that are expected to pass the target age"}
    - read_ahead_helpers: {usage: GAUGE, description: "Workers that are reading ahead of a vacuum"}
    - throttles_lifted_total: {usage: COUNTER, description: "Times that an autovacuum was unthrottled"}
    - read_aheads_total: {usage: COUNTER, description: "Times that reading ahead began"}
    - index_skips_total: {usage: COUNTER, description: "Times that an autovacuum was let skip its indexes"}
    - held_back: {usage: GAUGE, description: "1 while something slows or stops our work"}

senzing_tune_held_back:
  query: |
    SELECT held_back_by AS obstacle, 1 AS by FROM senzing_tune.read_holdup() WHERE held_back_by IS NOT NULL
  metrics:
    - obstacle: {usage: LABEL, description: "What slows or stops our work"}
    - by: {usage: GAUGE, description: "1 while it does"}

senzing_tune_wait:
  query: |
    SELECT wait_event_type, wait_event, average_backends AS backends
    FROM senzing_tune.waits WHERE senzing_tune.is_started()
  metrics:
    - wait_event_type: {usage: LABEL, description: "Type of the wait"}
    - wait_event: {usage: LABEL, description: "The wait"}
    - backends: {usage: GAUGE, description: "Average client backends in this wait"}

senzing_tune_io:
  query: |
    SELECT hit_pct / 100 AS hit_ratio, reads_per_second, ms_per_read / 1000 AS read_seconds,
           wal_bytes_per_second, full_page_image_pct / 100 AS full_page_image_ratio,
           backend_write_pct / 100 AS backend_write_ratio, prefetched_per_second
    FROM senzing_tune.io WHERE period = 'recent'
  metrics:
    - hit_ratio: {usage: GAUGE, description: "Share of blocks found in shared buffers"}
    - reads_per_second: {usage: GAUGE, description: "Blocks read"}
    - prefetched_per_second: {usage: GAUGE, description: "Blocks asked for ahead of need"}
    - read_seconds: {usage: GAUGE, description: "Average time of a read"}
    - wal_bytes_per_second: {usage: GAUGE, description: "WAL written"}
    - full_page_image_ratio: {usage: GAUGE, description: "Full-page images' share of the WAL"}
    - backend_write_ratio: {usage: GAUGE, description: "Backends' share of buffer writes"}

senzing_tune_table:
  query: |
    SELECT schema_name, table_name, size_bytes, live_rows, dead_rows, xid_age,
           hot_pct / 100 AS hot_ratio, newpage_pct / 100 AS newpage_ratio,
           all_visible_pct / 100 AS all_visible_ratio, cache_miss_pct / 100 AS cache_miss_ratio,
           vacuum_progress_pct / 100 AS vacuum_progress_ratio
    FROM senzing_tune.table_health
  metrics:
    - schema_name: {usage: LABEL, description: "Senzing schema"}
    - table_name: {usage: LABEL, description: "Table"}
    - size_bytes: {usage: GAUGE, description: "Size with indexes and TOAST"}
    - live_rows: {usage: GAUGE, description: "Estimated live rows"}
    - dead_rows: {usage: GAUGE, description: "Estimated dead rows"}
    - xid_age: {usage: GAUGE, description: "XID age"}
    - hot_ratio: {usage: GAUGE, description: "Share of updates that were HOT"}
    - newpage_ratio: {usage: GAUGE, description: "Share of updates that went to a new page"}
    - all_visible_ratio: {usage: GAUGE, description: "Share of pages that are all-visible"}
    - cache_miss_ratio: {usage: GAUGE, description: "Share of the Senzing tables' block reads"}
    - vacuum_progress_ratio: {usage: GAUGE, description: "Progress of the running vacuum"}

senzing_tune_load:
  query: |
    SELECT schema_name, records_loaded AS records, records_per_second, xids_per_record,
           bytes_per_record, redo_queue_rows, disk_free_bytes,
           misses_per_record, read_ms_per_record / 1000 AS read_seconds_per_record,
           extract(epoch FROM time_to_disk_full) AS time_to_disk_full_seconds
    FROM senzing_tune.load_progress
  metrics:
    - schema_name: {usage: LABEL, description: "Senzing schema"}
    - records: {usage: GAUGE, description: "Estimated records loaded"}
    - records_per_second: {usage: GAUGE, description: "Recent load rate"}
    - xids_per_record: {usage: GAUGE, description: "XIDs used for a record"}
    - misses_per_record: {usage: GAUGE, description: "Cache misses for a record"}
    - read_seconds_per_record: {usage: GAUGE, description: "Time spent on reads for a record"}
    - bytes_per_record: {usage: GAUGE, description: "Growth for a record"}
    - redo_queue_rows: {usage: GAUGE, description: "Estimated rows in the redo queue"}
    - disk_free_bytes: {usage: GAUGE, description: "Free disk space"}
    - time_to_disk_full_seconds: {usage: GAUGE, description: "Until the disk is full"}

# The last row keeps the metric there while nothing is found.
senzing_tune_diagnose:
  query: |
    SELECT check_name, severity, count(*) AS findings FROM senzing_tune.diagnose() GROUP BY 1, 2
    UNION ALL SELECT 'none', 'info', 0
  metrics:
    - check_name: {usage: LABEL, description: "The check"}
    - severity: {usage: LABEL, description: "info, warning or critical"}
    - findings: {usage: GAUGE, description: "Findings of diagnose()"}

senzing_tune_forecast:
  query: |
    SELECT extract(epoch FROM finish_at - now()) AS time_to_finish_seconds, bytes_at_finish, peak_xid_age
    FROM senzing_tune.forecast()
  metrics:
    - time_to_finish_seconds: {usage: GAUGE, description: "Until the load has all its records"}
    - bytes_at_finish: {usage: GAUGE, description: "Size of the Senzing tables by then"}
    - peak_xid_age: {usage: GAUGE, description: "The greatest age until then"}
