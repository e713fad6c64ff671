# Lets an overlay's `images` rename the sandbox image too, which no container of the manifest runs.
images:
  - kind: Deployment
    path: spec/template/metadata/annotations/sonde.dev\/sandbox-image
