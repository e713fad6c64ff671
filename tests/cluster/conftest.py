import pytest

from tests.cluster.cluster import KEEP, running_cluster_enforces_policy

ENFORCES_POLICY = {"policy_enforced": True, "policy_ignored": False}


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """A kept cluster is never replaced, so the tests that need the other kind are left out."""
    needs = {item: ENFORCES_POLICY[item.path.parent.name] for item in items if item.path.parent.name in ENFORCES_POLICY}
    if KEEP and needs:
        running = running_cluster_enforces_policy()
        kept = next(iter(needs.values())) if running is None else running
        config.hook.pytest_deselected(items=[item for item in items if needs.get(item, kept) != kept])
        items[:] = [item for item in items if needs.get(item, kept) == kept]
