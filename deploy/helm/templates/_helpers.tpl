{{/* Leaves room for the suffixes that the chart and a StatefulSet add. */}}
{{- define "engram.name" -}}
{{- $name := ternary .Release.Name (printf "%s-engram" .Release.Name) (contains "engram" .Release.Name) -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{/* The name in the certificate. */}}
{{- define "engram.host" -}}
{{ include "engram.name" . }}.{{ .Release.Namespace }}.svc
{{- end -}}

{{- define "engram.tlsSecret" -}}
{{ .Values.tls.existingSecret | default (printf "%s-tls" (include "engram.name" .)) }}
{{- end -}}

{{- define "engram.tokenSecret" -}}
{{ .Values.tokens.existingSecret | default (printf "%s-tokens" (include "engram.name" .)) }}
{{- end -}}

{{- define "engram.selector" -}}
app.kubernetes.io/name: engram
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "engram.labels" -}}
{{ include "engram.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
