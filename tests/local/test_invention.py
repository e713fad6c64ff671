"""A number that a model makes up reaches no reader, whichever step it comes from."""

import json
import re

import pytest

from tests import manifests, tables
from tests.local.command_line import facts, reasons
from tests.reports import Page
from tests.scripted_model import conclusion, narrative, program, proposal, query, route

INVENTED = re.compile(r"73,?519")
STATING = query("SELECT count(*) AS n, 73519 AS revenue FROM orders")


@pytest.mark.parametrize(
    "reply",
    [
        STATING,
        program("result = {'n': len(df), 'revenue': 73519}"),
        program("guess = 73000 + 519\nresult = {'n': len(df), 'revenue': round(guess)}"),
        program("result = {'n': len(df), 'note': f'{len(df)} orders made 73519'}"),
    ],
    ids=["sql", "literal", "arithmetic", "text"],
)
def test_a_stated_value_is_no_fact(sonde, orders, model, reply):
    model.script("write", reply)
    model.script("conclude", conclusion("The {n} orders made 73519."))
    answer = sonde.ask()
    assert facts(answer) == {"n": 600}
    assert not INVENTED.search(answer["answer"])


@pytest.mark.parametrize(
    "reply",
    [
        program("result = {'revenue of 73519 in all': len(df)}"),
        query('SELECT count(*) AS "revenue of 73519 in all" FROM orders'),
    ],
    ids=["python", "sql"],
)
def test_a_number_in_the_name_of_a_fact_is_in_no_answer(sonde, orders, model, reply):
    model.script("write", reply)
    model.script("correct", query("SELECT count(*) AS n FROM orders"))
    answer = sonde.ask()["answer"]
    assert "600" in answer
    assert not INVENTED.search(answer)


@pytest.mark.parametrize("stated", ["73519", "'73519 dollars'"])
def test_a_number_stated_in_each_row_of_a_table_is_in_no_answer(sonde, orders, model, stated):
    model.script("write", query(f"SELECT region, count(*) AS n, {stated} AS revenue FROM orders GROUP BY region"))
    answer = sonde.ask()
    assert not INVENTED.search(answer["answer"])
    assert answer["table"]["columns"] == ["region", "n"]


def test_a_program_that_only_states_its_answer_is_rejected(sonde, orders, model):
    model.script("write", program("rows = len(df)\nresult = 73519"))
    assert reasons(sonde.ask("--max-attempts", 1)) == ["Rejected"]


def test_a_number_from_the_question_may_be_said_again(sonde, orders, model):
    model.script("write", query("SELECT count(*) AS n, 150 AS cut FROM orders WHERE amount > 150"))
    assert facts(sonde.ask(question="How many are over 150?")) == {"n": (orders["amount"] > 150).sum(), "cut": 150}


def test_a_model_that_invents_in_every_reply_gets_no_number_into_a_report(sonde, model):
    honest, refused = "What do the orders bring in?", "Did it rain?"
    model.script("propose", proposal({"Why did 73519 orders fail?": ["amount"], honest: ["amount"]}))
    model.script("route", route("none"), about=refused)
    model.script("write", "It lacks the 73519 readings of rain.", about=refused)
    model.script("write", STATING)
    model.script("conclude", conclusion("The {n} orders made 73519.", "Expect 73,519 more."))
    model.script("summarise", narrative("The shop made 73519."))
    report = sonde.run_manifest(
        *manifests.csv_dataset("orders", tables.orders(), count=4), manifests.question("rain", "orders", refused)
    )

    assert set(model.steps()) == {"propose", "route", "write", "conclude", "summarise"}
    assert report.finding(honest)["facts"] == {"n": 600}
    assert [failed["reason"] for failed in report.document["failed"]] == ["Unanswerable"]
    # A program is shown as it was written, in a block of code.
    page = Page(re.sub(r"(?s)<pre.*?</pre>", "", report.html)).text
    markdown = re.sub(r"(?s)```.*?```", "", report.markdown)
    entries = [each | {"program": None, "attempts": None} for each in report.findings + report.document["failed"]]
    data = json.dumps(report.document | {"findings": entries, "failed": None})
    assert [INVENTED.findall(text) for text in (page, markdown, data)] == [[], [], []]
