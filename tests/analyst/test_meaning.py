"""What the analyst takes rows, measures, periods and keys to be, with no hints."""

import numpy as np
import pandas as pd
import pytest

from tests.analyst import tables
from tests.analyst.analyst import facts_of, kinds, meaning, summed


def test_a_ratio_is_weighted_by_its_denominator(analyst):
    frame = tables.districts()
    report = analyst.report(frame)
    assert {"column": "yes_share", "kind": "ratio", "denominator": "votes"} in meaning(report)["measures"]
    overall = facts_of(report, "describe", column="yes_share")[0]
    assert overall["mean"] == pytest.approx(frame["yes"].sum() / frame["votes"].sum(), abs=1e-6)
    assert overall["mean_of_rows"] == pytest.approx(frame["yes_share"].mean())
    assert "yes_share" not in summed(report)
    report.assert_agrees_with(frame)


def test_a_running_total_is_never_summed(analyst):
    report = analyst.report(tables.clinics())
    assert kinds(report)["given"] == "runningTotal"
    assert "given" not in summed(report)
    assert not report.about("given", "day")


def test_a_running_total_that_follows_its_own_increments_is_no_finding(analyst):
    assert not analyst.report(tables.clinics()).about("given", "doses")


def test_a_last_day_with_fewer_entities_is_no_fall(analyst):
    report = analyst.report(tables.clinics())
    assert (meaning(report)["time"], meaning(report)["panel"]) == ("day", "clinic")
    assert meaning(report)["last_period"] == {"time": "2024-04-29", "entities": 5, "usual": 30}
    assert not report.about("day")


def test_large_entities_that_join_late_make_no_trend(analyst):
    frame = tables.clinics().drop(columns="given")
    is_large = frame.groupby("clinic")["doses"].transform("mean") > 280
    report = analyst.report(frame[~is_large | (frame["day"] >= "2024-03-01")])
    assert not report.about("day", "doses")


def test_an_entitys_attribute_is_tested_between_entities(analyst):
    frame = tables.clinics().drop(columns="given")
    by_chance = analyst.report(frame)
    assert meaning(by_chance)["attributes"] == [["clinic", ["owner"]]]
    assert not [finding for finding in by_chance.about("owner", "doses") if finding["significant"]]

    real = analyst.report(frame.assign(doses=frame["doses"] + 400 * (frame["owner"] == "city")))
    assert [facts["rows"] for facts in facts_of(real, "compare", measure="doses", by="owner")] == [30]


def test_a_count_column_weights_the_rows(analyst):
    frame = tables.admissions()
    report = analyst.report(frame)
    assert kinds(report)["count"] == "weight"
    assert report.about("decision", "faculty")[0]["facts"]["rows"] == frame["count"].sum()
    report.assert_agrees_with(frame)


def test_months_that_are_only_begun_make_no_trend_or_spike(analyst):
    report = analyst.report(tables.visits())
    assert not report.about("day")
    (flow,) = facts_of(report, "trend", time="day")
    assert (flow["shape"], flow["first_period"], flow["last_period"]) == ("flat", "2023-02", "2025-05")


def test_a_measure_is_summed_at_its_own_grain(analyst):
    shop = tables.shop()
    report = analyst.report(shop)
    links = {(link["from"], link["table"]) for each in report.document["meanings"] for link in each["links"]}
    assert links == {("invoice_id", "invoices"), ("track_id", "tracks"), ("genre_id", "genres")}
    totals = [facts["sum"] for facts in facts_of(report, "describe") if "sum" in facts]
    assert pytest.approx(shop["invoices"]["total"].sum()) in totals
    assert not any(name.endswith(".total") for name in summed(report))
    report.assert_agrees_with(shop)


def test_a_leader_two_keys_away_is_named(analyst):
    assert "Jazz" in [facts["top_value"] for facts in facts_of(analyst.report(tables.shop()), "share")]


def test_parents_with_no_children_are_a_finding(analyst):
    assert 100 in [finding["facts"].get("count") for finding in analyst.report(tables.shop()).about("track_id")]


def test_a_parents_total_of_its_children_is_no_finding(analyst):
    assert not analyst.report(tables.shop()).about("total", "quantity")


def test_no_headline_figure_is_given_twice(analyst):
    figures = [(each["label"], each["value"]) for each in analyst.report(tables.shop()).document["headline"]]
    assert len(figures) == len(set(figures))


def test_a_sentinel_is_left_out_and_its_influence_stated(analyst):
    frame = tables.readings()
    frame.loc[::30, "temperature"] = -999
    report = analyst.report(frame)
    assert [(each["kind"], each["rows"]) for each in report.document["warnings"]] == [("sentinel", 30)]
    facts = report.about("place", "temperature")[0]["facts"]
    assert (facts["rows"], facts["rows_with_omitted"]) == (870, 900)
    assert facts["effect_with_omitted"] != pytest.approx(facts["effect"])
    report.assert_agrees_with(frame)


def test_a_cap_is_kept_and_its_influence_stated(analyst):
    frame = tables.readings()
    frame["temperature"] = frame["temperature"].clip(upper=18)
    report = analyst.report(frame)
    assert [(each["kind"], each["column"]) for each in report.document["warnings"]] == [("cap", "temperature")]
    facts = report.about("place", "temperature")[0]["facts"]
    assert (facts["rows"], facts["rows_without_doubted"]) == (900, (frame["temperature"] < 18).sum())


@pytest.mark.parametrize("label", ["Total", "Nationwide"])
def test_subtotal_rows_are_not_counted_twice(analyst, label):
    rng = np.random.default_rng(30)
    index = pd.MultiIndex.from_product([range(1995, 2025), list("ABCDEF")], names=["year", "branch"])
    parts = pd.DataFrame({"sales": rng.poisson(np.tile([900, 300, 250, 200, 150, 100], 30))}, index).reset_index()
    totals = parts.groupby("year", as_index=False)["sales"].sum().assign(branch=label)
    report = analyst.report(pd.concat([parts, totals]).sort_values("year", kind="stable"))
    assert meaning(report)["not_real"] == [{"column": "branch", "is": label}]
    assert {facts["rows"] for _, facts in report.recipes()} <= {180}
    assert report.about("branch", "sales")


def test_rows_that_differ_only_in_their_id_are_duplicates(analyst):
    frame = tables.readings()
    frame = pd.concat([frame, frame.iloc[[7] * 28]], ignore_index=True)
    (facts,) = facts_of(analyst.report(frame.assign(reading_id=frame.index + 1)), "duplicates")
    assert (facts["repeats"], facts["most_copies"]) == (28, 29)


def test_a_code_and_its_label_are_no_finding_and_say_a_thing_once(analyst):
    frame = tables.readings()
    report = analyst.report(frame.assign(code=frame["place"].map({"harbour": "HB", "hill": "HL", "town": "TW"})))
    assert not report.about("code", "place")
    assert len(report.about("code", "temperature") + report.about("place", "temperature")) == 1


@pytest.mark.parametrize(
    "formula", ["temperature * 1.8 + 32", "temperature + wind", "wind * pressure", "wind / pressure"]
)
def test_a_column_computed_from_others_is_no_finding(analyst, formula):
    frame = tables.readings()
    report = analyst.report(frame.assign(computed=frame.eval(formula).round(6)))
    assert not [finding for name in frame if name in formula for finding in report.about("computed", name)]
