"""How a model is asked to write, and what it is shown."""

import contextlib
import sqlite3

import pytest

from tests import manifests, tables
from tests.local.command_line import facts
from tests.scripted_model import program, query

PLAN = "Count the rows of the table."
COUNT = query("SELECT count(*) AS n FROM data")


@pytest.mark.parametrize("strategy", ["script", "function", "plannedScript", "plannedFunction"])
def test_a_strategy_sets_the_plan_and_the_form_of_the_program(sonde, orders, model, strategy):
    is_planned, is_function = strategy.startswith("planned"), strategy.lower().endswith("function")
    model.script("plan", PLAN)
    model.script("write", program("def analyze(df):\n    return len(df)" if is_function else "result = len(df)"))
    answer = sonde.ask("--strategy", strategy)

    assert facts(answer) == {"result": 600}
    assert (answer["plan"], len(model.requests("plan"))) == ((PLAN, 1) if is_planned else (None, 0))
    assert (PLAN in model.prompt("write"), "analyze(df)" in model.prompt("write")) == (is_planned, is_function)


@pytest.mark.parametrize(("flags", "rows"), [([], 0), (["--sample-rows", 3], 3)])
def test_the_model_sees_as_many_rows_as_asked(sonde, orders, model, flags, rows):
    model.script("write", COUNT)
    sonde.ask(*flags)
    assert model.prompt("write").count("\nRow: ") == rows


@pytest.mark.parametrize(("flags", "is_shown"), [([], True), (["--no-descriptions"], False)])
def test_descriptions_can_be_held_back(sonde, model, flags, is_shown):
    model.script("write", COUNT)
    columns = [{"name": "amount", "description": "Paid in florins"}]
    dataset = manifests.csv_dataset("orders", tables.orders(), description="A web shop", columns=columns)
    sonde.run_manifest(*dataset, manifests.question("count", "orders", "How many?"), flags=flags)
    assert [words in model.prompt("write") for words in ("A web shop", "Paid in florins")] == [is_shown] * 2


def test_many_tables_are_narrowed_to_the_relevant_ones_and_their_join_partners(sonde, model):
    others = [f"{kind}_{part}" for kind in ("bird", "fish", "tree", "moth", "frog") for part in "abcdef"]
    with contextlib.closing(sqlite3.connect(sonde.folder / "zoo.sqlite")) as database, database:
        for name in others:
            database.execute(f"CREATE TABLE {name} AS SELECT 'many' AS sightings, 1.5 AS wingspan")
        database.execute("CREATE TABLE qx (qx_id integer PRIMARY KEY, zk text)")
        database.execute("CREATE TABLE invoices (id integer PRIMARY KEY, qx_id integer REFERENCES qx, total real)")
        database.executemany("INSERT INTO qx VALUES (?, ?)", [(key, "ab"[key % 2]) for key in range(20)])
        database.executemany("INSERT INTO invoices VALUES (?, ?, 2.5)", [(key, key % 20) for key in range(100)])
    model.script("write", query("SELECT sum(total) AS total FROM invoices JOIN qx USING (qx_id)"))
    # The other tables all match these words better than the partner does.
    answer = sonde.ask(question="What is the total of invoices, for sightings of any wingspan?", file="zoo.sqlite")

    assert facts(answer) == {"total": 250}
    assert "invoices" in answer["tables"][:15]
    assert answer["tables"][15:] == ["qx"]
    prompt = model.prompt("write")
    assert {name for name in others if name in prompt} == set(answer["tables"]) - {"invoices", "qx"}
    assert 'Join: "invoices"."qx_id" = "qx"."qx_id"' in prompt
