"""Follow-ups, the narrative, memory and the budget. All share one model, so each has words of its own to script by."""

import pytest
import yaml

from tests import manifests, tables
from tests.cluster.cluster import CHART
from tests.cluster.namespace import condition, is_ready, is_settled, is_stalled, run_of
from tests.processes import wait_until
from tests.scripted_model import conclusion, costing, narrative, proposal, query, route

COUNT = "SELECT count(*) AS n FROM data"
DESCRIBE = {"recipe": {"describe": {"column": "water"}}}
NARRATIVE = "The soil matters most."
PROPOSED = "How many seedlings came up?"


def script_count(model, text, where=""):
    # A follow-up's prompt holds the earlier question too, but not after this label.
    model.script("write", query(f"{COUNT} {where}"), about=f"Question: {text}")


def follow_up(name, text, earlier):
    return manifests.question(name, "orders", text, followUp={"name": earlier})


def settled(namespace, name):
    return namespace.wait_for(is_settled, f"researchquestion/{name}")[f"researchquestion/{name}"]


def plants(name, count, memory=True):
    source, dataset = manifests.csv_dataset(name, tables.plants(), count, model="scripted", description=f"Bed {name}")
    dataset["spec"]["questions"]["memory"] = memory
    return source, dataset


@pytest.fixture(scope="module")
def namespaces(cluster, model):
    """Their Datasets are read side by side."""
    model.script("conclude", conclusion("There are {n}."))
    model.script("propose", proposal({PROPOSED: ["height"]}), about="Bed first")
    model.script("propose", "Nothing comes to mind.")
    model.script("summarise", narrative(NARRATIVE))
    script_count(model, PROPOSED)
    namespaces = {name: cluster.namespace(name) for name in ("talk", "known", "garden")}
    for name in ("talk", "known"):
        namespaces[name].apply(*manifests.csv_dataset("orders", tables.orders(), model="scripted"))
    namespaces["garden"].apply(*plants("first", 4))
    return namespaces


def test_a_follow_up_to_an_unknown_question_stalls_and_recovers(namespaces, model):
    namespace, first, text = namespaces["talk"], "How many parcels went out?", "Only the northern ones"
    script_count(model, first)
    script_count(model, text, "WHERE region = 'north'")
    namespace.wait_for(is_ready, "dataset/orders")
    namespace.apply(follow_up("northern", text, "parcels"))
    question = settled(namespace, "northern")
    assert (is_stalled(question), condition(question)["reason"]) == (True, "QuestionNotFound")
    assert model.requests(about=text) == []

    namespace.apply(manifests.question("parcels", "orders", first))
    question = namespace.wait_for(is_ready, "researchquestion/northern")["researchquestion/northern"]
    assert question["status"]["facts"] == {"n": (tables.orders()["region"] == "north").sum()}
    assert "n = 600" in model.prompt("write", text)


def test_an_answer_from_the_profile_makes_no_job(namespaces, model):
    namespace, text = namespaces["known"], "How many rows are there?"
    model.script("route", route("known"), about=text)
    namespace.apply(manifests.question("rows", "orders", text))
    state = namespace.wait_for(is_settled, "researchquestion/rows")

    assert state["researchquestion/rows"]["status"]["facts"] == {"rows": 600}
    assert not run_of(state, "rows")["status"].get("attempts")
    assert (namespace.jobs("attempt"), model.steps(text)) == ([], ["route"])


def test_a_spent_budget_stalls_a_question(namespaces, model):
    namespace, text = namespaces["known"], "What does everything cost?"
    budget = yaml.safe_load((CHART / "values.yaml").read_text())["models"]["budget"]["dataset"]
    model.script("route", costing(budget, route("sql")), about=text)
    script_count(model, text)
    namespace.apply(manifests.question("costly", "orders", text))
    question = settled(namespace, "costly")

    assert (is_stalled(question), condition(question)["reason"]) == (True, "BudgetSpent")
    assert f"{budget} tokens" in condition(question)["message"]
    assert model.steps(text) == ["route"]


def test_a_dataset_gets_a_narrative_and_applying_it_again_makes_no_call(namespaces, model):
    namespace = namespaces["garden"]
    namespace.wait_for_answers("first", 4)
    assert namespace.report("first").document["narrative"] == NARRATIVE
    calls = model.requests()

    source, dataset = plants("first", 4)
    dataset["metadata"]["annotations"] = {"applied": "again"}
    # Its answer needs no model, and shows that the operator has been through the Dataset and its report again.
    namespace.apply(source, dataset, manifests.question("own", "first", "How is water spread?", program=DESCRIBE))
    namespace.wait_for_answers("first", 5)
    assert namespace.report("first").document["narrative"] == NARRATIVE
    assert model.requests() == calls


def test_memory_stays_in_its_namespace_and_can_be_turned_off(cluster, namespaces, model):
    garden = namespaces["garden"]
    embedded = f"""SELECT bool_and(embedding IS NOT NULL) FROM insights JOIN datasets ON datasets.id = dataset
                   WHERE namespace = '{garden.name}'"""
    wait_until(lambda: cluster.query(embedded) == "t", "the insights' embeddings")
    wait_until(lambda: cluster.query(embedded.replace("insights", "subjects")) == "t", "the subjects' embeddings")

    garden.apply(*plants("second", 1), *plants("forgetful", 1, memory=False))
    namespaces["talk"].apply(*plants("foreign", 1))
    names = ("second", "forgetful", "foreign")
    wait_until(lambda: all(model.requests("propose", f"Bed {name}") for name in names), "the proposals")
    learned = [finding["summary"] for finding in garden.report("first").findings]
    recalls = {name: any(each in model.prompt("propose", f"Bed {name}") for each in learned) for name in names}
    assert recalls == {"second": True, "forgetful": False, "foreign": False}


def test_a_follow_up_waits_for_the_earlier_answer_and_sees_it_after_a_restart(cluster, namespaces, model):
    namespace, frame = namespaces["talk"], tables.orders()
    first, second, third = "How many orders were placed?", "Only the western ones", "Only the gifts among those"
    script_count(model, first)
    script_count(model, second, "WHERE region = 'west'")
    script_count(model, third, "WHERE region = 'west' AND gift")
    namespace.apply(manifests.question("placed", "orders", first), follow_up("western", second, "placed"))
    namespace.wait_for(is_ready, "researchquestion/western")
    assert all("n = 600" in model.prompt(step, second) for step in ("route", "write"))

    cluster.restart_operator()
    namespace.apply(follow_up("gifts", third, "western"))
    west = frame[frame["region"] == "west"]
    assert settled(namespace, "gifts")["status"]["facts"] == {"n": west["gift"].sum()}
    prompt = model.prompt("write", third)
    assert [words for words in (first, second, "region = 'west'", f"n = {len(west)}") if words not in prompt] == []
    assert [len(model.requests("write", f"Question: {text}")) for text in (first, second, third)] == [1, 1, 1]
