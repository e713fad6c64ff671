apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  name: top-region
spec:
  datasetRef: {name: orders}
  question: Which region has the highest mean order value?
  program:
    sql: |
      SELECT region, AVG(order_value) AS mean_order_value
      FROM orders
      GROUP BY region
      ORDER BY mean_order_value DESC
      LIMIT 1
