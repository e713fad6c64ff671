"""The packaged chart, the plain manifest and its overlay. These need no cluster."""

import os

import pytest
import yaml

from tests.cluster.cluster import CHART
from tests.processes import ROOT, run
from tests.versions import VERSION

MANIFEST = ROOT / "deploy/sonde.yaml"
REGISTRY = "registry.example.com/team"
POSTGRES = yaml.safe_load((CHART / "values.yaml").read_text())["postgres"]["image"]
OWN_IMAGES = {f"{REGISTRY}/sonde:{VERSION}", f"{REGISTRY}/sonde-sandbox:{VERSION}"}


def settings(manifest):
    maps = [item["data"] for item in yaml.safe_load_all(manifest) if item["kind"] == "ConfigMap"]
    (text,) = [data["settings.yaml"] for data in maps if "settings.yaml" in data]
    return yaml.safe_load(text)


def images(manifest):
    """Those of the containers, and that of the Jobs."""
    workloads = [item for item in yaml.safe_load_all(manifest) if item["kind"] in ("Deployment", "StatefulSet")]
    pods = [workload["spec"]["template"]["spec"] for workload in workloads]
    containers = [container for pod in pods for container in pod["containers"] + pod.get("initContainers", [])]
    return {container["image"] for container in containers} | {settings(manifest)["jobs"]["image"]}


def release_chart(folder, registry, check=True):
    return run(ROOT / "hack/release", "chart", cwd=folder, env=os.environ | {"SONDE_REGISTRY": registry}, check=check)


def test_the_chart_has_the_version_of_the_crates():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert (chart["version"], chart["appVersion"]) == (VERSION, VERSION)


def test_the_plain_manifest_is_what_the_chart_gives():
    is_current = MANIFEST.read_text() == run(ROOT / "hack/manifest", CHART).stdout
    assert is_current, "run: hack/manifest charts/sonde >deploy/sonde.yaml"


def test_the_plain_manifest_makes_its_namespace_and_claims_nothing_for_helm():
    items = list(yaml.safe_load_all(MANIFEST.read_text()))
    (namespace,) = [item["metadata"]["name"] for item in items if item["kind"] == "Namespace"]
    assert {item["metadata"].get("namespace") for item in items} == {None, namespace}
    assert [item["metadata"] for item in items if "helm" in str(item["metadata"]).lower()] == []


def test_the_overlay_moves_every_image_and_changes_no_other_setting():
    built = run("kubectl", "kustomize", ROOT / "examples/kustomize")
    assert built.stderr == ""
    assert images(built.stdout) == OWN_IMAGES | {POSTGRES.replace("pgvector/", f"{REGISTRY}/")}
    before, after = settings(MANIFEST.read_text()), settings(built.stdout)
    del before["jobs"]["image"], after["jobs"]["image"]
    assert after == before


def test_a_release_names_the_images_of_its_registry(tmp_path):
    release_chart(tmp_path, REGISTRY)
    chart = run("helm", "template", "sonde", tmp_path / f"dist/sonde-{VERSION}.tgz").stdout
    manifest = (tmp_path / f"dist/sonde-{VERSION}.yaml").read_text()
    assert images(chart) == images(manifest) == OWN_IMAGES | {POSTGRES}


@pytest.mark.parametrize("registry", ["example.com/Team", "https://example.com", "example.com/", "a|b"])
def test_a_registry_that_no_image_can_have_is_refused(tmp_path, registry):
    done = release_chart(tmp_path, registry, check=False)
    assert (done.returncode, "SONDE_REGISTRY" in done.stderr, list(tmp_path.iterdir())) == (1, True, [])
