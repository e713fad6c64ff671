import base64
import collections
import dataclasses
import datetime
import io
import json
import random
import re
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import figures
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import results
import values
from failures import ClassifiedError
from PIL import Image
from scipy import stats

SALES = pd.DataFrame(
    {"region": ["north", "south", "north", "south"], "year": [2023, 2023, 2024, 2024], "amount": [1.0, 2.0, 3.0, 6.0]}
)


@pytest.fixture(autouse=True)
def no_figures():
    plt.switch_backend("Agg")
    yield
    plt.close("all")


@pytest.fixture
def convert(tmp_path):
    return lambda answer: results.convert(answer, tmp_path)[0]


@pytest.fixture
def refusal(convert):
    def refusal(answer):
        with pytest.raises(ClassifiedError) as raised:
            convert(answer)
        return raised.value

    return refusal


def width_of(output):
    return Image.open(io.BytesIO(base64.b64decode(output["chart"]["png"]))).width


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.int8(3), 3),
        (np.bool_(True), True),
        (np.float32(0.1), 0.1),
        (np.array(2.5), 2.5),
        (Decimal("1.25"), 1.25),
        (Fraction(1, 4), 0.25),
        (2**63 - 1, 2**63 - 1),
        (np.uint64(2**63), 2.0**63),
        (2**63 + 1, "9223372036854775809"),
        (-(10**400), "-1.000000000000000e+400"),
        (float("inf"), "inf"),
        (-np.inf, "-inf"),
        (2 + 0j, 2.0),
        (np.str_("north"), "north"),
        (b"north", "north"),
        ("a\0b\ud800", "a\ufffdb?"),
        (pd.Timestamp("2024-03-01"), "2024-03-01"),
        (pd.Timestamp("2024-03-01 08:30"), "2024-03-01T08:30:00"),
        (pd.Timestamp("2024-03-01", tz="UTC"), "2024-03-01T00:00:00+00:00"),
        (np.datetime64("2024-03-01"), "2024-03-01"),
        (datetime.date(2024, 3, 1), "2024-03-01"),
        (datetime.time(0, 0), "00:00:00"),
        (pd.Timedelta(days=3), "3 days"),
        (np.timedelta64(90, "m"), "0 days 01:30:00"),
        (datetime.timedelta(hours=-1), "-0 days 01:00:00"),
        (pd.Period("2024-03"), "2024-03"),
        (pd.Interval(0, 5), "(0, 5]"),
        (np.dtype("int64"), "int64"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_scalar_is_the_fact_named_result(convert, value, expected):
    output = convert(value)
    assert output == {"facts": {"result": expected}, "table": None, "chart": None}
    assert type(output["facts"]["result"]) is type(expected)


@pytest.mark.parametrize(
    "missing", [None, np.nan, pd.NA, pd.NaT, np.datetime64("NaT"), np.timedelta64("NaT"), Decimal("NaN"), np.ma.masked]
)
def test_every_kind_of_missing_value_is_null(convert, missing):
    assert convert({"rows": 0, "mean": missing})["facts"] == {"rows": 0, "mean": None}


def test_nested_keys_are_joined_with_dots(convert):
    facts = convert({"mean": {"north": 2.0, 2024: 4.5}, "range": (1, 6), "outliers": []})["facts"]
    assert facts == {"mean.north": 2.0, "mean.2024": 4.5, "range.0": 1, "range.1": 6, "outliers": None}


def test_names_that_collide_keep_every_value(convert):
    facts = convert({"a.b": 1, "a": {"b": 2}, "a.b_2": 3, 1: 4, "1": 5})["facts"]
    assert facts == {"a.b": 1, "a.b_2": 2, "a.b_2_2": 3, "1": 4, "1_2": 5}
    table = convert(SALES.set_index("region", drop=False)[["region", "amount", "amount"]])["table"]
    assert table["columns"] == ["region", "region_2", "amount", "amount_2"]


def test_a_short_series_gives_facts_and_a_table(convert):
    output = convert(SALES.groupby("region")["amount"].mean())
    assert output["facts"] == {"north": 2.0, "south": 4.0}
    assert output["table"] == {"columns": ["region", "amount"], "rows": [["north", 2], ["south", 4]], "total_rows": 2}


def test_a_series_keeps_integer_labels_that_have_no_name(convert):
    output = convert(pd.Series({2023: 1, 2024: 2}))
    assert output["facts"] == {"2023": 1, "2024": 2}
    assert output["table"]["rows"] == [[2023, 1], [2024, 2]]


def test_a_long_series_list_or_dict_is_only_a_table(convert):
    for answer in (pd.Series(range(600)), list(range(600)), np.arange(600), {f"k{n}": n for n in range(600)}):
        output = convert(answer)
        assert (output["facts"], output["table"]["total_rows"], output["table"]["rows"][7][-1]) == ({}, 600, 7)


def test_items_with_no_labels_are_named_by_place(convert):
    for answer in (["a", "b"], ("a", "b"), {"b", "a"}, pd.Series(["a", "b"]), pd.Categorical(["a", "b"])):
        assert convert(answer)["facts"] == {"result.0": "a", "result.1": "b"}


def test_records_give_facts_and_a_table_in_which_integers_stay_integers(convert):
    output = convert([{"region": "north", "orders": 2**60 + 1}, {"region": "south"}])
    assert output["facts"] == {"result.0.region": "north", "result.0.orders": 2**60 + 1, "result.1.region": "south"}
    assert output["table"]["rows"] == [["north", 2**60 + 1], ["south", None]]


def test_named_tuples_dataclasses_and_scipy_results_give_facts_by_field(convert):
    for kind in (collections.namedtuple("Top", "name mean"), dataclasses.make_dataclass("Top", ["name", "mean"])):
        assert convert(kind("south", 4.0))["facts"] == {"name": "south", "mean": 4.0}
    for test in (stats.ttest_ind([1, 2, 3], [2, 4, 9]), stats.pearsonr([1, 2, 3], [2, 4, 9]), stats.binomtest(3, 10)):
        assert convert(test)["facts"]["pvalue"] == test.pvalue


@pytest.mark.parametrize("labels", [[2023, 2021, 2022, 2024], [1, 2, 3, 4]])
def test_years_and_months_with_no_name_are_kept(convert, labels):
    assert [row[0] for row in convert(SALES.set_axis(labels))["table"]["rows"]] == labels


def test_row_numbers_are_dropped_and_a_meaningful_index_is_kept(convert):
    assert convert(SALES.sort_values("amount", ascending=False))["table"]["columns"] == ["region", "year", "amount"]
    assert convert(SALES.groupby(["year", "region"]).sum())["table"]["rows"][0] == [2023, "north", 1.0]
    assert convert(SALES.describe())["table"]["rows"][0] == ["count", 4.0, 4.0]


def test_column_levels_are_joined(convert):
    table = convert(SALES.groupby("region").agg({"amount": ["min", "max"]}).reset_index())["table"]
    assert table["columns"] == ["region", "amount.min", "amount.max"]


def test_a_frame_of_one_row_also_gives_facts(convert):
    output = convert(SALES.nlargest(1, "amount"))
    assert output["facts"] == {"region": "south", "year": 2024, "amount": 6.0}
    assert output["table"]["rows"] == [["south", 2024, 6.0]]


def test_of_two_frames_the_larger_is_the_table_and_the_other_gives_facts(convert):
    output = convert({"means": SALES.groupby("region")[["amount"]].mean(), "all": SALES, "rows": 4})
    assert output["facts"] == {"rows": 4, "means.north.amount": 2.0, "means.south.amount": 4.0}
    assert output["table"]["total_rows"] == 4


def test_cells_of_every_pandas_type_convert(convert):
    frame = pd.DataFrame(
        {
            "bin": pd.cut([1, 7], [0, 5, 10]),
            "count": pd.array([1, None], dtype="Int64"),
            "day": pd.to_datetime(["2024-01-01", None]),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "years": [[2023, 2024], []],
        }
    )
    assert convert(frame)["table"]["rows"] == [
        ["(0, 5]", 1, "2024-01-01", "2024-01", "2023, 2024"],
        ["(5, 10]", None, None, "2024-02", ""],
    ]


@pytest.mark.parametrize(("rows", "kept", "is_cut"), [(500, 500, False), (501, 500, True)])
def test_a_table_is_cut_after_500_rows(tmp_path, rows, kept, is_cut):
    output, whole = results.convert(pd.DataFrame({"n": range(rows)}), tmp_path)
    assert (len(output["table"]["rows"]), output["table"]["total_rows"], whole is not None) == (kept, rows, is_cut)


def test_a_table_of_long_texts_is_cut_sooner(tmp_path):
    output, whole = results.convert(pd.DataFrame([["é" * 5000] * 20] * 400), tmp_path)
    assert len(json.dumps(output)) < 8 << 20
    assert len(whole) == output["table"]["total_rows"] == 400


@pytest.mark.parametrize("answer", [None, SALES.iloc[:0], pd.Series(dtype=float), [], {}, np.nan, {"mean": None}])
def test_no_answer_is_an_empty_result_that_names_the_variable(refusal, answer):
    error = refusal(answer)
    assert error.reason == "EmptyResult"
    assert "`result`" in str(error)


def test_what_cannot_become_facts_is_a_malformed_result(refusal):
    loop = {}
    loop["self"] = loop
    wide = pd.DataFrame(np.ones((2, 201)))
    many = {f"k{n}": {"a": 1, "b": 2} for n in range(300)}
    for answer in (object(), len, loop, wide, many, pd.DataFrame({"cell": [object(), 1]})):
        assert refusal(answer).reason == "MalformedResult"
    assert "result.groups is a DataFrameGroupBy" in str(refusal({"groups": SALES.groupby("region")}))


def test_the_chart_is_the_returned_figure_or_else_the_last_one_with_axes(convert):
    narrow, axes = plt.subplots(figsize=(2, 2))
    wide, _ = plt.subplots(figsize=(8, 2))
    plt.figure()
    for answer in (narrow, axes, axes.plot([1, 2]), axes.bar(range(60), 1), {"chart": narrow, "rows": 4}):
        assert width_of(convert(answer)) < 400
    assert width_of(convert(None)) == width_of(convert(wide)) > 600


def test_a_huge_figure_is_drawn_small(convert):
    assert width_of(convert(plt.subplots(figsize=(400, 100))[0])) <= figures.MAX_CHART_PIXELS


def test_a_figure_that_cannot_be_drawn_is_a_malformed_result(refusal):
    plt.title(r"$\nonsense{$")
    assert refusal(1).reason == "MalformedResult"


def test_a_saved_png_is_the_chart_but_a_link_or_another_format_is_not(convert, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "private.png"
    Image.new("RGB", (9, 9)).save(outside)
    (tmp_path / "link.png").symlink_to(outside)
    (tmp_path / "vector.png").write_text("<svg onload='alert(1)'/>")
    assert convert(1)["chart"] is None
    Image.new("RGB", (7, 7)).save(tmp_path / "chart.png")
    assert width_of(convert(None)) == 7


def test_the_limits_are_those_of_the_protocol():
    source = "".join(path.read_text() for path in (Path(__file__).parents[2] / "protocol/src").glob("*.rs"))
    limits = vars(results) | vars(values) | vars(figures)
    for name in ("MAX_FACTS", "MAX_TABLE_ROWS", "MAX_TABLE_COLUMNS", "MAX_TEXT_BYTES", "MAX_PNG_BYTES"):
        number, shift = re.search(rf"const {name}: usize = (\d+)(?: << (\d+))?;", source).groups("0")
        assert limits[name] == int(number) << int(shift)


AWKWARD_KEYS = ["a", "b", "a.b", "a_2", "", "blank", 0, "0", None, "missing", ("a", "b"), "é" * 3000, "\udc00"]
AWKWARD_SCALARS = [
    *(None, pd.NA, pd.NaT, np.nan, np.inf, -0.0, 1e308, 2**64, -(2**63), 10**400, True, np.float16(1.5), 1j),
    *("", "\0", "\ud800", "😀" * 2000, b"\xff", Decimal("1e999"), pd.Timestamp.max, pd.Timedelta.min),
]


def random_answer(rng, depth=0):
    size = rng.choice([0, 1, 2, 3, 5] if depth else [1, 2, 5, 51, 501])
    shape = rng.choice(["scalar", "dict", "list", "series", "frame", "records"]) if depth < 3 else "scalar"

    def scalars():
        return rng.choices(AWKWARD_SCALARS, k=size)

    def labels(count):
        return pd.Index(rng.choices(AWKWARD_KEYS, k=count), dtype=object, tupleize_cols=False)

    if shape == "dict":
        return {key: random_answer(rng, depth + 1) for key in rng.choices(AWKWARD_KEYS, k=size)}
    if shape == "list":
        return [random_answer(rng, depth + 2) for _ in range(size)]
    if shape == "series":
        return pd.Series(scalars(), index=labels(size), dtype=object, name=rng.choice(AWKWARD_KEYS))
    if shape == "frame":
        cells = np.array([scalars(), scalars()], dtype=object).T
        return pd.DataFrame(cells, index=labels(size), columns=labels(2), dtype=object)
    if shape == "records":
        return [{"a": value, rng.choice(AWKWARD_KEYS): 1} for value in scalars()]
    return rng.choice(AWKWARD_SCALARS)


def test_any_answer_gives_strict_json_within_the_limits_or_a_classified_failure(convert):
    reasons = collections.Counter()
    for seed in range(400):
        try:
            output = convert(random_answer(random.Random(seed)))
        except ClassifiedError as error:
            reasons[error.reason] += 1
            continue
        reasons["Succeeded"] += 1
        assert json.loads(json.dumps(output, allow_nan=False, ensure_ascii=False).encode()) == output, seed
        table = output["table"] or {"columns": [], "rows": [], "total_rows": 0}
        values = [*output["facts"], *output["facts"].values(), *table["columns"]]
        values += [cell for row in table["rows"] for cell in row]
        assert len(output["facts"]) <= 500, seed
        assert len(table["rows"]) <= min(500, table["total_rows"]), seed
        assert {len(row) for row in table["rows"]} <= {len(set(table["columns"]))}, seed
        assert {type(value) for value in values} <= {type(None), bool, int, float, str}, seed
        assert all(len(value.encode()) <= 4096 for value in values if isinstance(value, str)), seed
        assert all(-(2**63) <= value < 2**63 for value in values if isinstance(value, int)), seed
    assert set(reasons) <= {"Succeeded", "EmptyResult", "MalformedResult"}
    assert reasons["Succeeded"] > 300


def test_no_value_of_a_nested_answer_is_lost_whatever_its_keys(convert):
    def tree(rng, leaves, depth):
        if depth == 3 or (depth and rng.random() < 0.5):
            leaves.append(len(leaves))
            return leaves[-1]
        return {key: tree(rng, leaves, depth + 1) for key in rng.sample(AWKWARD_KEYS, rng.randint(1, 6))}

    for seed in range(200):
        leaves = []
        answer = tree(random.Random(seed), leaves, 0)
        assert list(convert(answer)["facts"].values()) == leaves, seed
