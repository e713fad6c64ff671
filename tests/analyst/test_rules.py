"""Findings that need a rule of their own, and those that must not be made."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.analyst import tables
from tests.analyst.analyst import facts_of
from tests.tables import days


@pytest.fixture
def rng():
    return np.random.default_rng(40)


def cases(rng, rows=900):
    """Those of the network team stay open longest."""
    opened, team = pd.Series(pd.to_datetime(days(rng, rows, 730))), rng.choice(["apps", "desk", "network"], rows)
    closed = opened + pd.to_timedelta(1 + rng.poisson(np.where(team == "network", 9, 4)), unit="D")
    return pd.DataFrame({"opened": opened, "closed": closed, "team": team})


def test_a_threshold_in_one_segment_is_found_and_names_it(analyst, rng):
    plan, fee = rng.choice(["monthly", "yearly"], 4000), rng.uniform(20, 120, 4000).round(2)
    churned = rng.random(4000) < np.where(plan == "monthly", np.where(fee > 80, 0.6, 0.2), 0.08)
    frame = pd.DataFrame({"plan": plan, "fee": fee, "churned": churned})
    report = analyst.report(frame)
    (finding,) = [each for each in report.about("fee", "churned") if "only" in each["program"]["recipe"]]
    assert finding["summary"].startswith("Where plan is monthly, ")
    assert (finding["facts"]["shape"], finding["facts"]["low_cut"]) == ("step", pytest.approx(80, abs=3))
    report.assert_agrees_with(frame)


def test_an_end_before_its_start_is_called_impossible(analyst, rng):
    frame = cases(rng)
    frame.loc[:19, "closed"] = frame["opened"] - pd.Timedelta(days=2)
    report = analyst.report(frame)
    assert "closed is before opened in 20 of 900 rows, which looks impossible." in [
        finding["summary"][0].lower() + finding["summary"][1:] for finding in report.findings
    ]
    report.assert_agrees_with(frame)


def test_a_duration_leaves_out_the_rows_that_have_not_ended(analyst, rng):
    frame = cases(rng)
    frame.loc[::5, "closed"] = pd.NaT
    report = analyst.report(frame)
    facts = report.about("opened", "closed", "team")[0]["facts"]
    assert (facts["top_group"], facts["rows"]) == ("network", 720)
    assert not report.mentions("looks impossible")
    report.assert_agrees_with(frame)


@pytest.mark.parametrize(("slope", "is_reversed"), [(-1.5, True), (0, False)])
def test_a_link_is_said_to_reverse_only_if_it_does_with_a_column_held_equal(analyst, rng, slope, is_reversed):
    ward, own = rng.integers(0, 3, 1500), rng.normal(size=1500)
    stay = 20 + 6 * ward + slope * own + rng.normal(size=1500)
    frame = pd.DataFrame({"ward": [f"ward {code}" for code in ward], "dose": 10 + 3 * ward + own, "stay": stay})
    recipe = {"correlate": {"x": "dose", "y": "stay", "holding": "ward"}}
    answer = analyst.sonde.ask(file=analyst.write(frame), recipe=recipe)
    centred = frame[["dose", "stay"]] - frame.groupby("ward").transform("mean")
    within, overall = (np.polyfit(rows["dose"], rows["stay"], 1)[0] for rows in (centred, frame))
    # Sonde clamps the farthest values first.
    assert answer["facts"]["left_when_held"] == pytest.approx(within / overall, abs=0.05)
    assert answer["facts"].get("is_reversed", False) == is_reversed
    assert any("runs the other way" in takeaway for takeaway in answer["takeaways"]) == is_reversed


def test_a_finding_that_only_copies_of_a_row_make_is_none(analyst):
    frame = tables.readings()
    windy = frame[frame["place"] == "town"].nlargest(5, "wind").iloc[[4] * 90]
    # Copies that lie together would already be allowed for as rows that are close in order.
    frame = pd.concat([frame, windy], ignore_index=True).sample(frac=1, random_state=1)
    assert analyst.facts(frame, {"compare": {"measure": "wind", "by": "place"}})["p_value"] < 1e-4
    report = analyst.report(frame)
    assert not report.about("wind", "place")
    assert [facts["repeats"] for facts in facts_of(report, "duplicates")] == [90]


@pytest.mark.parametrize(
    ("recipe", "slip"),
    [
        ({"compare": {"measure": "wind", "by": "place", "minrows": 5}}, "minrows"),
        ({"compare": {"measure": "wind", "by": "place"}, "wieght": "pressure"}, "wieght"),
    ],
    ids=["in the analysis", "beside it"],
)
def test_a_misspelled_field_of_a_recipe_is_refused(analyst, recipe, slip):
    (analyst.sonde.folder / "recipe.json").write_text(json.dumps(recipe))
    done = analyst.sonde("ask", analyst.write(tables.readings()), "Why?", "--program", "recipe.json", check=False)
    assert done.returncode > 0
    assert slip in done.stderr


@pytest.mark.parametrize(("measure", "is_noise"), [("pressure", True), ("temperature", False)])
def test_only_a_comparison_of_noise_says_that_it_could_be_chance(analyst, measure, is_noise):
    recipe = {"compare": {"measure": measure, "by": "place"}}
    answer = analyst.sonde.ask(file=analyst.write(tables.readings()), recipe=recipe)
    assert ("could be chance" in answer["answer"]) == is_noise


def trend_of_towns(analyst, slopes, wave):
    """Each town has its own slope, and all share a wave with a value for each year."""
    frame = pd.DataFrame(
        {"day": pd.Timestamp(2000 + year, 1, 1), "town": f"town {town}", "level": 50 + slope * year + shared}
        for town, slope in enumerate(slopes)
        for year, shared in enumerate(wave)
    )
    return analyst.facts(frame, {"trend": {"time": "day", "measure": "level", "period": "year", "panel": "town"}})


def test_a_panels_trend_takes_its_interval_from_the_entities_slopes(analyst, rng):
    slopes = rng.normal(1, 0.2, 40)
    facts = trend_of_towns(analyst, slopes, [3, -3] * 6)
    margin = 11 * stats.t.ppf(0.975, 39) * stats.sem(slopes)
    assert (facts["shape"], facts["effect_high"] - facts["effect"]) == ("rise", pytest.approx(margin, rel=1e-3))


def test_a_panels_significant_change_has_an_interval_without_zero(analyst, rng):
    facts = trend_of_towns(analyst, rng.normal(1, 0.2, 40), 3 * np.sin(np.arange(12) / 2))
    assert facts["p_value"] < 1e-6
    assert facts["effect_low"] > 0
