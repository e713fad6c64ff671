"""A provider's settings, what it costs, and what happens when it fails."""

import pytest

from tests.local.command_line import facts
from tests.scripted_model import conclusion, costing, program, proposal, query, route

COUNT = query("SELECT count(*) AS n FROM orders")


@pytest.fixture
def counting(orders, model):
    model.script("write", COUNT)
    model.script("conclude", conclusion("There are {n}."))
    return model


def test_each_step_may_have_its_own_model(sonde, counting):
    sonde.env["SONDE_LLM_STEPS"] = "route=small, conclude=fluent"
    sonde.ask()
    models = {request["step"]: request["model"] for request in counting.requests()}
    assert models == {"route": "small", "write": "scripted", "conclude": "fluent"}


@pytest.mark.parametrize(("name", "value"), [("STEPS", "dream=small"), ("BUDGET", "lots"), ("SCHEMA_ONLY", "yes")])
def test_a_faulty_setting_is_named_before_any_call(sonde, counting, name, value):
    sonde.env[f"SONDE_LLM_{name}"] = value
    done = sonde("ask", "orders.csv", "How many?", check=False)
    assert done.returncode > 0
    assert f"SONDE_LLM_{name}" in done.stderr
    assert counting.requests() == []


@pytest.mark.parametrize("preset", ["openrouter", "gemini", "groq", "openai", "ollama", "vllm"])
def test_a_preset_sends_one_token_cap_under_the_name_that_its_api_takes(sonde, counting, preset):
    sonde.env |= {"SONDE_LLM_PRESET": preset, "SONDE_LLM_MAX_TOKENS": "321"}
    sonde.ask()
    field = "max_completion_tokens" if preset == "openai" else "max_tokens"
    assert [request["caps"] for request in counting.requests()] == [{field: 321}] * 3


def test_calls_tokens_and_retries_are_counted_for_each_step(sonde, orders, model):
    model.script("route", 429, 503, route("sql"))
    model.script("write", costing(700, COUNT))
    model.script("conclude", conclusion("There are 7531."), conclusion("There are {n}."))
    answer = sonde.ask()
    assert answer["usage"] == {
        "route": {"calls": 1, "retries": 2, "prompt_tokens": 100, "completion_tokens": 20},
        "write": {"calls": 1, "retries": 0, "prompt_tokens": 700, "completion_tokens": 20},
        "conclude": {"calls": 2, "retries": 0, "prompt_tokens": 200, "completion_tokens": 40},
    }
    assert [call["request"]["step"] for call in answer["calls"]] == ["route", "write", "conclude", "conclude"]
    assert answer["calls"][1]["reply"]["text"] == COUNT


def test_a_spent_budget_stops_the_calls_and_says_so(sonde, counting):
    sonde.env["SONDE_LLM_BUDGET"] = "120"
    answer = sonde.ask()
    assert (answer["reason"], counting.steps()) == ("BudgetSpent", ["route"])
    assert "120 tokens" in answer["message"]


def test_a_result_that_is_paid_for_is_given_though_the_budget_ends(sonde, counting):
    sonde.env["SONDE_LLM_BUDGET"] = "240"
    assert (facts(sonde.ask()), counting.steps()) == ({"n": 600}, ["route", "write"])


def test_the_default_budget_is_finite_and_a_report_says_when_it_is_spent(sonde, orders, model):
    model.script("propose", costing(10**9, proposal({"What do the orders bring in?": ["amount"]})))
    report = sonde.run("orders.csv", "--questions", 2)
    assert model.steps() == ["propose"]
    assert [failed["reason"] for failed in report.document["failed"]] == ["BudgetSpent"]
    assert "budget" in report.page.text


@pytest.mark.parametrize(("reply", "cause"), [(503, "503"), (401, "401"), ("Eh?", "no usable question")])
def test_a_model_that_fails_leaves_a_report_that_says_so(sonde, orders, model, reply, cause):
    model.script("propose", reply)
    report = sonde.run("orders.csv", "--questions", 2)
    assert len(report.findings) == 2
    (notice,) = report.document["notices"]
    assert cause in notice and cause in report.markdown
    assert notice in report.page.text


def test_a_key_that_is_a_plain_word_stays_in_a_program(sonde, orders, model):
    sonde.env["SONDE_LLM_API_KEY"] = "east"
    model.script("write", program("result = (df['region'] == 'east').sum()"))
    assert facts(sonde.ask()) == {"result": (orders["region"] == "east").sum()}
