apiVersion: sonde.dev/v1alpha1
kind: Dataset
metadata:
  name: orders
spec:
  description: A year of a shop's orders, one row per order.
  source:
    configMap: {name: orders, key: orders.csv}
  questions: {count: 8}
