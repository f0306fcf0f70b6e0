{{/* The pod, for one node and for a cluster alike. */}}
{{- define "engram.pod" -}}
{{- $cluster := .Values.postgres.existingSecret -}}
metadata:
  labels: {{- include "engram.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.podAnnotations | nindent 4 }}
spec:
  automountServiceAccountToken: false
  # The variables for a Service named engram-something would look like options.
  enableServiceLinks: false
  # Time to hand shards over and snapshot the models.
  terminationGracePeriodSeconds: 45
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  imagePullSecrets: {{- toYaml .Values.image.pullSecrets | nindent 4 }}
  nodeSelector: {{- toYaml .Values.nodeSelector | nindent 4 }}
  tolerations: {{- toYaml .Values.tolerations | nindent 4 }}
  affinity: {{- toYaml .Values.affinity | nindent 4 }}
  {{- if $cluster }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- include "engram.selector" . | nindent 10 }}
  {{- end }}
  containers:
    - name: engramd
      {{- $repository := required "Set image.repository to where you pushed the image." .Values.image.repository }}
      image: "{{ $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      command: [engramd]
      args:
        - --grpc-address=0.0.0.0:50051
        - --http-address=0.0.0.0:9464
        - --tls-cert=/etc/engram/tls/tls.crt
        - --tls-key=/etc/engram/tls/tls.key
        - --token-file=/etc/engram/tokens/token
        - --read-token-file=/etc/engram/tokens/read-token
        {{- if $cluster }}
        - --advertise-address=$(POD_IP):50051
        - --peer-ca=/etc/engram/tls/ca.crt
        - --peer-name={{ include "engram.host" . }}
        {{- else }}
        - --data-dir=/var/lib/engram/data
        {{- end }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
      {{- if $cluster }}
      env:
        - name: POD_IP
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - name: ENGRAM_POSTGRES
          valueFrom:
            secretKeyRef: {name: {{ quote $cluster }}, key: {{ quote .Values.postgres.key }}}
      {{- end }}
      ports:
        - {name: grpc, containerPort: 50051}
        - {name: https, containerPort: 9464}
      startupProbe:
        httpGet: {path: /healthz, port: https, scheme: HTTPS}
        periodSeconds: 2
        failureThreshold: 150
      livenessProbe:
        httpGet: {path: /healthz, port: https, scheme: HTTPS}
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: {path: /readyz, port: https, scheme: HTTPS}
        periodSeconds: 2
        timeoutSeconds: 2
      resources: {{- toYaml .Values.resources | nindent 8 }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: tls, mountPath: /etc/engram/tls, readOnly: true}
        - {name: tokens, mountPath: /etc/engram/tokens, readOnly: true}
        {{- if not $cluster }}
        - {name: models, mountPath: /var/lib/engram}
        {{- end }}
  volumes:
    - name: tls
      secret: {secretName: {{ include "engram.tlsSecret" . }}, defaultMode: 288}  # 0440
    - name: tokens
      secret: {secretName: {{ include "engram.tokenSecret" . }}, defaultMode: 288}
{{- end -}}
