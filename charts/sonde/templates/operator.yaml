{{- $name := include "sonde.name" . }}
{{- $storage := .Values.storage }}
{{- if gt (int .Values.operator.replicas) 1 }}
{{- fail "operator.replicas cannot be more than 1: there is no leader election, and the default volume has one writer" }}
{{- end }}
{{- if and .Values.database.url .Values.database.urlSecret.name }}
{{- fail "set database.url or database.urlSecret.name, not both" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "sonde.metadata" (list . "") | nindent 2 }}
data:
  settings.yaml: | {{- include "sonde.settings" . | nindent 4 }}
{{- if not (or $storage.url $storage.volume.existingClaim) }}
---
{{ include "sonde.claim" (list . "-storage" $storage.volume) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "sonde.metadata" (list . "") | nindent 2 }}
spec:
  replicas: {{ .Values.operator.replicas }}
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "sonde.selector" (list . "operator") | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "sonde.selector" (list . "operator") | fromYaml) .Values.operator.podLabels | toYaml | nindent 8 }}
      annotations: {{- merge (dict "checksum/settings" (include "sonde.settings" . | sha256sum)) .Values.operator.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "sonde.pod" (list . .Values.operator) | nindent 6 }}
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
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 5
          resources: {{- toYaml .Values.operator.resources | nindent 12 }}
          securityContext: {{- include "sonde.containerSecurity" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: settings, mountPath: /etc/sonde, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if not $storage.url }}
            - {name: storage, mountPath: /var/lib/sonde}
            {{- end }}
            {{- if include "sonde.makesPassword" . }}
            - {name: password, mountPath: /var/run/postgres-password, readOnly: true}
            {{- end }}
      volumes:
        - name: settings
          configMap: {name: {{ $name }}}
        - name: tmp
          emptyDir: {}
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
