{{/* The variable that holds a provider's key. The hash keeps a-b and a.b apart. */}}
{{- define "sonde.apiKeyEnv" -}}
SONDE_API_KEY_{{ regexReplaceAll "[^A-Z0-9]" (upper .) "_" }}_{{ sha256sum . | trunc 6 | upper }}
{{- end }}

{{/* The proxy variables of the operator and of source Jobs, if there is a proxy. */}}
{{- define "sonde.proxyEnv" -}}
{{- $proxy := .Values.network.proxy }}
{{- if $proxy.url }}
{{- $own := kindIs "string" $proxy.noProxy | ternary (list $proxy.noProxy) ($proxy.noProxy | default list) }}
{{- $direct := concat (list "localhost" "127.0.0.1" "::1" ".svc" ".cluster.local") $own | compact | uniq | join "," }}
{{- dict "HTTPS_PROXY" $proxy.url "HTTP_PROXY" $proxy.url "NO_PROXY" $direct | toYaml }}
{{- end }}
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
{{- $_ := set $jobs "imagePullPolicy" .Values.jobs.image.pullPolicy }}
{{- with .Values.network.caBundle }}
  {{- $_ := set $jobs "caBundle" . }}
{{- end }}
{{- with include "sonde.proxyEnv" . }}
  {{- $_ := set $jobs "sourceEnv" (fromYaml .) }}
{{- end }}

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
{{- if .Values.storage.url }}
lease: {{ include "sonde.name" . }}
{{- end }}
{{- with .Values.namespaces }}
namespaces: {{ toJson . }}
{{- end }}
answersInStatus: {{ .Values.privacy.answersInStatus }}
{{- with .Values.privacy.retention }}
retention: {{ . }}
{{- end }}
gateway:
  host: {{ include "sonde.name" . }}-gateway.{{ .Release.Namespace }}.svc
  port: 8081
  podLabels: {{- include "sonde.selector" (list . "operator") | nindent 4 }}
  {{- if .Values.tls.gatewaySecret }}
  tls: /etc/sonde-tls/gateway
  {{- end }}
web:
  {{- toYaml .Values.web | nindent 2 }}
  {{- if .Values.tls.webSecret }}
  tls: /etc/sonde-tls/web
  {{- end }}
jobs:
  {{- /* deploy/sandbox-image finds it by these, the first single quotes. */}}
  image: {{ include "sonde.image" (list . .Values.jobs.image) | squote }}
  {{- omit $jobs "image" | toYaml | nindent 2 }}
{{- if $providers }}
models: {{- toYaml $models | nindent 2 }}
{{- end }}
{{- end }}
