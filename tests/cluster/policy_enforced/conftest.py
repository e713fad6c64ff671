import sys

import pytest

from tests.cluster.cluster import NODE, installed
from tests.scripted_model import ScriptedModel

PROVIDERS = {
    "scripted": {"url": f"http://{NODE}:8090/v1", "model": "scripted"},
    # A weak model can ramble until its context is full.
    "real": {"url": f"http://{NODE}:8089/v1", "model": "smollm2", "maxTokens": 256, "timeoutSeconds": 300},
}


@pytest.fixture(scope="package")
def cluster(binary, tmp_path_factory):
    values = {"models": {"providers": PROVIDERS}}
    with installed(binary, tmp_path_factory.mktemp("cluster"), values, enforce_policy=True) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def model(cluster, tmp_path_factory):
    """The provider named scripted."""
    folder = tmp_path_factory.mktemp("model")
    command = (sys.executable, "-m", "tests.scripted_model", folder, NODE, 8090)
    with cluster.serve("scripted-model", *command, url=f"http://{NODE}:8090/v1/models"):
        yield ScriptedModel(folder)
