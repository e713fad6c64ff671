{{/* Short enough for the longest suffix, and for the hash that a StatefulSet adds to its pods' labels. */}}
{{- define "sonde.name" -}}
{{ contains "sonde" .Release.Name | ternary .Release.Name (printf "%s-sonde" .Release.Name) | trunc 43 | trimSuffix "-" }}
{{- end }}

{{- define "sonde.labels" -}}
app.kubernetes.io/name: sonde
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "sonde.selector" -}}
app.kubernetes.io/name: sonde
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* The metadata of an object in the release's namespace. Takes (list $ SUFFIX). */}}
{{- define "sonde.metadata" -}}
name: {{ include "sonde.name" (first .) }}{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "sonde.labels" (first .) | nindent 2 }}
{{- end }}

{{/* Takes (list $ IMAGE). */}}
{{- define "sonde.image" -}}
{{ (last .).repository }}:{{ (last .).tag | default (first .).Chart.AppVersion }}
{{- end }}
