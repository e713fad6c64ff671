"""What pandas and scipy say that each kind of recipe should find."""

import pandas as pd
import pytest
from scipy import stats


def describe(frame, facts, column):
    values = frame[column].dropna()
    expected = {"rows": len(values), "missing": len(frame) - len(values)}
    if "top_value" not in facts:
        return expected | {name: values.agg(name) for name in ("mean", "median", "min", "max", "std")}
    counts = values.value_counts()
    return expected | {"top_value": counts.idxmax(), "top_count": counts.max(), "top_share": counts.max() / len(values)}


def compare(frame, _facts, measure, by):
    frame = frame[[measure, by]].dropna()
    groups = frame[measure].astype(float).groupby(frame[by])
    means = groups.mean()
    expected = {"rows": len(frame), "groups": len(means), "difference": means.max() - means.min()}
    for end, group in (("top", means.idxmax()), ("bottom", means.idxmin())):
        expected |= {f"{end}_group": group, f"{end}_mean": means[group], f"{end}_rows": groups.size()[group]}
    ranks = frame[measure].rank().groupby(frame[by])
    return expected | {"p_value": stats.f_oneway(*(values for _, values in ranks)).pvalue}


def correlate(frame, _facts, x, y):
    frame = frame[[x, y]].dropna().astype(float)
    return {
        "rows": len(frame),
        "pearson": frame[x].corr(frame[y]),
        "spearman": frame[x].corr(frame[y], method="spearman"),
        "slope": frame[x].cov(frame[y]) / frame[x].var(),
        "p_value": stats.spearmanr(frame[x], frame[y]).pvalue,
    }


def trend(frame, facts, time, measure=None):
    frame = frame.dropna(subset=[time, measure or time])
    # The length of a period is Sonde's choice, and shows in how many there are.
    choices = (frame.groupby(frame[time].dt.to_period(length)) for length in "DWMQY")
    periods = min(choices, key=lambda periods: abs(periods.ngroups - facts["periods"]))
    values = periods[measure].mean() if measure else periods.size()
    expected = {"rows": len(frame), "periods": len(values)}
    for end, place in (("first", 0), ("last", -1)):
        expected |= {f"{end}_period": values.index[place].start_time, f"{end}_value": values.iloc[place]}
    return expected


BY_KIND = {"describe": describe, "compare": compare, "correlate": correlate, "trend": trend}


def assert_agrees_with_pandas(frame, recipe, facts):
    ((kind, arguments),) = recipe.items()
    arguments = {name: value for name, value in arguments.items() if name != "table"}
    for name, expected in BY_KIND[kind](frame, facts, **arguments).items():
        where = f"{name} of {recipe}"
        assert name in facts, where
        if name.endswith("_period"):
            assert pd.Timestamp(facts[name]) == expected, where
        elif name.endswith("_group") or name == "top_value":
            assert str(facts[name]).lower() == str(expected).lower(), where
        else:
            assert facts[name] == pytest.approx(expected, rel=1e-6, abs=1e-9), where
