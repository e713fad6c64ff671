"""The profile's figures, roles and warnings."""

import numpy as np
import pandas as pd
import pytest


def survey(rows):
    rng = np.random.default_rng(1)
    income = rng.lognormal(10, 0.6, rows).round(2)
    return pd.DataFrame(
        {
            "person_id": np.arange(rows),
            "asked": np.datetime64("2024-01-01") + rng.integers(0, 365, rows),
            "grade": rng.integers(1, 4, rows),
            "town": rng.choice(["Ash", "Elm", "Oak"], rows),
            "income": income,
            "rent": np.where(rng.random(rows) < 0.1, np.nan, (income / 40 + rng.normal(0, 90, rows)).round(2)),
            "remark": [f"said so in {n} words" for n in rng.integers(0, 10**6, rows)],
            "wave": 1,
        }
    )


def read(sonde, frame):
    return sonde.read(frame.to_csv(index=False))


def test_the_figures_are_those_of_pandas(sonde):
    frame = survey(30_000)
    table, rent = read(sonde, frame), frame["rent"]
    found = table["rent"]
    figures = [found[key] for key in ("sum", "mean", "std", "skewness", "kurtosis")]
    assert figures == pytest.approx(list(rent.agg(["sum", "mean", "std", "skew", "kurt"])), rel=1e-9)
    assert found["quantiles"] == pytest.approx({f"p{p:02}": rent.quantile(p / 100) for p in (1, 5, 25, 50, 75, 95, 99)})
    assert found["histogram"]["counts"] == list(np.histogram(rent.dropna(), 20)[0])
    low, high = rent.quantile([0.25, 0.75])
    assert found["outliers"] == ((rent < low - 1.5 * (high - low)) | (rent > high + 1.5 * (high - low))).sum()
    assert table["remark"]["distinct"] == frame["remark"].nunique()
    assert {each["value"]: each["count"] for each in table["town"]["commonest"]} == dict(frame["town"].value_counts())
    strongest = {"a": "income", "b": "rent", "r": rent.corr(frame["income"]), "rows": rent.count()}
    assert table.profile["correlations"][0] == pytest.approx(strongest)


def test_the_number_of_threads_changes_nothing(sonde):
    name = sonde.write("data.csv", survey(60_000).to_csv(index=False))
    printed = set()
    for threads in ("1", "4"):
        sonde.env["RAYON_NUM_THREADS"] = threads
        printed.add(sonde("profile", name, "--json").stdout)
    assert len(printed) == 1


def test_each_column_gets_its_role(sonde):
    roles = [column["role"] for column in read(sonde, survey(500)).profile["columns"]]
    assert roles == ["id", "time", "category", "category", "measure", "measure", "text", "constant"]


def test_clean_data_gets_no_warning(sonde):
    assert read(sonde, survey(500).drop(columns="wave")).warnings == {}


@pytest.mark.parametrize(
    ("kind", "column", "value", "rows"),
    [
        ("sentinel", "income", -999, 12),
        ("sentinel", "asked", pd.Timestamp("1900-01-01"), 12),
        ("cap", "income", 200_000, 30),
        ("infinite", "income", np.inf, 3),
        ("missing", "income", np.nan, 100),
        ("spellings", "town", "ASH", 4),
    ],
)
def test_a_planted_flaw_gets_a_warning(sonde, kind, column, value, rows):
    frame = survey(500)
    frame.loc[: rows - 1, column] = value
    assert read(sonde, frame).warnings[kind, column]["rows"] == rows


def test_repeated_rows_are_counted_with_and_without_their_ids(sonde):
    frame = survey(500)
    table = read(sonde, pd.concat([frame, frame[:3], frame[3:10].assign(person_id=range(500, 507))]))
    assert (table.profile["duplicate_rows"], table.profile["duplicate_rows_ignoring_ids"]) == (3, 10)
    assert table.warnings["duplicates", None]["rows"] == 10
