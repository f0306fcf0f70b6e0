# promtool test rules deploy/prometheus/rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: an anomaly fires for five minutes, even for a series that has just appeared
    interval: 1m
    input_series:
      - series: engram_model_last_alert_timestamp_seconds{model="taxi", city="nyc"}
        values: _x10 590x20
    alert_rule_test:
      - {eval_time: 9m, alertname: EngramAnomaly}
      - eval_time: 10m
        alertname: EngramAnomaly
        exp_alerts:
          - exp_labels: {model: taxi, city: nyc, severity: warning}
            exp_annotations:
              summary: taxi is behaving unusually.
              description: Engram's page shows the value that was expected, and the reason.
      - {eval_time: 15m, alertname: EngramAnomaly}

  - name: silence is judged by each model's interval, and not for Prometheus series
    interval: 1m
    input_series:
      - {series: 'engram_model_last_received_timestamp_seconds{model="fast"}', values: 0x20}
      - {series: 'engram_model_interval_seconds{model="fast"}', values: 1x20}
      - {series: 'engram_model_last_received_timestamp_seconds{model="hourly"}', values: 0x20}
      - {series: 'engram_model_interval_seconds{model="hourly"}', values: 3600x20}
      - {series: 'engram_model_last_received_timestamp_seconds{model="live"}', values: 0+60x20}
      - {series: 'engram_model_interval_seconds{model="live"}', values: 60x20}
      - series: engram_model_last_received_timestamp_seconds{model="up-1", metric="up"}
        values: 0x20
      - {series: 'engram_model_interval_seconds{model="up-1", metric="up"}', values: 15x20}
    alert_rule_test:
      - {eval_time: 5m, alertname: EngramSensorSilent}
      - eval_time: 10m
        alertname: EngramSensorSilent
        exp_alerts:
          - exp_labels: {model: fast, severity: warning}
            exp_annotations:
              summary: fast has had no point for 10m 0s.
              description: Check its feed, or delete the model if the feed has ended.

  - name: only a grown model that stays worse than naive is reported
    interval: 1m
    input_series:
      - {series: 'engram_model_relative_error{model="poor", horizon="1"}', values: 0.9x70}
      - {series: 'engram_model_relative_error{model="poor", horizon="5"}', values: 1.3x70}
      - {series: 'engram_model_points_total{model="poor"}', values: 5000x70}
      - {series: 'engram_model_relative_error{model="young", horizon="1"}', values: 1.3x70}
      - {series: 'engram_model_points_total{model="young"}', values: 100x70}
      - {series: 'engram_model_relative_error{model="good", horizon="1"}', values: 0.6x70}
      - {series: 'engram_model_points_total{model="good"}', values: 5000x70}
    alert_rule_test:
      - {eval_time: 30m, alertname: EngramWorseThanNaive}
      - eval_time: 65m
        alertname: EngramWorseThanNaive
        exp_alerts:
          - exp_labels: {model: poor, severity: info}
            exp_annotations:
              summary: poor has 1.30 times the error of a naive forecast.
              description: Check the model's time zone and interval. The series may have no pattern.

  - name: slow requests are reported by method, imports aside
    interval: 1m
    input_series:
      - {series: 'engram_request_duration_seconds_bucket{method="Observe", le="1"}', values: 0+90x20}
      - series: engram_request_duration_seconds_bucket{method="Observe", le="10"}
        values: 0+100x20
      - series: engram_request_duration_seconds_bucket{method="Observe", le="+Inf"}
        values: 0+100x20
      - {series: 'engram_request_duration_seconds_bucket{method="Forecast", le="1"}', values: 0+9x20}
      - series: engram_request_duration_seconds_bucket{method="Forecast", le="+Inf"}
        values: 0+9x20
      - series: engram_request_duration_seconds_bucket{method="ImportModel", le="10"}
        values: 0+1x20
      - series: engram_request_duration_seconds_bucket{method="ImportModel", le="+Inf"}
        values: 0+1x20
    alert_rule_test:
      - {eval_time: 5m, alertname: EngramSlowRequests}
      - eval_time: 15m
        alertname: EngramSlowRequests
        exp_alerts:
          - exp_labels: {method: Observe, severity: warning}
            exp_annotations:
              summary: One in a hundred Observe requests takes over a second.
              description: The service dashboard shows whether commits are slow or models are evicted.

  - name: storage errors, lasting ill health, damage and absence are critical
    interval: 1m
    input_series:
      - {series: 'engram_storage_errors_total{instance="a"}', values: 0x4 1x20}
      - {series: 'engram_healthy{instance="a"}', values: 1x25}
      - {series: 'engram_healthy{instance="b"}', values: 1x19 0x5}
      - {series: 'engram_damaged_models{instance="a"}', values: 0x9 2x5}
      - {series: 'up{job="engram", instance="c"}', values: 1x4 0x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: EngramStorageFailing}
      - eval_time: 7m
        alertname: EngramStorageFailing
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: Storage is failing on a.
              description: The server's log gives the cause. Check for a full disk first.
      - eval_time: 22m
        alertname: EngramStorageFailing
        exp_alerts:
          - exp_labels: {instance: b, severity: critical}
            exp_annotations:
              summary: Storage is failing on b.
              description: The server's log gives the cause. Check for a full disk first.
      - {eval_time: 9m, alertname: EngramModelDamaged}
      - eval_time: 10m
        alertname: EngramModelDamaged
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: "Damaged models on a: 2."
              description: Import an export of each over it, or delete it to learn afresh.
      - {eval_time: 6m, alertname: EngramDown}
      - eval_time: 8m
        alertname: EngramDown
        exp_alerts:
          - exp_labels: {job: engram, instance: c, severity: critical}
            exp_annotations:
              summary: Prometheus cannot scrape c.
