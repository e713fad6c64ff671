# kubectl apply -k deploy
# examples/kustomize takes the images from a registry of yours.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - sonde.yaml
configurations:
  - image-fields.yaml
