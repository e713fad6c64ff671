"""The chart and the operator on a real cluster, which the tests start and stop.

With SONDE_KEEP_CLUSTER=1 they use the cluster that is up and leave it. Only one can be up at a time, so the tests
that need the other kind are then deselected.
"""
