import json

import pytest

from tests import manifests, tables
from tests.cluster.namespace import condition, having_reason, is_ready, is_settled, is_stalled, run_of
from tests.processes import wait_until
from tests.scripted_model import conclusion, program

MENDED = "Which region spends the most?"
HOPELESS = "What is each order divided by nothing?"
RIGHT = "means = df.groupby('region')['amount'].mean()\nresult = {'top': means.idxmax(), 'mean': means.max()}"


@pytest.fixture(scope="module")
def namespaces(cluster, model):
    """One for each question, so that its Jobs can be counted and no prompt recalls the other."""
    model.script("write", program(RIGHT.replace("amount", "price")), about=MENDED)
    model.script("correct", program(RIGHT), about=MENDED)
    model.script("conclude", conclusion("The {top} spends the most."), about=MENDED)
    model.script("write", program("result = len(df) / 0"), about=HOPELESS)
    model.script("correct", program("result = df.size / 0"), program("result = df.ndim / 0"), about=HOPELESS)

    namespaces = {text: cluster.namespace("correction") for text in (MENDED, HOPELESS)}
    for text, namespace in namespaces.items():
        dataset = manifests.csv_dataset("orders", tables.orders(), model="scripted")
        namespace.apply(*dataset, manifests.question("asked", "orders", text))
    return namespaces


def test_a_first_program_that_fails_yields_two_jobs_two_attempts_and_the_right_answer(namespaces, model):
    namespace = namespaces[MENDED]
    state = namespace.wait_for(is_settled, "researchquestion/asked")
    question, attempts = state["researchquestion/asked"], run_of(state, "asked")["status"]["attempts"]

    assert [(attempt["number"], attempt["reason"]) for attempt in attempts] == [(1, "UnknownColumn"), (2, "Succeeded")]
    assert "KeyError" in attempts[0]["traceback"]
    jobs = [job["metadata"]["name"] for job in namespace.jobs("attempt")]
    assert sorted(jobs) == sorted(attempt["job"] for attempt in attempts)
    assert model.steps(MENDED) == ["route", "write", "correct", "conclude"]

    mean = tables.orders().groupby("region")["amount"].mean().max()
    assert question["status"]["facts"] == {"top": "west", "mean": pytest.approx(mean)}
    assert "The west spends the most." in question["status"]["answer"]
    namespace.wait_for_answers("orders", 1)
    assert namespace.report("orders").finding(MENDED)["facts"] == question["status"]["facts"]


def test_a_run_stalls_after_three_attempts_and_shows_the_last_traceback(namespaces, model):
    namespace = namespaces[HOPELESS]
    state = namespace.wait_for(is_settled, "researchquestion/asked")
    analysis = run_of(state, "asked")
    name = analysis["metadata"]["name"]

    assert is_stalled(analysis) and is_stalled(state["researchquestion/asked"])
    assert (condition(analysis)["reason"], analysis["status"]["attemptCount"]) == ("RuntimeError", 3)
    assert "result = df.ndim / 0" in namespace.kubectl("describe", "srun", name).stdout
    assert model.steps(HOPELESS) == ["route", "write", "correct", "correct"]

    def has_warning():
        return ("Warning", "RuntimeError") in [event[:2] for event in namespace.events(f"analysisrun/{name}")]

    wait_until(has_warning, "the Event", timeout=30, explain=namespace.describe)


def test_a_person_can_apply_a_run_of_their_own(namespaces):
    namespace = namespaces[MENDED]
    namespace.apply(manifests.analysis_run("again", "asked"))
    analysis = namespace.wait_for(is_settled, "analysisrun/again")["analysisrun/again"]
    assert is_ready(analysis), analysis["status"]
    assert analysis["status"]["facts"]["top"] == "west"


def test_an_answer_that_an_outage_left_plain_is_worded_when_the_model_is_back(cluster, model):
    namespace, text, words = cluster.namespace("wording"), "How many plants were grown?", "We grew 300 plants."
    model.script("conclude", 401, conclusion("We grew {n} plants."), about=text)
    question = manifests.question("asked", "plants", text, program={"sql": "SELECT count(*) AS n FROM data"})
    namespace.apply(*manifests.csv_dataset("plants", tables.plants(), model="scripted"), question)

    plain = namespace.wait_for(having_reason("ModelUnavailable"), "researchquestion/asked")["researchquestion/asked"]
    assert is_ready(plain) and plain["status"]["facts"] == {"n": 300}
    worded = namespace.wait_for(having_reason("Succeeded"), "researchquestion/asked")["researchquestion/asked"]
    assert worded["status"]["answer"] == words != plain["status"]["answer"]
    namespace.wait_for_answers("plants", 1)
    wait_until(lambda: namespace.report("plants").finding(text)["summary"] == words, "the report to have the words")
    assert namespace.job_counts()["attempt"] == 1


def test_the_report_gets_the_late_wording_of_an_answer_that_misses_its_expectation(cluster, model):
    namespace, text, words = cluster.namespace("wording"), "How many pots were filled?", "We filled 300 pots."
    model.script("conclude", 401, conclusion("We filled {n} pots."), about=text)
    expect = [{"rule": "facts.n > 1000", "warnOnly": True}]
    question = manifests.question(
        "asked", "plants", text, program={"sql": "SELECT count(*) AS n FROM data"}, expect=expect
    )
    namespace.apply(*manifests.csv_dataset("plants", tables.plants(), model="scripted"), question)

    namespace.wait_for_answers("plants", 1)
    wait_until(lambda: namespace.report("plants").finding(text)["summary"] == words, "the report to have the words")
    assert len(model.requests("conclude", about=text)) == 2
    missed = condition(namespace.get("srq/asked"))
    assert missed["reason"] == "ExpectationMissed" and "plain facts" not in missed["message"]


def test_a_run_that_ends_twice_has_each_call_in_the_trial_log_once(cluster, model, upgrade):
    upgrade(jobs={"defaults": {"timeoutSeconds": 1}})
    namespace, text = cluster.namespace("twice"), "How many plants are there, in due course?"
    model.script("write", program("import time\ntime.sleep(3)\nresult = {'n': len(df)}"), about=text)
    model.script("conclude", conclusion("There are {n}."), about=text)
    question = manifests.question("asked", "plants", text, maxAttempts=1)
    namespace.apply(*manifests.csv_dataset("plants", tables.plants(), model="scripted"), question)
    namespace.wait_for(having_reason("Timeout"), "researchquestion/asked")

    upgrade()
    namespace.wait_for_answers("plants", 1)
    trials = map(json.loads, namespace.sonde("trials", "plants").stdout.splitlines())
    steps = [[call["request"]["step"] for call in trial["calls"]] for trial in trials]
    assert steps == [["route", "write"], ["conclude"]]
