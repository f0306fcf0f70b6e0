image:
  # Required: where you pushed the image built from the Dockerfile.
  repository: ""
  tag: ""  # By default the chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

# Without PostgreSQL there is one node, and its models are on this volume.
volume:
  size: 20Gi
  storageClass: ""

# Name a Secret that holds a PostgreSQL URL, and several nodes serve one set of models.
postgres:
  existingSecret: ""
  key: url
  nodes: 3

# By default the chart makes a certificate and two tokens, and keeps them across upgrades. Tools
# that render it away from the cluster would make new ones each time, so give those your own.
tls:
  existingSecret: ""  # With tls.crt, tls.key and ca.crt, valid for SERVICE.NAMESPACE.svc.
tokens:
  existingSecret: ""  # With token and read-token.

service:
  type: ClusterIP
  annotations: {}

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Models take up to half of the memory limit, and the rest go to storage.
resources:
  requests: {cpu: "1", memory: 2Gi}
  limits: {memory: 2Gi}

extraArgs: []  # Such as --max-models=500000.
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
