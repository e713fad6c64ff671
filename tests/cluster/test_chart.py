"""What the chart renders. These need no cluster."""

import json

import pytest
import yaml

from tests.cluster.cluster import CHART, SYSTEM
from tests.processes import run

EXTERNAL = {
    "database": {"urlSecret": {"name": "own-database", "key": "uri"}},
    "storage": {"url": "s3://lake/sonde", "existingSecret": "own-bucket"},
    "models": {
        "providers": {
            "main": {"url": "http://model/v1", "model": "m", "apiKeySecret": {"name": "own-model", "key": "key"}}
        }
    },
}


def render(values):
    return run("helm", "template", "sonde", CHART, "-n", SYSTEM, "-f", "-", stdin=json.dumps(values)).stdout


def objects(values, *kinds):
    return [item for item in yaml.safe_load_all(render(values)) if item and item["kind"] in kinds]


@pytest.mark.parametrize("values", [{}, EXTERNAL], ids=["no values", "external services"])
def test_two_renders_are_identical_and_hold_no_secret(values):
    assert render(values) == render(values)
    assert objects(values, "Secret") == []


def test_external_services_replace_the_bundled_ones_and_use_existing_secrets():
    assert objects(EXTERNAL, "StatefulSet", "PersistentVolumeClaim") == []
    (operator,) = objects(EXTERNAL, "Deployment")
    assert [name for name in ("own-database", "own-bucket", "own-model") if name not in json.dumps(operator)] == []
