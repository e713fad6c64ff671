"""The manual's manifests and commands, each page in a namespace of its own. tests/docs/manual.py explains the marks."""

import json

import pandas as pd
import pytest
import yaml

from tests import manifests
from tests.cluster.bucket import BUCKET, serve_bucket
from tests.cluster.cluster import ENTER, NODE
from tests.cluster.namespace import is_ready, key_of
from tests.cluster.sources import in_database, on_volume, shop_database
from tests.docs.manual import APPLIED, Shell, as_dataset, blocks, pages_with
from tests.processes import ROOT

ORDERS = pd.read_csv(ROOT / "examples/orders.csv")
CUSTOMERS = "CREATE TABLE customers AS SELECT 1 AS id; GRANT SELECT ON customers TO sonde"
# It would serve until it is stopped, so it only has to print its address.
UI = "ui() { grep -m 1 '^http://127.0.0.1:' <(timeout 30 sonde ui --no-open \"$@\" 2>&1); }; ui"
DRY_RUN = """
REGISTRY=registry.example.com
kubectl() { command kubectl "$@" --dry-run=server; }
helm() { command helm "$@" --dry-run; }
"""


@pytest.fixture(scope="module")
def bucket(cluster, tmp_path_factory):
    file = tmp_path_factory.mktemp("orders") / "orders.parquet"
    ORDERS.to_parquet(file)
    with serve_bucket(tmp_path_factory.mktemp("bucket"), NODE, ENTER) as bucket:
        for folder in ("orders", "sales"):
            bucket.put(f"{folder}/orders.parquet", file)
        yield bucket


@pytest.fixture
def namespace(cluster, bucket):
    namespace = cluster.namespace("manual")
    namespace.apply(manifests.secret("lake", bucket.settings | bucket.credentials))
    return namespace


@pytest.fixture
def shell(cluster, namespace, bucket, tmp_path):
    config = json.loads(cluster.kubectl("config", "view", "--minify", "--flatten", "-o", "json").stdout)
    config["contexts"][0]["context"]["namespace"] = namespace.name
    (tmp_path / "kubeconfig").write_text(json.dumps(config))
    shell = Shell(cluster.binary, tmp_path, ENTER)
    shell.env |= {"KUBECONFIG": tmp_path / "kubeconfig"} | bucket.settings | bucket.credentials
    shell.stand_ins = {"analytics": namespace.name, "your-bucket": BUCKET, "sonde ui": UI}
    return shell


def apply_until_ready(namespace, *objects):
    namespace.apply(*objects)
    namespace.wait_for(is_ready, *(key_of(item) for item in objects), timeout=600)


def apply_the_example(namespace):
    namespace.kubectl("apply", "-k", ROOT / "examples")
    namespace.wait_for(is_ready, "dataset/orders", "researchquestion/top-region")


@pytest.mark.parametrize("page", pages_with("manifest", "cluster"))
def test_a_pages_manifests_become_ready_and_its_commands_succeed_in_order(page, namespace, shell):
    apply_the_example(namespace)
    for block in blocks("manifest", "cluster", page=page):
        if block.mark == "manifest":
            apply_until_ready(namespace, *yaml.safe_load_all(block.text))
        else:
            shell.run(block.runnable())


@pytest.mark.parametrize("block", blocks("dry-run"), ids=str)
def test_a_command_that_would_change_the_installation_passes_a_dry_run(block, shell):
    assert shell.run(DRY_RUN + block.runnable())


def test_the_api_server_accepts_each_part_of_a_spec(namespace):
    for block in blocks("spec"):
        done = namespace.apply(as_dataset(block), flags=["--dry-run=server", "--validate=strict"], check=False)
        assert done.returncode == 0, f"{block}: {done.stderr}"


def test_the_example_files_become_ready(cluster, namespace, shell, tmp_path_factory):
    volume = tmp_path_factory.mktemp("volume")
    (volume / "exports").mkdir()
    ORDERS.to_csv(volume / "exports/orders.csv", index=False)
    on_volume(namespace, volume, ORDERS)
    apply_the_example(namespace)

    objects = []
    for folder in (ROOT / path for path in APPLIED):
        texts = [file.read_text() for file in folder.iterdir()]
        if (folder / "kustomization.yaml").exists():
            texts = [cluster.kubectl("kustomize", folder).stdout]
        objects += [item for text in texts for item in yaml.safe_load_all(shell.localised(text))]
    with shop_database(cluster, tmp_path_factory.mktemp("postgres")) as owner:
        cluster.run("psql", owner, "--command", CUSTOMERS)
        in_database(namespace, owner)
        apply_until_ready(namespace, *objects)
