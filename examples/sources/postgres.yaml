# kubectl create secret generic shop --from-literal url=postgres://reader:...@db.shop.svc/shop
apiVersion: sonde.dev/v1alpha1
kind: Dataset
metadata:
  name: shop
spec:
  source:
    postgres:
      secretRef: {name: shop}
      tables: [orders, customers]
