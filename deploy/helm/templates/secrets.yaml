{{- $name := include "engram.name" . }}
{{- if not .Values.tls.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "engram.tlsSecret" . }}
  labels: {{- include "engram.labels" . | nindent 4 }}
type: kubernetes.io/tls
data:
  {{- with (lookup "v1" "Secret" .Release.Namespace (include "engram.tlsSecret" .)).data }}
  {{- toYaml . | nindent 2 }}
  {{- else }}
  {{- $host := include "engram.host" . }}
  {{- $hosts := list $name (trimSuffix ".svc" $host) $host (printf "%s.cluster.local" $host) "localhost" }}
  {{- $ca := genCA "Engram authority" 3650 }}
  {{- $cert := genSignedCert $name (list "127.0.0.1") $hosts 3650 $ca }}
  ca.crt: {{ $ca.Cert | b64enc }}
  tls.crt: {{ $cert.Cert | b64enc }}
  tls.key: {{ $cert.Key | b64enc }}
  {{- end }}
{{- end }}
{{- if not .Values.tokens.existingSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "engram.tokenSecret" . }}
  labels: {{- include "engram.labels" . | nindent 4 }}
data:
  {{- with (lookup "v1" "Secret" .Release.Namespace (include "engram.tokenSecret" .)).data }}
  {{- toYaml . | nindent 2 }}
  {{- else }}
  read-token: {{ randAlphaNum 48 | b64enc }}
  token: {{ randAlphaNum 48 | b64enc }}
  {{- end }}
{{- end }}
