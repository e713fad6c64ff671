# kubectl apply -k examples
# orders.csv is synthetic: hack/make_orders.py makes it, and lists the effects that are in it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - orders.yaml
  - questions/sql.yaml
configMapGenerator:
  - name: orders
    files: [orders.csv]
    options: {disableNameSuffixHash: true}
