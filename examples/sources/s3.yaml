# kubectl create secret generic lake --from-literal AWS_ACCESS_KEY_ID=... \
#   --from-literal AWS_SECRET_ACCESS_KEY=... --from-literal AWS_REGION=eu-west-1
apiVersion: sonde.dev/v1alpha1
kind: Dataset
metadata:
  name: orders-s3
spec:
  source:
    url: s3://your-bucket/orders/*.parquet
    secretRef: {name: lake}
