"""What the API server refuses and fills in, from the definitions alone."""

import json

import pytest

from tests.manifests import analysis_run, dataset, in_config_map, question

SOURCE = in_config_map("orders")
DRY_RUN = ["--dry-run=server"]


@pytest.fixture(scope="module")
def namespace(cluster):
    return cluster.namespace("validation")


def on_volume(path):
    return dataset("d", {"volume": {"claimName": "lake", "path": path}})


REFUSED = {
    "no source": (dataset("d", {}), "exactly one"),
    "two sources": (dataset("d", SOURCE | {"url": "s3://lake/orders.csv"}), "exactly one"),
    "a file URL": (dataset("d", {"url": "file:///orders.csv"}), "scheme"),
    "a password in the URL": (dataset("d", {"url": "https://me:word@lake.invalid/orders.csv"}), "secretRef"),
    "a Secret with no URL": (dataset("d", SOURCE | {"secretRef": {"name": "keys"}}), "go with url"),
    "an absolute path": (on_volume("/orders.csv"), "relative"),
    "a path out of the volume": (on_volume("raw/../../orders.csv"), "relative"),
    "too many questions": (dataset("d", SOURCE, count=51), "spec.questions.count"),
    "a size with no unit": (dataset("d", SOURCE, limits={"memory": "512"}), "spec.limits.memory"),
    "an unknown field": (dataset("d", SOURCE, modelUrl="http://model"), "modelUrl"),
    "an empty question": (question("q", "d", ""), "spec.question"),
    "two programs": (question("q", "d", "Why?", program={"sql": "SELECT 1", "python": "result = 1"}), "spec.program"),
    "half a recipe": (question("q", "d", "Why?", program={"recipe": {"compare": {"measure": "amount"}}}), "by"),
    "a name that no Dataset can have": (question("q", "Not A Name", "Why?"), "spec.datasetRef.name"),
    "no attempts": (analysis_run("r", "q", maxAttempts=0), "spec.maxAttempts"),
}


@pytest.mark.parametrize("mistake", REFUSED)
def test_a_mistake_is_refused_at_admission(namespace, mistake):
    manifest, words = REFUSED[mistake]
    done = namespace.apply(manifest, flags=DRY_RUN, check=False)
    assert done.returncode != 0
    # kubectl may quote the whole object before the server's words.
    assert words in done.stderr.rpartition("from server")[2]


def test_defaults_are_filled_in_and_a_new_resource_is_not_taken_for_healthy(namespace):
    bare = dataset("d", SOURCE)
    del bare["spec"]["questions"]
    done = namespace.apply(bare, question("q", "d", "Why?"), analysis_run("r", "q"), flags=DRY_RUN)
    items = json.loads(done.stdout)["items"]

    assert items[0]["spec"]["questions"] == {"count": 10, "maxAttempts": 3, "memory": True}
    assert [item["spec"]["maxAttempts"] for item in items[1:]] == [3, 3]
    for item in items:
        definition = namespace.get("crd", f"{item['kind'].lower()}s.sonde.dev")
        schema = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
        assert schema["properties"]["status"]["default"] == {"observedGeneration": -1}


def test_kubectl_explains_the_fields_and_knows_the_category(namespace):
    assert "profiled" in namespace.kubectl("explain", "sds.spec.questions.count").stdout
    listed = namespace.kubectl("api-resources", "--categories", "sonde", "-o", "name").stdout.split()
    assert listed == ["analysisruns.sonde.dev", "datasets.sonde.dev", "researchquestions.sonde.dev"]
