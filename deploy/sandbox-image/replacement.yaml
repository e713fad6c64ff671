# Copies the renamed sandbox image into the operator's settings, between their first single quotes.
apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: sandbox-image
replacements:
  - source:
      kind: Deployment
      name: sonde
      fieldPath: spec.template.metadata.annotations.[sonde.dev/sandbox-image]
    targets:
      - select: {kind: ConfigMap, name: sonde}
        fieldPaths: ["data.[settings.yaml]"]
        options: {delimiter: "'", index: 1}
