{{- /* Helm never upgrades what is in crds/, so the definitions are ordinary templates. */}}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
{{- $metadata := dict "annotations" (include "sonde.keep" $ | fromYaml) "labels" (include "sonde.labels" $ | fromYaml) }}
---
{{ merge ($.Files.Get $path | fromYaml) (dict "metadata" $metadata) | toYaml }}
{{- end }}
