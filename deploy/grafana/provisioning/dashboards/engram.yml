apiVersion: 1
providers:
  - name: Engram
    type: file
    options:
      path: /etc/grafana/dashboards
