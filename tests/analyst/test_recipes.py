"""Every kind of recipe, and every way to say what its rows are, against pandas."""

import pytest

from tests.analyst import tables
from tests.recipe_facts import BY_KIND, assert_agrees_with_pandas, kind_of

TICKETS, SHOP = tables.tickets(), tables.shop()
DESK = {"column": "team", "is": "desk"}
KINDS = [
    ({"describe": {"column": "score"}}, {}),
    ({"describe": {"column": "urgent"}}, {"is_share": True}),
    ({"share": {"by": "team"}}, {"top_value": "apps"}),
    ({"share": {"by": "agent", "measure": "cost"}}, {"leaders": 4}),
    ({"outliers": {"column": "cost"}}, {"count": 5, "extreme": 900}),
    ({"words": {"column": "note"}}, {"word": "srv77", "is_identifier": True}),
    ({"duplicates": {}}, {"repeats": 0}),
    ({"duplicates": {"ignoring": ["ticket_id"], "labels": ["agent"]}}, {"most_copied": TICKETS["agent"][3]}),
    ({"compare": {"measure": "urgent", "by": "team"}}, {"top_group": "network"}),
    ({"compare": {"measure": "score", "by": "agent", "minRows": 33}}, {}),
    ({"associate": {"column": "channel", "by": "team"}}, {"group": "desk", "value": "phone"}),
    ({"correlate": {"x": "load", "y": "hours"}}, {"shape": "monotone"}),
    ({"correlate": {"x": "load", "y": "queue"}}, {"shape": "step", "low_cut": pytest.approx(70, abs=2)}),
    ({"correlate": {"x": "load", "y": "comfort"}}, {"shape": "peak"}),
    ({"within": {"x": "load", "y": "hours", "by": "team"}}, {"pattern": "holds"}),
    ({"interact": {"measure": "hours", "by": "urgent", "across": "team"}}, {"wide_in": "apps"}),
    ({"interact": {"measure": "hours", "by": "team", "across": "load"}}, {}),
    ({"trend": {"time": "opened", "measure": "queue"}}, {"shape": "shift", "from_period": "2024-05"}),
    ({"trend": {"time": "opened", "measure": "score"}}, {"shape": "flat"}),
    ({"trend": {"time": "opened", "measure": "hours", "total": True, "period": "week"}}, {"incomplete_periods": 2}),
    ({"spike": {"time": "opened"}}, {"from_period": "2024-03-06", "to_period": "2024-03-06"}),
    ({"season": {"time": "opened", "period": "day"}}, {"high": "Wednesday"}),
    ({"season": {"time": "opened", "measure": "hours", "period": "month"}}, {}),
    ({"drivers": {"target": "urgent", "among": ["team", "score", "load"]}}, {"first": "team", "drivers": 1}),
]
ANALYSES = [
    {"describe": {"column": "hours"}},
    {"compare": {"measure": "hours", "by": "site"}},
    {"correlate": {"x": "load", "y": "hours"}},
    {"interact": {"measure": "hours", "by": "urgent", "across": "site"}},
    {"trend": {"time": "opened", "measure": "hours"}},
]
ROWS = [{"only": DESK}, {"omit": [DESK]}, {"doubt": [DESK]}, {"weight": "users"}, {"count": "users"}]
FORMULAS = [
    {"daysBetween": ["opened", "closed"]},
    {"isBefore": ["opened", "closed"]},
    {"product": ["hours", "users"]},
    {"ratio": ["cost", "users"]},
    {"isMissing": "score"},
    {"equals": DESK},
    {"repeats": ["ticket_id"]},
    {"rowsPer": "agent"},
]
TO_GENRE = [
    {"from": "track_id", "table": "tracks", "to": "track_id"},
    {"from": "genre_id", "table": "genres", "to": "genre_id"},
]


def check(analyst, data, recipe):
    facts = analyst.facts(data, recipe)
    assert_agrees_with_pandas(data, recipe, facts)
    assert facts["effect_low"] <= facts["effect"] + 1e-12 <= facts["effect_high"] + 2e-12
    return facts


def test_every_kind_has_a_case():
    assert {kind_of(recipe) for recipe, _ in KINDS} == set(BY_KIND)


@pytest.mark.parametrize(("recipe", "planted"), KINDS, ids=[str(recipe) for recipe, _ in KINDS])
def test_a_recipe_finds_what_was_planted_and_agrees_with_pandas(analyst, recipe, planted):
    facts = check(analyst, TICKETS, recipe)
    assert {name: facts.get(name) for name in planted} == planted


@pytest.mark.parametrize("rows", ROWS, ids=lambda rows: next(iter(rows)))
@pytest.mark.parametrize("analysis", ANALYSES, ids=kind_of)
def test_rows_can_be_chosen_weighted_and_counted(analyst, analysis, rows):
    check(analyst, TICKETS, analysis | rows)


@pytest.mark.parametrize(
    "analysis",
    [
        {"share": {"by": "team", "measure": "cost"}},
        {"associate": {"column": "channel", "by": "team"}},
        {"within": {"x": "load", "y": "hours", "by": "team"}},
        {"outliers": {"column": "cost"}},
        {"words": {"column": "note"}},
        {"season": {"time": "opened", "period": "day"}},
    ],
    ids=kind_of,
)
def test_a_count_is_the_same_as_that_many_rows(analyst, analysis):
    check(analyst, TICKETS, analysis | {"count": "users"})


@pytest.mark.parametrize("weighting", [{}, {"weight": "users"}], ids=["plain", "weighted"])
@pytest.mark.parametrize("analysis", ANALYSES[:3], ids=kind_of)
def test_entities_are_compared_in_place_of_their_rows(analyst, analysis, weighting):
    assert check(analyst, TICKETS, analysis | weighting | {"entity": "agent"})["rows"] == 40


@pytest.mark.parametrize("formula", FORMULAS, ids=lambda formula: next(iter(formula)))
def test_a_derived_column_is_used_like_any_other(analyst, formula):
    check(analyst, TICKETS, {"compare": {"measure": "new", "by": "site"}, "derive": [{"name": "new", **formula}]})


def test_a_running_total_counts_once_for_each_entity(analyst):
    clinics, derive = tables.clinics(), [{"name": "last", "latest": ["given", "clinic"]}]
    facts = check(analyst, clinics, {"describe": {"column": "last"}, "derive": derive, "entity": "clinic"})
    assert facts["sum"] == clinics["doses"].sum()


def test_a_panels_trend_leaves_out_the_day_that_few_entities_report(analyst):
    line = {"time": "day", "measure": "doses", "total": True, "period": "day", "panel": "clinic"}
    facts = check(analyst, tables.clinics(), {"trend": line})
    assert (facts["entities"], facts["periods"], facts["shape"]) == (30, 119, "flat")


def test_a_lookup_follows_several_keys(analyst):
    derive = [
        {"name": "revenue", "product": ["unit_price", "quantity"]},
        {"name": "kind", "lookup": {"via": TO_GENRE, "column": "genre"}},
    ]
    facts = check(analyst, SHOP, {"share": {"by": "kind", "measure": "revenue"}, "table": "lines", "derive": derive})
    assert facts["total"] == pytest.approx(SHOP["invoices"]["total"].sum())


def test_parents_with_no_children_are_counted(analyst):
    derive = [{"name": "unsold", "hasNo": {"from": "track_id", "table": "lines", "to": "track_id"}}]
    assert check(analyst, SHOP, {"describe": {"column": "unsold"}, "table": "tracks", "derive": derive})["count"] == 100


def test_a_lookup_that_would_multiply_rows_is_refused(analyst):
    lookup = {"via": [{"from": "track_id", "table": "lines", "to": "track_id"}], "column": "quantity"}
    recipe = {"describe": {"column": "sold"}, "table": "tracks", "derive": [{"name": "sold", "lookup": lookup}]}
    answer = analyst.sonde.ask(file=analyst.write(SHOP), recipe=recipe)
    assert [attempt["reason"] for attempt in answer["attempts"]] == ["Rejected"]


def test_a_long_table_is_tested_on_a_sample_and_estimated_on_all_rows(analyst):
    frame = tables.readings(45_000)
    facts = check(analyst, frame, {"compare": {"measure": "temperature", "by": "place"}})
    assert facts["tested_rows"] < facts["rows"] == len(frame)


def test_every_number_in_a_report_of_many_kinds_agrees_with_pandas(analyst):
    report = analyst.report(TICKETS, "--questions", 25)
    report.assert_agrees_with(TICKETS)
    assert len({kind_of(recipe) for recipe, _ in report.recipes()}) >= 7
