# Alert rules over the metrics of queries.yaml. List this file under rule_files in prometheus.yml.
groups:
  - name: senzing_tune
    rules:
      - alert: SenzingTuneWraparoundAlert
        expr: senzing_tune_wraparound_ratio > 0.7
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is {{ $value | humanizePercentage }} of the way to wraparound"
          description: "senzing_tune.diagnose() names the cause."

      - alert: SenzingTuneWraparoundPanic
        expr: senzing_tune_wraparound_ratio > 0.9
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is {{ $value | humanizePercentage }} of the way to wraparound"
          description: "Pause the load, then follow senzing_tune.diagnose()."

      # Large multixacts can use up their member space while every age is young.
      - alert: SenzingTuneMemberSpaceAlert
        expr: senzing_tune_multixact_members_ratio > 0.7
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has used {{ $value | humanizePercentage }} of its multixact member space"
          description: "senzing_tune.diagnose() names the holder."

      - alert: SenzingTuneMemberSpacePanic
        expr: senzing_tune_multixact_members_ratio > 0.9
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has used {{ $value | humanizePercentage }} of its multixact member space"
          description: "Shared row locks fail at 100%. Pause the load, then follow senzing_tune.diagnose()."

      # The burn rate covers about a minute, so a short burst must not page anyone.
      - alert: SenzingTuneLittleTimeLeft
        expr: senzing_tune_time_to_stop_seconds < 6 * 3600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} stops accepting writes in {{ $value | humanizeDuration }}"
          description: "That is if nothing is frozen. Slow the load, then follow senzing_tune.diagnose()."

      # On a standby the guard only waits for promotion. A NaN fails every comparison, so the second
      # term also covers a guard that has never checked.
      - alert: SenzingTuneGuardSilent
        expr: >-
          (senzing_tune_guard_running == 0 unless senzing_tune_standby == 1)
          or (senzing_tune_guard_running
              unless senzing_tune_guard_silence_seconds < 60 + 3 * senzing_tune_guard_naptime_seconds)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The freeze guard on {{ $labels.instance }} is off, stuck or not started"
          description: "Check senzing_tune.guard, shared_preload_libraries and the server log."

      - alert: SenzingTuneHorizonHeld
        expr: senzing_tune_oldest_holder_age > 50e6
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The horizon on {{ $labels.instance }} is held {{ $value | humanize }} XIDs back"
          description: "senzing_tune.xmin_holders names the holder and how to release it."

      - alert: SenzingTuneCriticalFinding
        expr: senzing_tune_diagnose_findings{severity="critical"} > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has a critical finding: {{ $labels.check_name }}"
          description: "The load has stopped or soon will. senzing_tune.diagnose() gives the action."

      # The checks that are left out have rules of their own above.
      - alert: SenzingTuneWarningFinding
        expr: senzing_tune_diagnose_findings{severity="warning", check_name!~"wraparound|member_space|guard|horizon_held"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a warning: {{ $labels.check_name }}"
          description: "senzing_tune.diagnose() gives the action. senzing_tune.ignored_checks silences it."

      # postgres_exporter drops the metrics of a query that fails.
      - alert: SenzingTuneDiagnosisMissing
        expr: senzing_tune_xid_age unless on (instance) senzing_tune_diagnose_findings
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} gives no diagnosis, so its findings are unknown"
          description: "The exporter's log has the error."

      # Without its metrics no other rule can fire. The first term finds one server of several.
      - alert: SenzingTuneMetricsMissing
        expr: >-
          (count_over_time(senzing_tune_xid_age[1d]) unless senzing_tune_xid_age)
          or absent_over_time(senzing_tune_xid_age[1d])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "senzing_tune's metrics are missing"
          description: "Check the server, the exporter's log, and that its database has the extension."
