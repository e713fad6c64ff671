"""The ways to an answer, and the charts that come with them."""

import json

import pytest

from tests.local.command_line import facts, languages, reasons
from tests.recipe_facts import assert_agrees_with_pandas
from tests.scripted_model import program, query, route

BY_REGION = query("SELECT region, avg(amount) AS amount FROM orders GROUP BY region")
COUNT = query("SELECT count(*) AS n FROM orders")
WRITTEN = [("python", program("result = {'n': len(df)}")), ("sql", COUNT)]


@pytest.mark.parametrize(("way", "reply"), WRITTEN, ids=["python", "sql"])
def test_the_model_is_asked_for_the_language_that_it_chose(sonde, orders, model, way, reply):
    model.script("route", route(way))
    model.script("write", reply)
    answer = sonde.ask()
    assert (answer["route"], languages(answer), facts(answer)) == ({"way": way, "plot": False}, [way], {"n": 600})
    assert f"```{way}" in model.prompt("write")


def test_a_fixed_route_costs_no_call(sonde, orders, model):
    model.script("write", COUNT)
    assert sonde.ask("--route", "sql")["route"]["way"] == "sql"
    assert model.steps()[0] == "write"


def test_a_recipe_is_worded_with_no_call(sonde, orders, model):
    recipe = {"compare": {"measure": "amount", "by": "region"}}
    model.script("route", route("recipe"))
    model.script("write", json.dumps(recipe))
    answer = sonde.ask(question="Where do people splash out?")
    assert (languages(answer), model.steps()) == (["recipe"], ["route", "write"])
    assert_agrees_with_pandas(orders, recipe, facts(answer))


def test_the_profile_answers_with_no_program(sonde, orders, model):
    model.script("route", route("known"))
    answer = sonde.ask(question="How many rows are there?")
    assert (facts(answer), answer["attempts"], model.steps()) == ({"rows": 600}, [], ["route"])


def test_a_question_with_a_filter_is_not_answered_from_the_profile(sonde, orders, model):
    model.script("route", route("known"))
    model.script("write", program("result = {'n': (df['region'] == 'west').sum()}"))
    assert facts(sonde.ask(question="How many rows are in the west?")) == {"n": (orders["region"] == "west").sum()}


def test_a_question_that_the_data_cannot_answer_is_told_so(sonde, orders, model):
    model.script("route", route("none"))
    model.script("write", "No column holds the weather.")
    answer = sonde.ask(question="Did it rain?")
    assert (answer["reason"], answer["attempts"]) == ("Unanswerable", [])
    assert "No column holds the weather." in answer["message"]


@pytest.mark.parametrize("reply", [route("none"), "Hard to say."], ids=["doubt", "nonsense"])
def test_a_poor_route_does_not_keep_a_program_from_running(sonde, orders, model, reply):
    model.script("route", reply)
    model.script("write", COUNT)
    assert facts(sonde.ask()) == {"n": 600}


@pytest.mark.parametrize(
    ("question", "plot"), [("Plot the number of rows", False), ("How many rows are there?", True)], ids=["word", "tag"]
)
def test_a_request_for_a_chart_always_runs_a_program(sonde, orders, model, question, plot):
    model.script("route", route("known", plot))
    model.script("write", BY_REGION)
    answer = sonde.ask("--chart", "chart.svg", question=question)
    assert (reasons(answer), answer["route"]["plot"]) == (["Succeeded"], True)
    chart = (sonde.folder / "chart.svg").read_text()
    assert "<svg" in chart and "west" in chart


def test_a_result_with_nothing_to_draw_is_corrected_and_a_programs_own_chart_is_saved(sonde, orders, model):
    model.script("write", COUNT)
    model.script("correct", program("import matplotlib.pyplot as plt\nplt.hist(df['amount'])\nresult = len(df)"))
    answer = sonde.ask("--chart", "chart.png", question="Draw a histogram of amount")
    assert reasons(answer) == ["MalformedResult", "Succeeded"]
    assert (sonde.folder / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_saving_a_chart_that_does_not_exist_fails_after_the_answer(sonde, orders):
    done = sonde("ask", "orders.csv", "How many rows are there?", "--chart", "chart.svg", check=False)
    assert done.returncode > 0
    assert "600" in done.stdout and "no chart" in done.stderr
    assert list(sonde.folder.glob("chart.*")) == []
