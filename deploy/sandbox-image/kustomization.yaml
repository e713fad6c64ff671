# For an overlay's `transformers`, which run after its `images`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - replacement.yaml
