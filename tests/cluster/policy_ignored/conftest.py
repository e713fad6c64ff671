from pathlib import Path

import pytest

from tests.cluster.cluster import started

# These leave a release whose servers are gone, so whatever needs the plain one runs before them.
LAST = ("test_chaos.py", "test_private.py")


def turn(item):
    """What needs a cluster with no release runs before the chart is installed."""
    return "cluster" in item.fixturenames, item.path.name in LAST


def pytest_collection_modifyitems(items):
    places = [place for place, item in enumerate(items) if item.path.parent == Path(__file__).parent]
    ordered = sorted((items[place] for place in places), key=turn)
    for place, item in zip(places, ordered, strict=True):
        items[place] = item


@pytest.fixture(scope="package")
def bare_cluster(binary, tmp_path_factory):
    with started(binary, tmp_path_factory.mktemp("cluster"), enforce_policy=False) as cluster:
        yield cluster


@pytest.fixture(scope="package")
def cluster(bare_cluster):
    bare_cluster.begin({})
    return bare_cluster
