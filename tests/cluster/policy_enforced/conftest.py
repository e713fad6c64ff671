import sys

import pytest

from tests.cluster.cluster import ENTER, NODE, installed
from tests.cluster.job_queue import job_queue
from tests.cluster.servers import serve
from tests.scripted_model import ScriptedModel

PROVIDERS = {
    "scripted": {"url": f"http://{NODE}:8090/v1", "model": "scripted"},
    # A weak model can ramble until its context is full.
    "real": {"url": f"http://{NODE}:8089/v1", "model": "smollm2", "maxTokens": 256, "timeoutSeconds": 300},
}
WEBHOOK_PORT = 8092
ALLOWED = {
    "nodeSelectorKeys": ["kubernetes.io/os"],
    "tolerationKeys": ["dedicated"],
    "priorityClassNames": ["sonde-test-low"],
    "runtimeClassNames": ["sonde-test-runc"],
    "queueNames": ["research"],
}
VALUES = {
    "models": {"providers": PROVIDERS},
    "webhook": {"url": f"http://{NODE}:{WEBHOOK_PORT}/notices"},
    "jobs": {"allowed": ALLOWED},
}


@pytest.fixture(scope="package")
def cluster(binary, tmp_path_factory):
    with installed(binary, tmp_path_factory.mktemp("cluster"), VALUES, enforce_policy=True) as cluster:
        yield cluster


@pytest.fixture
def upgrade(cluster):
    """Changes the release's values for one test."""
    yield lambda **values: cluster.install(VALUES | values)
    cluster.install(VALUES)


@pytest.fixture(scope="module")
def model(cluster, tmp_path_factory):
    """The provider named scripted."""
    folder = tmp_path_factory.mktemp("model")
    command = (sys.executable, "-m", "tests.scripted_model", folder, NODE, 8090)
    with cluster.serve("scripted-model", *command, url=f"http://{NODE}:8090/v1/models"):
        yield ScriptedModel(folder)


@pytest.fixture(scope="package")
def webhook(cluster, tmp_path_factory):
    with serve("webhook", tmp_path_factory.mktemp("webhook"), NODE, WEBHOOK_PORT, ENTER) as server:
        yield server


@pytest.fixture(scope="package")
def queue(cluster, tmp_path_factory):
    with job_queue(cluster, tmp_path_factory.mktemp("queue")) as queue:
        yield queue
