"""A sentence claims what its numbers show, and no more."""

import numpy as np
import pandas as pd
import pytest

from tests.analyst.analyst import summed


@pytest.fixture
def rng():
    return np.random.default_rng(8)


def ask(analyst, frame, recipe):
    return analyst.sonde.ask(file=analyst.write(frame), recipe=recipe)


def months(revenue):
    return pd.DataFrame({"month": pd.date_range("2024-01-01", periods=len(revenue), freq="MS"), "revenue": revenue})


def direction(report):
    return report.document["headline"][-1]["value"]


def test_a_clean_step_in_a_year_of_totals_is_found(analyst, rng):
    assert direction(analyst.report(months(np.repeat([5500, 22_300], 6) + rng.normal(0, 250, 12)))) == "Shifted"


def test_one_short_month_is_no_step(analyst, rng):
    assert direction(analyst.report(months([*rng.normal(1000, 15, 41), 280]))) != "Shifted"


@pytest.mark.parametrize(
    ("revenue", "word"),
    [([100, 150, 120, 400], "Unsettled"), ([100, 900, 700, 105], "No trend"), ([400, 415, 390, 405], "Stable")],
)
def test_only_a_series_that_stays_near_its_level_is_called_stable(analyst, revenue, word):
    assert direction(analyst.report(months(revenue))) == word


@pytest.mark.parametrize(
    ("amounts", "words"),
    [([-10, -60, -30], "The leading kind is rent, with 60.0%"), ([70, -60, -5], "highest where kind is food")],
)
def test_negative_amounts_are_ranked_by_size_and_mixed_ones_have_no_shares(analyst, amounts, words):
    frame = pd.DataFrame({"kind": ["food", "rent", "fuel"], "amount": amounts})
    answer = ask(analyst, frame, {"share": {"by": "kind", "measure": "amount"}})
    assert words.replace(".0", "") in answer["answer"].replace(".0", "")
    assert ("top_share" in answer["facts"]) == (max(amounts) < 0)


@pytest.mark.parametrize(
    "recipe",
    [
        {"within": {"x": "x", "y": "y", "by": "site"}},
        {"interact": {"measure": "y", "by": "site", "across": "crew"}},
        {"associate": {"column": "site", "by": "crew"}},
    ],
    ids=lambda recipe: next(iter(recipe)),
)
def test_noise_is_not_stated_as_a_fact(analyst, rng, recipe):
    labels = {name: rng.choice(list("abc"), 300) for name in ("site", "crew")}
    answer = ask(analyst, pd.DataFrame({"x": rng.normal(size=300), "y": rng.normal(size=300)} | labels), recipe)
    assert answer["facts"]["p_value"] > 0.05
    assert "no clear" in answer["answer"] or "not clearly" in answer["answer"]


def test_medians_are_given_where_far_values_turn_the_means_round(analyst, rng):
    waits = np.concatenate([rng.normal(50, 2, 395), [1000] * 5, rng.normal(60, 2, 400)])
    frame = pd.DataFrame({"server": np.repeat(["A", "B"], 400), "wait": waits})
    assert ask(analyst, frame, {"compare": {"measure": "wait", "by": "server"}})["answer"].startswith("The median")


def test_a_zigzag_is_said_neither_to_rise_nor_to_fall(analyst, rng):
    x = rng.uniform(0, 10, 1000)
    y = np.array([0, 1, -1, 1, -1, -1, 1, -1, 1, -1])[x.astype(int)] * 0.3 + 0.015 * x + rng.normal(size=1000)
    answer = ask(analyst, pd.DataFrame({"x": x, "y": y}), {"correlate": {"x": "x", "y": "y"}})
    assert answer["facts"]["p_value"] < 0.05
    assert "rises with" not in answer["answer"] and "falls with" not in answer["answer"]


def sales(rng):
    currency = rng.choice(["USD", "EUR", "JPY"], 200, p=[0.5, 0.4, 0.1])
    dollars = rng.uniform(5, 200, 200).round(2)
    amounts = {"amount": np.where(currency == "JPY", 150, 1) * dollars, "amount_usd": dollars}
    return pd.DataFrame({"currency": currency} | amounts)


def test_amounts_in_several_currencies_are_not_summed(analyst, rng):
    assert summed(analyst.report(sales(rng))) == {"amount_usd"}
    recipe = {"describe": {"column": "amount"}}
    for confined, is_mixed in (({}, True), ({"only": {"column": "currency", "is": "JPY"}}, False)):
        assert ("currencies" in " ".join(ask(analyst, sales(rng), recipe | confined)["takeaways"])) == is_mixed


@pytest.mark.parametrize(
    ("label", "values", "measure", "is_summed"),
    [
        ("currency", ["USD", "JPY"], "invoice_amount", False),
        ("currency", ["USD", "usd"], "amount", True),
        ("unit", ["kg", "box"], "quantity", False),
        ("unit", ["ICU", "Oncology"], "quantity", True),
        ("site", ["north", "south"], "inventory_value", False),
    ],
)
def test_only_what_adds_up_is_summed(analyst, rng, label, values, measure, is_summed):
    frame = (
        months(rng.uniform(5, 200, 60)).rename(columns={"revenue": measure}).assign(**{label: rng.choice(values, 60)})
    )
    assert summed(analyst.report(frame)) == ({measure} if is_summed else set())


def test_a_figure_of_one_table_among_several_names_it(analyst, rng):
    years = {"earlier": sales(rng)[:12], "later": months(rng.uniform(5, 200, 30))}
    assert all("in later" in figure["detail"] for figure in analyst.report(years).document["headline"][1:])


def test_a_rule_that_matches_no_row_says_so(analyst, rng):
    recipe, rule = {"describe": {"column": "amount"}}, {"column": "currency", "is": "jpy"}
    assert "no row where currency is jpy" in " ".join(ask(analyst, sales(rng), recipe | {"omit": [rule]})["takeaways"])
    assert "no row where currency is jpy" in ask(analyst, sales(rng), recipe | {"only": rule})["message"]


def test_codes_are_not_taken_for_amounts(analyst, rng):
    codes = {"q5": rng.choice([1, 2, 3, 4, 5, 98, 99], 200), "status": rng.choice([200, 404, 500], 200)}
    codes |= {"price": rng.choice([5, 7, 9, 10, 99], 200), "battery": rng.choice([*range(20), 98, 99], 200)}
    (table,) = analyst.sonde.profile(analyst.write(pd.DataFrame(codes)))
    assert [(each["column"], each["value"]) for each in table["warnings"]] == [("q5", 99), ("q5", 98)]
    assert table["columns"][1]["role"] == "category"
