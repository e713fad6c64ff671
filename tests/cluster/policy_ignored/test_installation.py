"""These change the release, so they are here rather than beside the tests that share the configured one."""

import pytest

from tests import manifests, tables
from tests.cluster.bucket import BUCKET, serve_bucket
from tests.cluster.cluster import ENTER, KEEP, NODE
from tests.processes import wait_until


def test_the_password_and_the_reports_outlive_an_uninstall(cluster):
    namespace = cluster.namespace("reinstall")
    namespace.apply(*manifests.csv_dataset("plants", tables.plants(), count=2))
    namespace.wait_for_answers("plants", 2)
    password, report = cluster.system.get("secret/sonde-postgres"), namespace.report("plants")
    report.assert_agrees_with(tables.plants())

    cluster.uninstall()
    assert cluster.system.get("deployments,statefulsets")["items"] == []
    cluster.install({})

    assert cluster.system.get("secret/sonde-postgres") == password
    assert namespace.report("plants").findings == report.findings


@pytest.fixture
def bucket(cluster, tmp_path):
    """Sonde's own store, in place of its volume."""
    with serve_bucket(tmp_path, NODE, ENTER) as bucket:
        cluster.system.apply(manifests.secret("bucket-keys", bucket.credentials))
        storage = {"url": f"s3://{BUCKET}/sonde", "env": bucket.settings, "existingSecret": "bucket-keys"}
        cluster.install({"storage": storage})
        yield bucket
        if KEEP:
            cluster.install({})


def test_a_bucket_can_be_the_store_and_a_deletion_empties_it(cluster, bucket):
    namespace, others = cluster.namespace("bucket"), set(bucket.files())
    namespace.apply(*manifests.csv_dataset("weather", tables.weather(), count=2))
    namespace.wait_for_answers("weather", 2)
    namespace.report("weather").assert_agrees_with(tables.weather())
    assert any(key.startswith("sonde/") and key.endswith(".parquet") for key in set(bucket.files()) - others)

    namespace.kubectl("delete", "sds/weather", "--timeout", "2m")
    wait_until(lambda: set(bucket.files()) <= others, "the objects to go", 60, explain=lambda: str(bucket.files()))
