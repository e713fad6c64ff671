apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  name: cost-of-delay
spec:
  datasetRef: {name: orders}
  question: How much does the rating change with each day of delivery?
  program:
    python: |
      from scipy import stats

      rated = df.dropna(subset=["rating"])
      fit = stats.linregress(rated["delivery_days"], rated["rating"])
      result = {"stars_per_day": fit.slope, "standard_error": fit.stderr, "orders": len(rated)}
