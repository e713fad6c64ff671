"""Apply five Datasets, get five reports."""

import sys

import pytest

from tests import manifests, tables
from tests.cluster.bucket import serve_bucket
from tests.cluster.cluster import ENTER, NODE
from tests.cluster.namespace import condition, is_ready, is_settled, key_of, run_of
from tests.cluster.sources import in_bucket, on_volume
from tests.processes import ROOT, run, wait_until

TABLES = {
    "orders": tables.orders(),
    "machines": tables.machines(),
    "weather": tables.weather(),
    "trips": tables.trips(),
    "plants": tables.plants(),
}
WITH_NO_MODEL = ["orders", "machines", "weather", "trips"]
QUESTIONS = 3


def owners(item):
    return [f"{owner['kind'].lower()}/{owner['name']}" for owner in item["metadata"]["ownerReferences"]]


@pytest.fixture(scope="module")
def namespace(cluster, tmp_path_factory):
    run(ROOT / "hack/model", "fetch", "360M", timeout=1800)
    namespace, web = cluster.namespace("sources"), tmp_path_factory.mktemp("web")
    TABLES["weather"].to_csv(web / "weather.csv", index=False)
    serve_model = (ROOT / "hack/model", "serve", "360M", "--host", NODE, "--seed", 1)
    serve_files = (sys.executable, "-m", "http.server", "--bind", NODE, "--directory", web, 8091)
    with (
        cluster.serve("real-model", *serve_model, url=f"http://{NODE}:8089/health"),
        cluster.serve("files", *serve_files, url=f"http://{NODE}:8091/"),
        serve_bucket(tmp_path_factory.mktemp("bucket"), NODE, ENTER) as bucket,
    ):
        sources = {
            "machines": on_volume(namespace, tmp_path_factory.mktemp("volume"), TABLES["machines"]),
            "weather": {"url": f"http://{NODE}:8091/weather.csv"},
            "trips": in_bucket(namespace, bucket, tmp_path_factory.mktemp("upload"), TABLES["trips"]),
        }
        namespace.apply(
            *manifests.csv_dataset("plants", TABLES["plants"], model="real", questions={"count": 2, "maxAttempts": 2}),
            *manifests.csv_dataset("orders", TABLES["orders"], QUESTIONS, model="none"),
            *(manifests.dataset(name, source, QUESTIONS, model="none") for name, source in sources.items()),
        )
        namespace.wait_for(is_settled, *(f"dataset/{name}" for name in TABLES), timeout=600)
        yield namespace


@pytest.mark.parametrize("name", TABLES)
def test_a_dataset_becomes_ready_and_its_report_agrees_with_pandas(namespace, name):
    dataset, frame = namespace.get("sds", name), TABLES[name]
    assert is_ready(dataset), condition(dataset)
    assert [each["type"] for each in dataset["status"]["conditions"] if each["status"] == "True"] == ["Ready"]
    assert (dataset["status"]["snapshot"]["rows"], dataset["status"]["snapshot"]["columns"]) == frame.shape

    report = namespace.report(name)
    report.assert_agrees_with(frame)
    assert len(report.findings) == dataset["status"]["questions"]["answered"]
    assert any(finding["significant"] for finding in report.findings)


@pytest.mark.parametrize("name", WITH_NO_MODEL)
def test_a_dataset_owns_its_questions_and_each_of_them_a_run_of_one_job(namespace, name):
    state = namespace.look()
    jobs = [job["metadata"]["name"] for job in namespace.jobs("attempt")]
    questions = namespace.get("srq", "--field-selector", f"spec.datasetRef.name={name}")["items"]
    assert len(questions) == QUESTIONS
    for question in questions:
        analysis = run_of(state, question["metadata"]["name"])
        (attempt,) = analysis["status"]["attempts"]
        assert (owners(question), owners(analysis)) == ([f"dataset/{name}"], [key_of(question)])
        assert (attempt["reason"], attempt["language"], jobs.count(attempt["job"])) == ("Succeeded", "recipe", 1)
        assert question["status"]["answer"] == analysis["status"]["answer"]


def test_the_real_model_was_asked(cluster, namespace):
    assert "eval time" in (cluster.folder / "real-model.log").read_text()


def test_kubectl_get_shows_the_state_of_a_dataset(namespace):
    heading, row = (line.split() for line in namespace.kubectl("get", "sds", "orders").stdout.splitlines())
    assert heading[:6] == ["NAME", "READY", "REASON", "ROWS", "ANSWERED", "FAILED"]
    assert row[:6] == ["orders", "True", "Succeeded", "600", str(QUESTIONS), "0"]


def test_becoming_ready_is_an_event(namespace):
    def has_event():
        return ("Normal", "Succeeded") in [event[:2] for event in namespace.events("dataset/orders")]

    assert wait_until(has_event, "the Event", timeout=30, explain=namespace.describe)


def test_only_its_source_job_is_given_a_secret(namespace):
    def holders(job_class):
        return [job for job in namespace.jobs(job_class) if "bucket-keys" in str(job["spec"])]

    assert (len(holders("source")), holders("attempt")) == (1, [])
