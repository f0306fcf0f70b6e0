{{- if not .Values.postgres.existingSecret }}
# The volume outlives the release.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "engram.name" . }}
  labels: {{- include "engram.labels" . | nindent 4 }}
spec:
  replicas: 1
  serviceName: {{ include "engram.name" . }}
  selector:
    matchLabels: {{- include "engram.selector" . | nindent 6 }}
  template: {{- include "engram.pod" . | nindent 4 }}
  volumeClaimTemplates:
    - metadata: {name: models}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.volume.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.volume.size }}}
{{- end }}
