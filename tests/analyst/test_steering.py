"""How a goal, a target, a mute and each override change the report."""

import pandas as pd
import pytest

from tests.analyst import tables
from tests.analyst.analyst import facts_of, kinds, meaning, summed

CUSTOMERS = tables.customers()
HONEST = CUSTOMERS.drop(columns="refund")


def test_a_goal_brings_what_it_names_to_the_top(analyst):
    assert "latency" not in analyst.report(HONEST).findings[0]["columns"]
    assert "latency" in analyst.report(HONEST, "--goal", "Where is latency worst?").findings[0]["columns"]


def test_a_target_opens_the_report_with_what_drives_it(analyst):
    first = analyst.report(HONEST, "--target", "churned").findings[0]
    assert first["program"]["recipe"]["drivers"]["target"] == "churned"
    assert (first["facts"]["first"], first["facts"]["drivers"], first["facts"].get("leakage")) == ("plan", 1, None)


@pytest.mark.parametrize(
    "leak",
    [CUSTOMERS["refund"], CUSTOMERS["churned"].map({True: "left", False: "stayed"}).mask(CUSTOMERS.index < 9, "left")],
    ids=["an amount", "a label"],
)
def test_a_near_perfect_predictor_is_set_apart_as_leakage(analyst, leak):
    (facts,) = facts_of(analyst.report(HONEST.assign(later=leak), "--target", "churned"), "drivers")
    assert (facts["first"], facts.get("leakage")) == ("plan", "later")


@pytest.mark.parametrize("flag", ["--target", "--time", "--entity"])
def test_naming_a_column_that_is_not_there_is_an_error(analyst, flag):
    done = analyst.sonde("run", analyst.write(HONEST), flag, "absent", check=False)
    assert done.returncode > 0
    assert "absent" in done.stderr


@pytest.mark.parametrize("key", ["id", "question"])
def test_a_muted_finding_leaves_and_the_others_stay(analyst, key):
    first, *others = [finding for finding in analyst.report(HONEST).findings if finding["significant"]]
    by_flag = analyst.report(HONEST, "--mute", first[key])
    by_spec = analyst.report_with(HONEST, questions={"mute": [first[key]]})
    for report in (by_flag, by_spec):
        assert [each["id"] for each in report.findings if each["significant"]] == [each["id"] for each in others]


def test_the_time_can_be_chosen_or_denied(analyst):
    tickets = tables.tickets()
    assert meaning(analyst.report(tickets, "--time", "closed"))["time"] == "closed"
    timeless = analyst.report(tickets, "--time", "none")
    assert meaning(timeless)["time"] is None
    assert not [facts for kind in ("trend", "spike", "season") for facts in facts_of(timeless, kind)]


def test_the_entity_can_be_chosen_or_denied(analyst):
    frame = tables.clinics()
    frame["ward"] = frame["clinic"].str.replace("Clinic", "Ward")
    assert meaning(analyst.report(frame, "--entity", "ward"))["panel"] == "ward"
    independent = analyst.report(frame, "--entity", "none")
    assert meaning(independent)["panel"] is None
    assert not [recipe for recipe, _ in independent.recipes() if "entity" in recipe]


def test_incomplete_periods_can_be_kept(analyst):
    frame = tables.visits()
    trends = facts_of(analyst.report_with(frame, keepIncompletePeriods=True), "trend", time="day")
    assert {(facts["rows"], facts["incomplete_periods"]) for facts in trends} == {(len(frame), 0)}


def test_a_column_called_an_id_is_no_measure(analyst):
    report = analyst.report(HONEST, "--role", "girth=id")
    assert "girth" not in kinds(report)
    assert not [finding for finding in report.about("girth") if "correlate" in finding["program"]["recipe"]]


def test_a_number_called_a_category_is_compared_by(analyst):
    frame = tables.readings()
    frame["place"] = frame["place"].map({"harbour": 0, "hill": 20, "town": 40}) + frame.index % 8
    assert facts_of(analyst.report(frame, "--role", "place=category"), "compare", by="place", measure="temperature")


@pytest.mark.parametrize("kind", ["additive", "level", "ratio", "runningTotal", "weight"])
def test_a_measures_kind_can_be_set_and_only_an_additive_one_is_summed(analyst, kind):
    report = analyst.report_with(tables.districts(), columns=[{"name": "votes", "measure": kind}])
    assert kinds(report)["votes"] == kind
    assert kind == "weight" or ("votes" in summed(report)) == (kind == "additive")


def test_a_denominator_can_be_named(analyst):
    frame = tables.districts().drop(columns="yes").rename(columns={"votes": "base"})
    report = analyst.report_with(frame, columns=[{"name": "yes_share", "measure": "ratio", "denominator": "base"}])
    expected = (frame["yes_share"] * frame["base"]).sum() / frame["base"].sum()
    assert facts_of(report, "describe", column="yes_share")[0]["mean"] == pytest.approx(expected)


def test_a_key_can_be_named_or_denied(analyst):
    shop = tables.shop()
    shop["lines"] = shop["lines"].rename(columns={"track_id": "item"})
    hints = [
        {"name": "item", "references": "tracks.track_id"},
        {"name": "invoice_id", "table": "lines", "references": "none"},
    ]
    links = meaning(analyst.report_with(shop, columns=hints), "lines")["links"]
    assert links == [{"from": "item", "table": "tracks", "to": "track_id"}]


@pytest.mark.parametrize(("values", "rows"), [([], 930), (["-999", "13.5"], 870)], ids=["all real", "one more"])
def test_the_values_that_are_not_real_can_be_listed(analyst, values, rows):
    frame = tables.readings().query("temperature != 13.5")
    frame = pd.concat([frame[:870], frame[:30].assign(temperature=-999), frame[30:60].assign(temperature=13.5)])
    report = analyst.report_with(frame, columns=[{"name": "temperature", "notReal": values}])
    assert [each["is"] for each in meaning(report)["not_real"]] == values
    assert report.about("temperature", "place")[0]["facts"]["rows"] == rows
