"""A cause that is outside Sonde shows in kubectl, and once it is mended the resource recovers untouched."""

import pytest

from tests import manifests, tables
from tests.cluster.namespace import condition, is_ready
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
