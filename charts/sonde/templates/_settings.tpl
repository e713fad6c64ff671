{{/* The variable that holds a provider's key. The hash keeps a-b and a.b apart. */}}
{{- define "sonde.apiKeyEnv" -}}
SONDE_API_KEY_{{ regexReplaceAll "[^A-Z0-9]" (upper .) "_" }}_{{ sha256sum . | trunc 6 | upper }}
{{- end }}

{{/* The operator's settings file. */}}
{{- define "sonde.settings" -}}
{{- $jobs := dict }}
{{- range $key, $value := .Values.jobs }}
  {{- /* Zero, false and an empty sourceEgress all say something. */}}
  {{- if or $value (has $key (list "keepSeconds" "metadataIdentity" "sourceEgress")) }}
    {{- $_ := set $jobs $key (hasPrefix "cpu" $key | ternary (toString $value) $value) }}
  {{- end }}
{{- end }}
{{- $_ := set $jobs "image" (include "sonde.image" (list . .Values.jobs.image)) }}
{{- $_ := set $jobs "imagePullPolicy" .Values.jobs.image.pullPolicy }}

{{- $providers := dict }}
{{- range $name, $provider := .Values.models.providers }}
  {{- $entry := omit $provider "apiKeySecret" }}
  {{- if $provider.apiKeySecret }}
    {{- $_ := set $entry "apiKeyEnv" (include "sonde.apiKeyEnv" $name) }}
  {{- end }}
  {{- $_ := set $providers $name $entry }}
{{- end }}
{{- $models := dict "providers" $providers "budget" (dict "dataset" (int64 .Values.models.budget.dataset) "namespace" (int64 .Values.models.budget.namespace)) }}
{{- with .Values.models.default }}
  {{- if not (hasKey $providers .) }}
    {{- fail (printf "models.default is %q, which is not in models.providers" .) }}
  {{- end }}
  {{- $_ := set $models "default" . }}
{{- end -}}

namespace: {{ .Release.Namespace | quote }}
service: {{ include "sonde.name" . }}
gateway:
  host: {{ include "sonde.name" . }}-gateway.{{ .Release.Namespace }}.svc
  port: 8081
  podLabels: {{- include "sonde.selector" (list . "operator") | nindent 4 }}
jobs: {{- toYaml $jobs | nindent 2 }}
{{- if $providers }}
models: {{- toYaml $models | nindent 2 }}
{{- end }}
{{- end }}
