{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "engram.name" . }}
  labels:
    {{- include "engram.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  # Names the job "engram", as the rules expect.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "engram.selector" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ include "engram.tokenSecret" . }}, key: read-token}
      tlsConfig:
        serverName: {{ include "engram.host" . }}
        ca:
          secret: {name: {{ include "engram.tlsSecret" . }}, key: ca.crt}
{{- end }}
