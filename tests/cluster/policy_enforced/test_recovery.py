"""A cause that is outside Sonde shows in kubectl, and once it is mended the resource recovers untouched."""

import json

import pytest

from tests import manifests, tables
from tests.cluster.namespace import condition, having_reason, is_ready, run_of
from tests.processes import wait_until

PLANTS = tables.plants()
COUNT = {"sql": "SELECT count(*) AS plants FROM data"}

# The resource, its reason, words in its message, and what mends it.
CAUSES = [
    ("dataset/no-map", "SourceNotFound", "late-map", [manifests.config_map("late-map", "plants.csv", PLANTS.to_csv())]),
    ("dataset/no-key", "SourceNotFound", "plants.csv", [manifests.config_map("keys", "plants.csv", PLANTS.to_csv())]),
    ("dataset/cut", "Unreadable", "cut.parquet", [manifests.config_map("cut", "cut.parquet", PLANTS.to_parquet())]),
    (
        "researchquestion/early",
        "DatasetNotFound",
        "late-data",
        manifests.csv_dataset("late-data", PLANTS, model="none"),
    ),
    (
        "analysisrun/early",
        "QuestionNotFound",
        "late-question",
        [manifests.question("late-question", "late-data", "How many are there?", program=COUNT)],
    ),
]


@pytest.fixture(scope="module")
def namespace(cluster):
    namespace = cluster.namespace("recovery")
    namespace.apply(
        manifests.config_map("keys", "other.csv", "a\n1\n"),
        manifests.config_map("cut", "cut.parquet", PLANTS.to_parquet()[:1000]),
        manifests.dataset("no-map", manifests.in_config_map("late-map", "plants.csv"), model="none"),
        manifests.dataset("no-key", manifests.in_config_map("keys", "plants.csv"), model="none"),
        manifests.dataset("cut", manifests.in_config_map("cut", "cut.parquet"), model="none"),
        manifests.question("early", "late-data", "How many plants are there?", program=COUNT),
        manifests.analysis_run("early", "late-question"),
    )
    return namespace


@pytest.fixture(scope="module")
def shown(namespace):
    """What `kubectl get` and `kubectl describe` print for each resource while it is broken."""

    def show_their_causes(state):
        return all(condition(state[key]).get("reason") == reason for key, reason, _, _ in CAUSES)

    namespace.wait_until(show_their_causes, "each resource to show its cause")
    for key, reason, _, _ in CAUSES:
        wait_until(
            lambda key=key, reason=reason: any(event[1] == reason for event in namespace.events(key)), reason, 30
        )
    return {
        key: [namespace.kubectl(*verb, key).stdout for verb in (["get", "-o", "wide"], ["describe"])]
        for key, *_ in CAUSES
    }


@pytest.fixture(scope="module")
def mended(namespace, shown):
    namespace.apply(*(item for *_, items in CAUSES for item in items))
    return namespace


@pytest.mark.parametrize(("key", "reason", "words"), [cause[:3] for cause in CAUSES])
def test_the_cause_shows_in_get_and_describe(shown, key, reason, words):
    for output in shown[key]:
        assert reason in output
        assert words in output
    assert reason in shown[key][1].partition("\nEvents:")[2]


@pytest.mark.parametrize("key", [cause[0] for cause in CAUSES])
def test_it_recovers_by_itself_once_the_cause_is_mended(mended, key):
    item = mended.wait_for(is_ready, key)[key]
    assert item["metadata"]["generation"] == 1
    assert not condition(item, "Stalled")
    if key.startswith("dataset/"):
        assert item["status"]["snapshot"]["rows"] == len(PLANTS)
    else:
        assert item["status"]["facts"] == {"plants": len(PLANTS)}


def test_a_question_that_needs_a_model_says_so(mended):
    def has_no_model(question):
        return condition(question, "Stalled").get("reason") == "NoModel"

    mended.apply(manifests.question("free-form", "late-data", "Which plant is the oddest?"))
    state = mended.wait_for(has_no_model, "researchquestion/free-form")
    assert "model" in condition(state["researchquestion/free-form"])["message"]


def test_a_job_that_found_no_sandbox_is_started_again(cluster):
    namespace = cluster.namespace("recovery")
    no_pandas = {"python": "import failures\nraise failures.unavailable(ImportError('pandas'))"}
    question = manifests.question("count", "plants", "How many are there?", program=no_pandas)
    namespace.apply(*manifests.csv_dataset("plants", PLANTS, model="none"), question)
    namespace.wait_for(having_reason("SandboxUnavailable"), "researchquestion/count")
    wait_until(lambda: len(namespace.jobs("attempt")) > 1, "a second Job", explain=namespace.describe)
    assert run_of(namespace.look(), "count")["status"]["attemptCount"] == 1
    namespace.kubectl("delete", "srq/count")


def test_a_run_that_met_the_default_limit_goes_on_when_that_is_raised(cluster, upgrade):
    upgrade(jobs={"defaults": {"timeoutSeconds": 1}})
    namespace, slow = cluster.namespace("recovery"), {"python": "import time\ntime.sleep(3)\nresult = len(df)"}
    question = manifests.question("count", "plants", "How many are there?", program=slow)
    namespace.apply(*manifests.csv_dataset("plants", PLANTS, model="none"), question)
    namespace.wait_for(having_reason("Timeout"), "researchquestion/count")

    upgrade()
    state = namespace.wait_for_answers("plants", 1)
    assert state["researchquestion/count"]["status"]["facts"] == {"result": len(PLANTS)}
    assert namespace.job_counts() == {"source": 1, "attempt": 2}
    trials = map(json.loads, namespace.sonde("trials", "plants").stdout.splitlines())
    assert [trial["status"] for trial in trials] == ["failed", "succeeded"]


def test_a_follow_up_is_redone_when_the_run_before_it_goes_on(cluster, upgrade):
    upgrade(jobs={"defaults": {"timeoutSeconds": 2}})
    namespace, slow = cluster.namespace("recovery"), {"python": "import time\ntime.sleep(3)\nresult = len(df)"}
    first = manifests.question("first", "plants", "How many are there?", program=slow)
    second = manifests.question(
        "second", "plants", "And again?", program=COUNT, followUp={"name": "first"}, limits={"timeoutSeconds": 120}
    )
    namespace.apply(*manifests.csv_dataset("plants", PLANTS, model="none"), first, second)
    after_failure = namespace.wait_for(is_ready, "researchquestion/second")["researchquestion/second"]["status"]

    upgrade()
    after_answer = namespace.wait_for_answers("plants", 2)["researchquestion/second"]["status"]
    assert after_answer["record"] != after_failure["record"]
