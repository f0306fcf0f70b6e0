{{- if .Values.postgres.existingSecret }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "engram.name" . }}
  labels: {{- include "engram.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.postgres.nodes }}
  # A new node takes its share of the shards before the next old one leaves.
  minReadySeconds: 10
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "engram.selector" . | nindent 6 }}
  template: {{- include "engram.pod" . | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "engram.name" . }}
  labels: {{- include "engram.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "engram.selector" . | nindent 6 }}
{{- end }}
