# For justwatchcom/sql_exporter, which is Debian's prometheus-sql-exporter. Set the connection to the
# Senzing database, as a member of pg_monitor.
#
# Each query gives a row for each column of a view, and sql_exporter_prometheus.yaml makes the
# column's name the metric's. The exporter refuses a NULL, so that becomes NaN.
jobs:
  - name: senzing_tune
    interval: 15s
    connections:
      - "postgres://prometheus@/senzing?host=/run/postgresql&sslmode=disable"
    queries:
      - name: senzing_tune
        help: The view senzing_tune.metrics
        labels: [metric]
        values: [value]
        query: |
          SELECT key AS metric, coalesce(value, 'NaN') AS value
          FROM (SELECT *, extract(epoch FROM now()) AS read_at_seconds FROM senzing_tune.metrics) AS r,
               jsonb_each_text(to_jsonb(r))

      - name: senzing_tune_held_back
        help: What slows or stops the work of senzing_tune
        labels: [obstacle, metric]
        values: [value]
        allow_zero_rows: true
        query: |
          SELECT held_back_by AS obstacle, 'by' AS metric, 1 AS value
          FROM senzing_tune.read_holdup() WHERE held_back_by IS NOT NULL

      - name: senzing_tune_wait
        help: The view senzing_tune.waits
        labels: [wait_event_type, wait_event, metric]
        values: [value]
        allow_zero_rows: true
        query: |
          SELECT wait_event_type, wait_event, key AS metric, coalesce(value, 'NaN') AS value
          FROM (
            SELECT wait_event_type, wait_event, average_backends AS backends
            FROM senzing_tune.waits WHERE senzing_tune.is_started()
          ) AS r, jsonb_each_text(to_jsonb(r) - 'wait_event_type' - 'wait_event')

      - name: senzing_tune_io
        help: The view senzing_tune.io
        labels: [metric]
        values: [value]
        allow_zero_rows: true
        query: |
          SELECT key AS metric, coalesce(value, 'NaN') AS value
          FROM (
            SELECT hit_pct / 100 AS hit_ratio, reads_per_second, ms_per_read / 1000 AS read_seconds,
                   wal_bytes_per_second, full_page_image_pct / 100 AS full_page_image_ratio,
                   backend_write_pct / 100 AS backend_write_ratio, prefetched_per_second
            FROM senzing_tune.io WHERE period = 'recent'
          ) AS r, jsonb_each_text(to_jsonb(r))

      - name: senzing_tune_table
        help: The view senzing_tune.table_health
        labels: [schema_name, table_name, metric]
        values: [value]
        allow_zero_rows: true
        query: |
          SELECT schema_name, table_name, key AS metric, coalesce(value, 'NaN') AS value
          FROM (
            SELECT schema_name, table_name, size_bytes, live_rows, dead_rows, xid_age,
                   hot_pct / 100 AS hot_ratio, newpage_pct / 100 AS newpage_ratio,
                   all_visible_pct / 100 AS all_visible_ratio, cache_miss_pct / 100 AS cache_miss_ratio,
                   vacuum_progress_pct / 100 AS vacuum_progress_ratio
            FROM senzing_tune.table_health
          ) AS r, jsonb_each_text(to_jsonb(r) - 'schema_name' - 'table_name')

      - name: senzing_tune_load
        help: The view senzing_tune.load_progress
        labels: [schema_name, metric]
        values: [value]
        allow_zero_rows: true
        query: |
          SELECT schema_name, key AS metric, coalesce(value, 'NaN') AS value
          FROM (
            SELECT schema_name, records_loaded AS records, records_per_second, xids_per_record,
                   bytes_per_record, redo_queue_rows, disk_free_bytes,
                   misses_per_record, read_ms_per_record / 1000 AS read_seconds_per_record,
                   extract(epoch FROM time_to_disk_full) AS time_to_disk_full_seconds
            FROM senzing_tune.load_progress
          ) AS r, jsonb_each_text(to_jsonb(r) - 'schema_name')

      # The last row keeps the metric there while nothing is found.
      - name: senzing_tune_diagnose
        help: The function senzing_tune.diagnose()
        labels: [check_name, severity, metric]
        values: [value]
        query: |
          SELECT check_name, severity, 'findings' AS metric, count(*) AS value
          FROM senzing_tune.diagnose() GROUP BY 1, 2
          UNION ALL SELECT 'none', 'info', 'findings', 0

      - name: senzing_tune_forecast
        help: The function senzing_tune.forecast()
        labels: [metric]
        values: [value]
        query: |
          SELECT key AS metric, coalesce(value, 'NaN') AS value
          FROM (
            SELECT extract(epoch FROM finish_at - now()) AS time_to_finish_seconds, bytes_at_finish,
                   peak_xid_age
            FROM senzing_tune.forecast()
          ) AS r, jsonb_each_text(to_jsonb(r))
