"""On a cluster that enforces NetworkPolicy, with models configured."""
