apiVersion: v1
kind: Service
metadata:
  name: {{ include "engram.name" . }}
  labels: {{- include "engram.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "engram.selector" . | nindent 4 }}
  ports:
    # The server ends TLS itself, so a mesh must not take this port for plain gRPC.
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: tls}
    - {name: https, port: 9464, targetPort: https, appProtocol: https}
