"""Backing up and restoring the bundled Postgres, the volume and a namespace."""

import contextlib
import json
import shutil
import sys
import tempfile

import yaml

from tests.cluster.cluster import NODE
from tests.cluster.namespace import SONDE_KINDS, Namespace, is_settled, key_of, of_kind

MODEL_PORT = 8090
MODEL_URL = f"http://{NODE}:{MODEL_PORT}/v1"
VALUES = {"models": {"providers": {"scripted": {"url": MODEL_URL, "model": "scripted"}}}}
DOOMED = "doomed"
ARTIFACTS = "/var/lib/sonde/artifacts"


def serve_model(cluster, folder):
    command = (sys.executable, "-m", "tests.scripted_model", folder, NODE, MODEL_PORT)
    return cluster.serve("scripted-model", *command, url=f"{MODEL_URL}/models")


def empty_namespace(cluster, version):
    """Stored work is found by its namespace, so the name cannot be a random one."""
    namespace = Namespace(cluster, f"stored-{version.replace('.', '-')}")
    cluster.kubectl("delete", "namespace", namespace.name, "--ignore-not-found")
    namespace.create()
    return namespace


def wait_until_settled(namespace):
    def has_settled(state):
        counts = [dataset.get("status", {}).get("questions", {}) for dataset in of_kind(state, "Dataset").values()]
        reported = sum(count.get("answered", 0) + count.get("failed", 0) for count in counts)
        is_each_settled = all(map(is_settled, of_kind(state, *SONDE_KINDS).values()))
        return is_each_settled and reported == len(of_kind(state, "ResearchQuestion"))

    return namespace.wait_until(has_settled, "every resource to settle")


@contextlib.contextmanager
def emptied(cluster, values, artifacts=None):
    """Inside, the operator is stopped, the database is new, and the volume holds only these artifacts.

    The operator then starts with these values.
    """
    cluster.kubectl("delete", "datasets.sonde.dev", "--all", "-A")
    cluster.postgres("dropdb", "--force", "sonde")
    # Its pod is the way to the volume. With no database it can sweep nothing from there.
    (pod,) = cluster.operator_pods()
    cluster.system.kubectl("exec", pod, "--", "rm", "-rf", ARTIFACTS)
    if artifacts:
        with tempfile.TemporaryDirectory() as copy:
            shutil.unpack_archive(artifacts, copy)
            cluster.system.kubectl("cp", copy, f"{pod}:{ARTIFACTS}")
    try:
        cluster.stop("deployment/sonde")
        cluster.postgres("createdb", "sonde")
        yield
    finally:
        cluster.install(values)


def back_up(namespace, doomed, folder):
    """The operator must have nothing to write meanwhile. Postgres misses the deletion of the Datasets in `doomed`."""
    cluster = namespace.cluster
    items = namespace.get("configmaps,sonde", "--field-selector", "metadata.name!=kube-root-ca.crt")["items"]
    for item in items:
        item["metadata"].get("annotations", {}).pop("kubectl.kubernetes.io/last-applied-configuration", None)
    (folder / "resources.yaml").write_text(yaml.safe_dump_all(items))
    (folder / "database.sql").write_text(cluster.postgres("pg_dump", "--restrict-key", "fixture"))
    cluster.stop("statefulset/sonde-postgres")
    doomed.kubectl("delete", "datasets.sonde.dev", "--all", "--timeout", "1m")
    with tempfile.TemporaryDirectory() as copy:
        cluster.system.kubectl("cp", f"{cluster.operator_pods()[0]}:{ARTIFACTS}", copy)
        shutil.make_archive(folder / "artifacts", "zip", copy)
    cluster.start("statefulset/sonde-postgres")


def resources(folder):
    return {key_of(item): item for item in yaml.safe_load_all((folder / "resources.yaml").read_text())}


def restore_suspended(namespace, folder):
    """The operator meets the old status, as after an upgrade, but none counts as current until it has looked."""
    items = list(resources(folder).values())
    for item in items:
        item["metadata"] = {
            field: value for field, value in item["metadata"].items() if field in ("name", "labels", "annotations")
        }
        item.get("status", {}).pop("observedGeneration", None)
        if item["kind"] == "Dataset":
            item["spec"]["suspend"] = True
    own = {"apiVersion": "v1", "kind": "List", "items": [item for item in items if item["kind"] in SONDE_KINDS]}

    with emptied(namespace.cluster, VALUES, folder / "artifacts.zip"):
        namespace.cluster.postgres("psql", "--set", "ON_ERROR_STOP=1", stdin=(folder / "database.sql").read_text())
        namespace.apply(*items)
        namespace.kubectl("apply", "--server-side", "--subresource", "status", "-f", "-", stdin=json.dumps(own))
