# Engram with Prometheus, Grafana and a simulated traffic feed:
#
#   docker compose -f deploy/compose.yaml up --build
#
# The server makes its certificate and tokens at its first start, and the others read them from a
# shared volume. Every port is on loopback.
name: engram

x-after-engram: &after-engram
  restart: unless-stopped
  depends_on:
    engram: {condition: service_healthy}

x-locked-down: &locked-down
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-built-here: &built-here
  build:
    context: ..
    args:
      BASE_IMAGE: ${BASE_IMAGE:-debian:12-slim}
  read_only: true

services:
  engram:
    <<: [*built-here, *locked-down]
    restart: unless-stopped
    # Time to snapshot the models, so that the next start replays nothing.
    stop_grace_period: 30s
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:9464:9464"]
    volumes:
      - models:/var/lib/engram
      - credentials:/var/lib/engram/credentials

  feed:
    <<: [*built-here, *after-engram, *locked-down]
    init: true
    healthcheck: {disable: true}
    environment:
      ENGRAM_SERVER: engram:50051
    # A simulated day lasts ten minutes, and the models start with 25 of them behind.
    command:
      - sh
      - -c
      - >-
        engram simulate traffic --live --sensors 4 --interval 5s --day-length 10m --rows 3000 |
        engram stream traffic - --series-column sensor --format none
        --tls-ca /credentials/tls.crt --token-file /credentials/token
    volumes:
      - credentials:/credentials:ro

  prometheus:
    <<: [*after-engram, *locked-down]
    image: prom/prometheus:v2.53.4
    group_add: ["10001"]  # Engram's group, which may read the tokens.
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - credentials:/credentials:ro
      - prometheus:/prometheus

  grafana:
    <<: *locked-down
    image: grafana/grafana:11.6.1
    restart: unless-stopped
    depends_on: [prometheus]
    # Visitors can look, and there is no account to log in to.
    environment:
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/models.json
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro

volumes:
  credentials:
  models:
  prometheus:
