# Alerting rules for a Prometheus that scrapes Engram under the job name "engram".
# Keep the prefix "Engram": by it, remote write knows not to model these alerts in turn.
groups:
  - name: engram-models
    rules:
      # A time rather than increase(), which would miss the first alert of a model that has only
      # just joined the exported ones.
      - alert: EngramAnomaly
        expr: time() - engram_model_last_alert_timestamp_seconds < 300
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.model }} is behaving unusually."
          description: Engram's page shows the value that was expected, and the reason.

      # Series from remote write have the label `metric`, and end whenever a target goes away.
      - alert: EngramSensorSilent
        expr: >-
          time() - engram_model_last_received_timestamp_seconds{metric=""}
          > clamp_min(5 * engram_model_interval_seconds, 300)
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.model }} has had no point for {{ $value | humanizeDuration }}."
          description: Check its feed, or delete the model if the feed has ended.

      - alert: EngramWorseThanNaive
        expr: >-
          max without (horizon) (engram_model_relative_error) > 1.1
          and engram_model_points_total > 2000
        for: 1h
        labels:
          severity: info
        annotations:
          summary: >-
            {{ $labels.model }} has {{ $value | printf "%.2f" }} times the error of a naive forecast.
          description: Check the model's time zone and interval. The series may have no pattern.

  - name: engram-service
    rules:
      - alert: EngramDown
        expr: up{job="engram"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Prometheus cannot scrape {{ $labels.instance }}.

      - alert: EngramSlowRequests
        expr: >-
          histogram_quantile(0.99, sum by (instance, method, le) (
            rate(engram_request_duration_seconds_bucket{method!~"ExportModel|ImportModel"}[5m])
          )) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: One in a hundred {{ $labels.method }} requests takes over a second.
          description: The service dashboard shows whether commits are slow or models are evicted.

      - alert: EngramStorageFailing
        expr: increase(engram_storage_errors_total[10m]) > 0 or engram_healthy == 0
        for: 30s  # Longer than a clean shutdown, during which a server is not healthy.
        labels:
          severity: critical
        annotations:
          summary: Storage is failing on {{ $labels.instance }}.
          description: The server's log gives the cause. Check for a full disk first.

      - alert: EngramModelDamaged
        expr: engram_damaged_models > 0
        labels:
          severity: critical
        annotations:
          summary: "Damaged models on {{ $labels.instance }}: {{ $value }}."
          description: Import an export of each over it, or delete it to learn afresh.
