"""What pandas says that each kind of recipe should find.

Where Sonde searches (for a cut, a period, a pair of groups), its facts say what it chose, and the numbers for that
choice are worked out here.
"""

import re

import numpy as np
import pandas as pd
import pytest

from tests.analyst.recipe_rows import WEIGHT, equals, rows_of

PERIODS = {"hour": "h", "day": "D", "week": "W", "month": "M", "year": "Y"}


def mean(frame, column):
    frame = frame.dropna(subset=column)
    return np.average(frame[column].astype(float), weights=frame[WEIGHT])


def group(frame, column, label):
    """Which rows have a value, or are in a bin such as "up to 3", "3 to 7" or "over 7"."""
    values, label = frame[column], str(label)
    if pd.api.types.is_numeric_dtype(values) and (ends := re.fullmatch(r"over (\S+)|(?:up|(\S+)) to (\S+)", label)):
        low, high = ends[1] or ends[2] or "-inf", ends[3] or "inf"
        return values.between(float(low.replace(",", "")), float(high.replace(",", "")), inclusive="right")
    return equals(values, label.lower() if pd.api.types.is_bool_dtype(values) else label).fillna(False)


def describe(frame, facts, column):
    if "top_value" in facts:
        return share(frame, facts, column)
    values = frame[column].dropna().astype(float)
    expected = {"rows": len(values), "mean": mean(frame, column), "effect": mean(frame, column)}
    if facts.get("is_share"):
        return expected
    expected |= {"min": values.min(), "max": values.max()}
    if "mean_of_rows" in facts:
        return expected
    quartiles = {"p25": values.quantile(0.25), "median": values.median(), "p75": values.quantile(0.75)}
    return expected | quartiles | {"missing": len(frame) - len(values), "sum": values.sum(), "std": values.std()}


def share(frame, _facts, by, measure=None):
    frame = frame.dropna(subset=[by, measure or by])
    totals = frame.groupby(by)[measure].sum() if measure else frame.groupby(by).size()
    expected = {"rows": len(frame), "items": len(totals), "total": totals.sum(), "effect": totals.max() / totals.sum()}
    if len(totals) >= 20:
        expected["leaders_share"] = totals.nlargest(-(-len(totals) // 10)).sum() / totals.sum()
    return expected | {"top_value": totals.idxmax(), "top_total": totals.max(), "top_share": expected["effect"]}


def outliers(frame, facts, column):
    values = frame[column].dropna()
    usual = values[values.between(facts["usual_min"], facts["usual_max"])]
    count = len(values) - len(usual)
    means = {"mean": values.mean(), "mean_without": usual.mean(), "median": values.median()}
    return {"rows": len(values), "count": count, "effect": count / len(values)} | means


def words(frame, facts, column):
    texts = frame[column].dropna()
    count = texts.str.contains(rf"\b{re.escape(facts['word'])}\b", case=False).sum()
    return {"rows": len(texts), "count": count, "effect": count / len(texts)}


def duplicates(frame, _facts, ignoring=(), **_):
    copies = frame.drop(columns=list(ignoring)).value_counts(dropna=False)
    repeats = len(frame) - len(copies)
    expected = {"rows": len(frame), "repeats": repeats, "records": (copies > 1).sum(), "effect": repeats / len(frame)}
    return expected | ({"most_copies": copies.max()} if repeats else {})


def compare(frame, facts, measure, by, minRows=0, **_):
    frame = frame.dropna(subset=[measure, by])
    sizes = frame.groupby(by).size()
    means = pd.Series({label: mean(own, measure) for label, own in frame.groupby(by) if len(own) >= minRows})
    expected = {"rows": len(frame), "groups": len(sizes), "mean": mean(frame, measure)}
    ends = {"top": means.idxmax(), "bottom": means.idxmin()}
    for end, label in ends.items():
        expected |= {f"{end}_group": label, f"{end}_mean": means[label], f"{end}_rows": sizes[label]}
    if "standout" not in facts:
        return expected | {"effect": means.max() - means.min()}
    label = ends[facts["standout"]]
    rest = mean(frame[frame[by] != label], measure)
    return expected | {"rest_mean": rest, "effect": means[label] - rest}


def associate(frame, facts, column, by):
    frame = frame.dropna(subset=[column, by])
    has, inside = group(frame, column, facts["value"]), group(frame, by, facts["group"])
    shares = {"group_share": has[inside].mean(), "rest_share": has[~inside].mean()}
    return shares | {"rows": len(frame), "group_rows": inside.sum(), "effect": has[inside].mean() - has[~inside].mean()}


def slope(x, y):
    return x.astype(float).cov(y.astype(float)) / x.astype(float).var()


def correlate(frame, facts, x, y, **_):
    frame = frame.dropna(subset=[x, y]).astype({x: float, y: float})
    low, high = frame[frame[x] <= facts["low_cut"]], frame[frame[x] > facts["high_cut"]]
    expected = {"rows": len(frame), "pearson": frame[x].corr(frame[y]), "slope": slope(frame[x], frame[y])}
    expected |= {"low_mean": mean(low, y), "low_rows": len(low), "high_mean": mean(high, y), "high_rows": len(high)}
    if "turn_mean" not in facts:
        return expected | {"effect": mean(high, y) - mean(low, y)}
    turn = mean(frame[frame[x].between(facts["turn_from"], facts["turn_to"], inclusive="right")], y)
    return expected | {"turn_mean": turn, "effect": turn - mean(pd.concat([low, high]), y)}


def within(frame, _facts, x, y, by):
    frame = frame.dropna(subset=[x, y, by]).astype({x: float, y: float})
    expected = {"rows": len(frame), "overall_slope": slope(frame[x], frame[y]), "overall_r": frame[x].corr(frame[y])}
    if pd.api.types.is_float_dtype(frame[by]):
        # The facts do not say where a measure was cut into groups.
        return expected
    centred = frame[[x, y]] - frame.groupby(by)[[x, y]].transform("mean")
    return expected | {"effect": slope(centred[x], centred[y]), "within_r": centred[x].corr(centred[y])}


def interact(frame, facts, measure, by, across):
    frame = frame.dropna(subset=[measure, by, across])
    expected = {"rows": len(frame)}
    for gap in ("wide", "narrow"):
        stratum = frame[group(frame, across, facts[f"{gap}_in"])]
        high, low = (mean(stratum[group(stratum, by, facts[f"{side}_group"])], measure) for side in ("high", "low"))
        expected |= {f"{gap}_high": high, f"{gap}_low": low, f"{gap}_gap": high - low}
    return expected | {"effect": expected["wide_gap"] - expected["narrow_gap"]}


class Timeline:
    """The rows in the periods that Sonde kept, which are all but an incomplete first or last one."""

    def __init__(self, frame, facts, time, measure=None, total=False, panel=None, **_):
        self.length, self.measure, self.is_mean = PERIODS[facts["period"]], measure, measure and not total
        frame = frame.dropna(subset=[time, measure or time])
        frame = frame.assign(period=frame[time].dt.to_period(self.length))
        self.periods = pd.period_range(frame["period"].min(), frame["period"].max())
        if "first_period" in facts:
            self.periods = self.between(facts["first_period"], facts["last_period"])
        elif facts["incomplete_periods"]:
            cuts = (self.periods[1:-1], self.periods[1:], self.periods[:-1], self.periods)
            self.periods = min(cuts, key=lambda kept: abs(frame["period"].isin(kept).sum() - facts["rows"]))
        frame = frame[frame["period"].isin(self.periods)]
        if panel and "entities" in facts:
            frame = frame[frame.groupby(panel)["period"].transform("nunique") == frame["period"].nunique()]
        if self.is_mean:
            self.periods = self.periods[self.periods.isin(frame["period"])]
        self.frame = frame
        self.facts = {"rows": len(frame), "periods": len(self.periods)}

    def between(self, first, last):
        return pd.period_range(pd.Period(str(first), self.length), pd.Period(str(last), self.length))

    def level(self, periods):
        rows = self.frame[self.frame["period"].isin(periods)]
        if self.is_mean:
            return mean(rows, self.measure)
        return (rows[self.measure].sum() if self.measure else len(rows)) / len(periods)


def trend(frame, facts, **arguments):
    line = Timeline(frame, facts, **arguments)
    expected = line.facts | {"level": line.level(line.periods)}
    if facts["shape"] in ("shift", "episode"):
        inside = line.periods.isin(line.between(facts["from_period"], facts["to_period"]))
        during, otherwise = line.level(line.periods[inside]), line.level(line.periods[~inside])
        return expected | {"during": during, "otherwise": otherwise, "effect": during - otherwise}
    ends = facts["compared_periods"]
    return expected | {"early": line.level(line.periods[:ends]), "late": line.level(line.periods[-ends:])}


def spike(frame, facts, **arguments):
    line = Timeline(frame, facts, **arguments)
    during = line.level(line.between(facts["from_period"], facts["to_period"]))
    return line.facts | {"during": during, "effect": during - facts["otherwise"]}


def season(frame, facts, **arguments):
    line = Timeline(frame, facts, **arguments)
    phases = line.periods.strftime({"hour": "%H:00", "day": "%A", "month": "%B"}[facts["period"]])
    levels = pd.Series({phase: line.level(line.periods[phases == phase]) for phase in phases.unique()})
    ends = {"high_value": levels[facts["high"]], "low_value": levels[facts["low"]]}
    return line.facts | ends | {"effect": levels.max() - levels.min()}


def drivers(frame, facts, target, among):
    expected = {"examined": len(among)}
    first = facts.get("first")
    if first and pd.api.types.is_string_dtype(frame[first]) and pd.api.types.is_numeric_dtype(frame[target]):
        frame = frame.dropna(subset=[target, first]).astype({target: float})
        groups = frame.groupby(first)[target]
        left = (frame[target] - groups.transform("mean")).pow(2).sum() / (len(frame) - groups.ngroups)
        expected |= {"rows": len(frame), "first_explains": 1 - left / frame[target].var()}
    return expected


KINDS = (describe, share, outliers, words, duplicates, compare, associate, correlate, within, interact)
BY_KIND = {kind.__name__: kind for kind in (*KINDS, trend, spike, season, drivers)}


def kind_of(recipe):
    (kind,) = BY_KIND.keys() & recipe.keys()
    return kind


def assert_agrees_with_pandas(tables, recipe, facts):
    """Takes a frame, or several by name."""
    tables = {None: tables} if isinstance(tables, pd.DataFrame) else tables
    kind = kind_of(recipe)
    arguments = recipe[kind]
    groupings = [arguments[name] for name in ("by", "across") if name in arguments]

    def expect(**changes):
        return BY_KIND[kind](rows_of(tables, recipe | changes, groupings), facts, **arguments)

    expected = expect()
    # Other rows may lead a search to another choice, which the facts do not name.
    others = {
        "omit": ("with_omitted", []),
        "doubt": ("without_doubted", recipe.get("omit", []) + recipe.get("doubt", [])),
    }
    for field, (suffix, omit) in others.items():
        if field in recipe and kind in ("describe", "share", "compare") and "standout" not in facts:
            other = expect(omit=omit)
            expected[f"rows_{suffix}"] = other["rows"]
            if kind != "compare" or other["groups"] == 2:
                expected[f"effect_{suffix}"] = other["effect"]
    for name, value in expected.items():
        where = f"{name} of {recipe}"
        assert name in facts, where
        if name.endswith("_group") or name == "top_value":
            assert str(facts[name]).lower().removesuffix(".0") == str(value).lower().removesuffix(".0"), where
        else:
            assert facts[name] == pytest.approx(value, rel=1e-6, abs=1e-9), where
