apiVersion: sonde.dev/v1alpha1
kind: Dataset
metadata:
  name: orders-volume
spec:
  source:
    volume: {claimName: lake, path: exports/orders.csv}
  limits: {memory: 4Gi, disk: 20Gi}
