"""A number that is not among a run's facts never reaches its insight."""

import pytest

from tests import manifests, tables
from tests.local.command_line import facts
from tests.scripted_model import conclusion, program

COUNT = program("print('about', 8000 + 642)\nresult = {'rows': len(df)}")


@pytest.mark.parametrize("summary", ["We counted {rows} orders.", "We counted 600 orders."])
def test_a_fact_passes_whether_it_is_cited_or_written_out(sonde, orders, model, summary):
    model.script("write", COUNT)
    model.script("conclude", conclusion(summary))
    assert "We counted 600 orders." in sonde.ask()["answer"]
    assert len(model.requests("conclude")) == 1


@pytest.mark.parametrize(
    "claim",
    ["7531 orders", "601 orders", "{rows} orders, up 37.5%", "$4,217 of orders", "8642 orders", "{revenue} orders"],
    ids=["invented", "nearly right", "beside a fact", "money", "only printed", "unknown fact"],
)
def test_a_model_that_insists_on_another_number_gives_way_to_a_template(sonde, orders, model, claim):
    model.script("write", COUNT)
    model.script("conclude", conclusion(f"We counted {claim}."))
    answer = sonde.ask()

    assert facts(answer) == {"rows": 600}
    assert "We counted" not in answer["answer"]
    assert "600" in answer["answer"]
    assert len(model.requests("conclude")) == 2


def test_a_model_that_mends_its_number_is_heard(sonde, orders, model):
    model.script("write", COUNT)
    model.script("conclude", conclusion("We counted 7531 orders."), conclusion("We counted {rows} orders."))
    assert "We counted 600 orders." in sonde.ask()["answer"]
    assert "7531" in model.requests("conclude")[1]["prompt"]


def test_an_invented_number_in_a_takeaway_is_in_no_report(sonde, model):
    model.script("write", COUNT)
    model.script("conclude", conclusion("We counted {rows} orders.", "Expect 7531 more next year."))
    question = manifests.question("count", "orders", "How many orders are there?")
    report = sonde.run_manifest(*manifests.csv_dataset("orders", tables.orders()), question)

    assert "600" in report.finding("How many orders are there?")["summary"]
    assert not report.mentions("7531 more")
