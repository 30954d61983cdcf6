# When a query fails or the server stops answering, sql_exporter goes on serving the last values
# that it read, so no rule of alerts.yaml would fire.
groups:
  - name: senzing_tune_sql_exporter
    rules:
      # The queries run in turn, so one that hangs stops the first too.
      - alert: SenzingTuneMetricsStale
        expr: time() - senzing_tune_read_at_seconds > 300
        labels: {severity: warning}
        annotations:
          summary: "senzing_tune's metrics from {{ $labels.instance }} are {{ $value | humanizeDuration }} old"
          description: "Check the server, and the exporter's log."

      - alert: SenzingTuneMetricsStale
        expr: sql_exporter_last_scrape_failed{query=~"senzing_tune.*"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The query {{ $labels.query }} fails on {{ $labels.instance }}, so its metrics are old"
          description: "The exporter's log has the error."
