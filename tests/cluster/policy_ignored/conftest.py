import pytest

from tests.cluster.cluster import installed


@pytest.fixture(scope="package")
def cluster(binary, tmp_path_factory):
    with installed(binary, tmp_path_factory.mktemp("cluster"), {}, enforce_policy=False) as cluster:
        yield cluster
