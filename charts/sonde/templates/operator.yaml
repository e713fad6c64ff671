{{- $name := include "sonde.name" . }}
{{- $storage := .Values.storage }}
{{- $replicas := include "sonde.replicas" . | int }}
{{- $pod := deepCopy .Values.operator }}
{{- if and $storage.url (not ($pod.affinity).podAntiAffinity) }}
  {{- $_ := set $pod "affinity" (merge (include "sonde.spread" . | fromYaml) ($pod.affinity | default dict)) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "sonde.metadata" (list . "") | nindent 2 }}
data:
  settings.yaml: | {{- include "sonde.settings" . | nindent 4 }}
  {{- with .Values.network.caBundle }}
  ca.pem: {{ quote . }}
  {{- end }}
{{- if gt $replicas 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "sonde.metadata" (list . "") | nindent 2 }}
spec:
  maxUnavailable: 1
  # While Postgres is down no replica is ready, and that must not block a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "sonde.selector" (list . "operator") | nindent 6 }}
{{- end }}
{{- if not (or $storage.url $storage.volume.existingClaim) }}
---
{{ include "sonde.claim" (list . "-storage" $storage.volume) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "sonde.metadata" (list . "") | nindent 2 }}
spec:
  replicas: {{ $replicas }}
  {{- if $storage.url }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  {{- else }}
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels: {{- include "sonde.selector" (list . "operator") | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "sonde.selector" (list . "operator") | fromYaml) .Values.operator.podLabels | toYaml | nindent 8 }}
      {{- $checksum := include "sonde.settings" . | sha256sum }}
      {{- /* Kustomize can rename an image here, but not within the settings. */}}
      {{- $sandbox := include "sonde.image" (list . .Values.jobs.image) }}
      annotations: {{- merge (dict "checksum/settings" $checksum "sonde.dev/sandbox-image" $sandbox) .Values.operator.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      # The operator gives model calls and web requests 25 seconds to end.
      terminationGracePeriodSeconds: 30
      {{- include "sonde.pod" (list . $pod) | nindent 6 }}
      containers:
        - name: operator
          image: {{ include "sonde.image" (list . .Values.image) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [operator]
          env:
            - {name: SONDE_SETTINGS, value: /etc/sonde/settings.yaml}
            - {name: SONDE_LOG, value: {{ quote .Values.operator.log }}}
            - {name: SONDE_STORAGE_URL, value: {{ $storage.url | default "file:///var/lib/sonde" | quote }}}
            {{- range $key, $value := $storage.env }}
            - {name: {{ quote $key }}, value: {{ quote $value }}}
            {{- end }}
            - name: DATABASE_URL
              {{- if .Values.database.urlSecret.name }}
              valueFrom:
                secretKeyRef: {{ toJson .Values.database.urlSecret }}
              {{- else }}
              value: {{ .Values.database.url | default (printf "postgres://sonde@%s-postgres.%s.svc:5432/sonde" $name .Release.Namespace) | quote }}
              {{- end }}
            {{- with include "sonde.password" . }}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {{ . }}
            {{- end }}
            {{- range $provider, $settings := .Values.models.providers }}
            {{- with $settings.apiKeySecret }}
            - name: {{ include "sonde.apiKeyEnv" $provider }}
              valueFrom:
                secretKeyRef: {{ toJson . }}
            {{- end }}
            {{- end }}
            {{- with .Values.webhook.url }}
            - {name: SONDE_WEBHOOK_URL, value: {{ quote . }}}
            {{- end }}
            {{- range $variable, $secret := dict "URL" .Values.webhook.urlSecret "AUTHORIZATION" .Values.webhook.authorizationSecret }}
            {{- if $secret.name }}
            - name: SONDE_WEBHOOK_{{ $variable }}
              valueFrom:
                secretKeyRef: {{ toJson $secret }}
            {{- end }}
            {{- end }}
            {{- if .Values.network.caBundle }}
            - {name: SSL_CERT_FILE, value: /etc/sonde/ca.pem}
            # With only the file set, the public roots would no longer be trusted.
            - {name: SSL_CERT_DIR, value: /etc/ssl/certs}
            {{- end }}
            {{- range $key, $value := include "sonde.proxyEnv" . | fromYaml }}
            - {name: {{ $key }}, value: {{ quote $value }}}
            {{- end }}
            {{- with .Values.operator.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with $storage.existingSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: gateway, containerPort: 8081}
            - {name: metrics, containerPort: 8082}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            # After a restart, a lone replica is out of service until the next probe.
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 10
          resources: {{- toYaml .Values.operator.resources | nindent 12 }}
          securityContext: {{- include "sonde.containerSecurity" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: settings, mountPath: /etc/sonde, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- range .Values.operator.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
            {{- if .Values.tls.webSecret }}
            - {name: web-tls, mountPath: /etc/sonde-tls/web, readOnly: true}
            {{- end }}
            {{- if .Values.tls.gatewaySecret }}
            - {name: gateway-tls, mountPath: /etc/sonde-tls/gateway, readOnly: true}
            {{- end }}
            {{- if not $storage.url }}
            - {name: storage, mountPath: /var/lib/sonde}
            {{- end }}
            {{- if include "sonde.makesPassword" . }}
            - {name: password, mountPath: /var/run/postgres-password, readOnly: true}
            {{- end }}
      volumes:
        {{- range .Values.operator.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
        - name: settings
          configMap: {name: {{ $name }}}
        - name: tmp
          emptyDir: {}
        {{- with .Values.tls.webSecret }}
        - name: web-tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with .Values.tls.gatewaySecret }}
        - name: gateway-tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- if not $storage.url }}
        - name: storage
          persistentVolumeClaim: {claimName: {{ $storage.volume.existingClaim | default (printf "%s-storage" $name) | quote }}}
        {{- end }}
        {{- if include "sonde.makesPassword" . }}
        # Only holds the pod back until the Secret is made. The kubelet retries a mount after half a second,
        # but a missing variable after ten or more.
        - name: password
          secret: {secretName: {{ $name }}-postgres}
        {{- end }}
