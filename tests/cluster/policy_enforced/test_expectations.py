"""A question can say what it expects of its facts, so that a pipeline can gate on data."""

import pytest

from tests import manifests, tables
from tests.cluster.namespace import condition, having_reason, is_ready, is_settled, is_stalled, reason_of
from tests.cluster.servers import REFUSED_ONCE
from tests.processes import wait_until

COUNT = "SELECT count(*) AS n FROM data"
MET, MISSED = {"rule": "facts.n > 250"}, {"rule": "facts.n > 1000", "message": "the bed is too empty"}
EXPECTATIONS = {
    "met": [MET],
    "missed": [MET, MISSED],
    "warned": [MISSED | {"warnOnly": True}],
    "unparsed": [{"rule": "facts.n >"}],
    "unknown": [{"rule": "facts.absent > 1"}],
    "edited": [MISSED],
    REFUSED_ONCE: [MISSED],
}


def plants(name, rows):
    return manifests.csv_dataset(name, tables.plants(rows), model="none")


@pytest.fixture(scope="module")
def namespace(cluster, webhook):
    namespace = cluster.namespace("expectations")
    questions = [manifests.sql_question(name, "plants", COUNT, expect=rules) for name, rules in EXPECTATIONS.items()]
    gate = manifests.sql_question("gate", "shrinking", COUNT, expect=[MET])
    namespace.apply(*plants("plants", 300), *plants("shrinking", 300), *questions, gate)
    return namespace


@pytest.fixture(scope="module")
def questions(namespace):
    names = [*EXPECTATIONS, "gate"]
    state = namespace.wait_for(is_settled, *(f"researchquestion/{name}" for name in names))
    return {name: state[f"researchquestion/{name}"] for name in names}


def test_a_met_expectation_leaves_no_mark(questions):
    assert (is_ready(questions["met"]), reason_of(questions["met"])) == (True, "Succeeded")
    assert not questions["met"]["status"].get("missedExpectations")


@pytest.mark.parametrize(("name", "stalls"), [("missed", True), ("warned", False)])
def test_a_miss_keeps_the_answer_and_stalls_unless_it_only_warns(namespace, questions, name, stalls):
    question = questions[name]
    assert (is_stalled(question), is_ready(question), reason_of(question)) == (stalls, not stalls, "ExpectationMissed")
    (miss,) = question["status"]["missedExpectations"]
    assert MISSED["message"] in miss
    assert question["status"]["answer"] and question["status"]["facts"] == {"n": 300}

    waited = namespace.kubectl("wait", f"srq/{name}", "--for", "condition=Ready", "--timeout", "0", check=False)
    assert (waited.returncode != 0) == stalls


@pytest.mark.parametrize(("name", "words"), [("unparsed", "facts.n >"), ("unknown", "absent")])
def test_a_rule_that_cannot_be_judged_is_a_mistake_and_not_a_miss(questions, name, words):
    assert (is_stalled(questions[name]), reason_of(questions[name])) == (True, "BadExpectation")
    assert words in condition(questions[name])["message"]


def test_a_miss_does_not_stall_the_dataset(namespace, questions):
    def has_counted_all(dataset):
        return is_settled(dataset) and dataset["status"]["questions"]["total"] == len(EXPECTATIONS)

    assert is_ready(namespace.wait_for(has_counted_all, "dataset/plants")["dataset/plants"])


def test_editing_an_expectation_runs_no_job(namespace, questions):
    jobs = namespace.job_counts()
    namespace.patch("srq/edited", {"expect": [MET]})
    question = namespace.wait_for(is_ready, "researchquestion/edited")["researchquestion/edited"]
    assert not question["status"].get("missedExpectations")
    assert namespace.job_counts() == jobs


def test_new_data_is_held_to_the_same_expectation(namespace, questions):
    assert is_ready(questions["gate"])
    namespace.apply(*plants("shrinking", 200))
    gate = namespace.wait_for(having_reason("ExpectationMissed"), "researchquestion/gate")["researchquestion/gate"]
    assert (is_stalled(gate), gate["status"]["facts"]) == (True, {"n": 200})


def test_each_miss_gives_an_event_a_metric_and_one_message(cluster, namespace, questions, webhook):
    def messages(**fields):
        return webhook.messages(namespace, type="ExpectationMissed", **fields)

    for name in ("missed", "warned"):
        assert {event[0] for event in namespace.wait_for_event(f"researchquestion/{name}", "ExpectationMissed")} == {
            "Warning"
        }
        (message,) = wait_until(lambda name=name: messages(question=name), "the message", explain=namespace.describe)
        assert message["dataset"] == "plants"
        assert MISSED["message"] in " ".join([message["text"], *message["details"]])
    assert [name for name in ("met", "unparsed", "unknown") if messages(question=name)] == []

    def counts_agree():
        return cluster.metric("sonde_notices_total", namespace=namespace.name, type="ExpectationMissed") == len(
            messages()
        )

    wait_until(counts_agree, "as many messages as the metric counts", explain=lambda: str(messages()))


def test_a_refused_message_is_sent_again_under_the_same_key(cluster, namespace, questions, webhook):
    (message,) = wait_until(lambda: webhook.messages(namespace, question=REFUSED_ONCE), "the second try")
    first, second = [note for note in webhook.notes() if note["body"]["id"] == message["id"]]
    assert (first["status"], second["status"]) == (503, 200)
    assert first["key"] and first["key"] == second["key"]
    assert cluster.metric("sonde_webhook_failures_total") >= 1


def test_a_message_waits_for_the_webhook_however_old_it_is(cluster, webhook):
    namespace = cluster.namespace("outbox")
    namespace.apply(*plants("plants", 50), *plants("spare", 50))
    namespace.wait_for(is_ready, "dataset/plants", "dataset/spare")
    waiting, delivered = (f"{namespace.name}-{state}" for state in ("waiting", "delivered"))
    cluster.query(f"""
        INSERT INTO notices (id, dataset, body, created_at, due_at)
        SELECT notice, id, json_build_object('id', notice, 'namespace', namespace), now() - interval '8 days', due
        FROM datasets, (VALUES ('{waiting}', now() + interval '1 day'), ('{delivered}', NULL)) AS old(notice, due)
        WHERE namespace = '{namespace.name}' AND name = 'plants'""")

    namespace.kubectl("delete", "sds/spare")  # It starts a sweep.
    kept = f"SELECT id FROM notices WHERE id IN ('{waiting}', '{delivered}')"
    wait_until(lambda: cluster.query(kept) == waiting, "only the delivered one to go")
    cluster.query(f"UPDATE notices SET due_at = now() WHERE id = '{waiting}'")
    wait_until(lambda: webhook.messages(namespace, id=waiting), "the message")
