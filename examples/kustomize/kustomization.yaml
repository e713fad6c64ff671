# Installs Sonde with images from a registry of yours: kubectl apply -k examples/kustomize
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../deploy
images:
  - {name: localhost/sonde, newName: registry.example.com/team/sonde}
  - {name: localhost/sonde-sandbox, newName: registry.example.com/team/sonde-sandbox}
  - {name: pgvector/pgvector, newName: registry.example.com/team/pgvector}
# Carries the sandbox's new name into the operator's settings.
transformers:
  - ../../deploy/sandbox-image
