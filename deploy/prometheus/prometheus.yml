# For deploy/compose.yaml.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [rules.yml]

scrape_configs:
  - job_name: engram
    static_configs:
      - targets: ["engram:9464"]
    scheme: https
    tls_config: {ca_file: /credentials/tls.crt}
    authorization: {credentials_file: /credentials/read-token}
  - job_name: prometheus
    static_configs:
      - targets: ["localhost:9090"]

# As an example, Engram models a gauge and a counter of Prometheus's own.
remote_write:
  - url: https://engram:9464/api/v1/write
    tls_config: {ca_file: /credentials/tls.crt}
    authorization: {credentials_file: /credentials/token}
    write_relabel_configs:
      - source_labels: [__name__]
        regex: process_resident_memory_bytes|process_cpu_seconds_total
        action: keep
