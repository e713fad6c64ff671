"""Which values from the data reach a model."""

import pandas as pd
import pytest

from tests import manifests, tables
from tests.local.command_line import facts, reasons
from tests.scripted_model import conclusion, narrative, program, proposal, query, route

LABELS = {"east": "Quokka", "north": "Narwhal", "south": "Axolotl", "west": "Pangolin"}
PLANTED = [*LABELS.values(), "187.6543"]
EXTREMES = query("SELECT min(region) AS first, max(amount) AS most FROM orders")


def seen(model, values):
    """Each step that was sent one of the values, with that value."""
    return {(each["step"], value) for each in model.requests() for value in values if value in each["prompt"]}


@pytest.fixture
def planted(tmp_path):
    frame = tables.orders()
    frame.loc[0, "amount"] = 187.6543
    # A rise in one region only, so that built-in findings name its label.
    frame.loc[(frame["region"] == "east") & (frame["placed"] > "2024-06-01"), "shipping"] *= 3
    frame["region"] = frame["region"].map(LABELS)
    frame.to_csv(tmp_path / "orders.csv", index=False)
    return frame


@pytest.mark.parametrize("schema_only", ["true", "false"])
def test_schema_only_keeps_every_value_from_every_step(sonde, planted, model, schema_only):
    sonde.env["SONDE_LLM_SCHEMA_ONLY"] = schema_only
    model.script("propose", proposal({"Which region comes first?": ["region"]}))
    model.script("plan", "Look at the table.")
    model.script("write", program("result = float(df['region'].min())"))
    model.script("correct", EXTREMES)
    model.script("summarise", narrative("Regions differ."))
    recipe = {"recipe": {"compare": {"measure": "amount", "by": "region"}}}
    report = sonde.run_manifest(
        *manifests.csv_dataset("orders", planted, count=10),
        manifests.question("first", "orders", "Do regions differ?", program=recipe),
        manifests.question("next", "orders", "And the extremes?", followUp={"name": "first"}),
        flags=["--sample-rows", 5, "--strategy", "plannedScript"],
    )

    assert report.finding("And the extremes?")["facts"] == {"first": "Axolotl", "most": 187.6543}
    assert "Axolotl" in report.finding("And the extremes?")["summary"]
    if schema_only == "true":
        assert {"propose", "route", "plan", "write", "correct"} <= set(model.steps())
        assert seen(model, PLANTED) == set()
    else:
        assert {step for step, _ in seen(model, PLANTED)} == set(model.steps()) >= {"conclude", "summarise"}


def test_schema_only_keeps_an_earlier_result_from_a_follow_up(sonde, planted, model):
    sonde.env["SONDE_LLM_SCHEMA_ONLY"] = "true"
    model.script("route", route("sql"), route("known"))
    model.script("write", EXTREMES)
    for question in ("What are the extremes?", "Which came first?"):
        assert facts(sonde.ask("--conversation", "talk.json", question=question))["first"] == "Axolotl"
    assert "Asked: " in model.prompt("route")
    assert seen(model, PLANTED) == set()


@pytest.fixture
def emails(tmp_path):
    frame = pd.DataFrame({"email": [f"person{row}@example.com" for row in range(60)], "spent": range(60)})
    frame.to_csv(tmp_path / "orders.csv", index=False)


def test_personal_values_in_samples_tracebacks_and_results_are_masked(sonde, emails, model):
    model.script("write", program("result = float(df['email'].min())"))
    model.script("correct", query("SELECT email AS who, spent FROM orders ORDER BY spent DESC LIMIT 1"))
    model.script("conclude", conclusion("{who} spent {spent}."))
    answer = sonde.ask("--sample-rows", 5, "--conversation", "talk.json")
    sonde.ask("--conversation", "talk.json", "--max-attempts", 1, question="And in total?")

    assert reasons(answer) == ["TypeError", "Succeeded"]
    assert "person59@example.com spent 59." in answer["answer"]
    assert seen(model, ["@example.com", "person0", "person59"]) == set()


@pytest.mark.parametrize(
    "source",
    [
        "result = df.groupby('email')['spent'].sum().nlargest(2)",
        "result = df.set_index('email')['spent'].tail(2).to_dict()",
    ],
    ids=["labels", "names of facts"],
)
def test_personal_values_that_label_a_result_are_masked(sonde, emails, model, source):
    model.script("write", program(source))
    assert "person59@example.com" in sonde.ask()["answer"]
    assert seen(model, ["@example.com", "person59"]) == set()


def test_a_street_address_reaches_no_model_through_a_traceback_or_a_summary(sonde, model, tmp_path):
    frame = tables.orders().assign(address=[f"{row + 1} Quokka Street" for row in range(600)])
    frame.to_csv(tmp_path / "orders.csv", index=False)
    model.script("propose", proposal({"Where did the dearest order go?": ["address"]}))
    model.script("write", program("result = float(df.iloc[0, -1])"))
    model.script("correct", query("SELECT address AS place FROM orders ORDER BY amount DESC LIMIT 1"))
    model.script("conclude", conclusion("It went to {place}."))
    model.script("summarise", narrative("Regions differ."))
    report = sonde.run("orders.csv", "--questions", 4)

    assert "Quokka Street" in report.finding("Where did the dearest order go?")["summary"]
    assert {"correct", "summarise"} <= set(model.steps())
    assert seen(model, ["Quokka"]) == set()


@pytest.mark.parametrize(
    "source",
    ["result = df.groupby('address')['amount'].sum().nlargest(2)", "result = {'place': df.iloc[0, -1], 'n': len(df)}"],
    ids=["as the name of a fact", "from a column that is not named"],
)
def test_a_street_address_in_a_result_reaches_no_model(sonde, model, tmp_path, source):
    frame = tables.orders().assign(address=[f"{row + 1} Quokka Street" for row in range(600)])
    frame.to_csv(tmp_path / "orders.csv", index=False)
    model.script("write", program(source))
    assert "Quokka Street" in sonde.ask()["answer"]
    assert "conclude" in model.steps()
    assert seen(model, ["Quokka"]) == set()


def test_a_sensitive_column_hides_nothing_of_a_result_that_is_about_others(sonde, model, tmp_path):
    frame = tables.orders().assign(address=[f"{row + 1} Quokka Street" for row in range(600)])
    frame.to_csv(tmp_path / "orders.csv", index=False)
    means = "{f'mean_{name}': value for name, value in df.groupby('region')['amount'].mean().items()}"
    day = "pd.Timestamp(2024, 1, 1 + len(df) % 2)"
    model.script("write", program(f"result = {means} | {{'day': {day}.day_name(), 'in': str({day}.to_period('Q'))}}"))
    sonde.ask()
    words = ["Monday", "2024Q1", *[f"mean_{region}" for region in frame["region"].dropna().unique()]]
    assert [word for word in words if word not in model.prompt("conclude")] == []
