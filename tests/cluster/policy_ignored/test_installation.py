"""This changes the release, so it is here rather than beside the tests that share the configured one."""

import pandas as pd
import pytest

from tests import manifests, tables
from tests.processes import ROOT


def remove_everything(cluster):
    # Datasets go first, while there is an operator to let them. A new cluster does not know the kind.
    cluster.kubectl("delete", "datasets.sonde.dev", "--all", "-A", check=False)
    cluster.kubectl("delete", "-k", ROOT / "deploy", "--ignore-not-found")


@pytest.fixture
def empty_cluster(bare_cluster):
    remove_everything(bare_cluster)
    yield bare_cluster
    remove_everything(bare_cluster)


def assert_reports_on_the_example(cluster):
    namespace = cluster.namespace("example")
    namespace.kubectl("apply", "-k", ROOT / "examples")
    namespace.wait_for_answers("orders", 9)
    namespace.report("orders").assert_agrees_with(pd.read_csv(ROOT / "examples/orders.csv", parse_dates=["date"]))
    namespace.kubectl("delete", "-k", ROOT / "examples")


def test_the_plain_manifest_reaches_a_report(empty_cluster):
    assert empty_cluster.kubectl("apply", "-k", ROOT / "deploy").stderr == ""
    empty_cluster.system.kubectl("rollout", "status", "deployment/sonde", "--timeout", "3m")
    assert_reports_on_the_example(empty_cluster)


def test_the_packaged_chart_reaches_a_report(cluster):
    assert_reports_on_the_example(cluster)


def test_the_password_and_the_reports_outlive_an_uninstall(cluster):
    namespace = cluster.namespace("reinstall")
    namespace.apply(*manifests.csv_dataset("plants", tables.plants(), count=2))
    namespace.wait_for_answers("plants", 2)
    password, report = cluster.system.get("secret/sonde-postgres"), namespace.report("plants")
    report.assert_agrees_with(tables.plants())

    cluster.uninstall()
    assert cluster.system.get("deployments,statefulsets")["items"] == []
    assert namespace.get("sds/plants")["status"]["report"], "the definitions stay, and so the resources"
    cluster.install({})

    assert cluster.system.get("secret/sonde-postgres") == password
    assert namespace.report("plants").findings == report.findings
