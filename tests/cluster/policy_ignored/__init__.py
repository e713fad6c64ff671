"""On a cluster that silently ignores NetworkPolicy, with the chart installed with no values."""
