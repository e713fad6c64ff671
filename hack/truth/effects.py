"""One function for each kind of effect. It adds its columns to a draft and returns those a finding must name."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from draft import DAYS, START, Draft, Values
from noise import long_tailed

Effect = Callable[[Draft], list[str]]


def group_difference(draft: Draft) -> list[str]:
    groups = draft.groups(2, 6)
    return [draft.add_labels(groups), draft.add_measure(np.linspace(0, draft.size(0.7, 0.1), groups.max() + 1)[groups])]


def rate_difference(draft: Draft) -> list[str]:
    groups = draft.groups(2, 5)
    rates = 0.15 + np.linspace(0, 0.4 * draft.size(0.5, 0.1), groups.max() + 1)
    return [draft.add_labels(groups), draft.add_flag(rates[groups])]


def association(draft: Draft) -> list[str]:
    first = draft.groups(3, 5)
    second = np.where(draft.random.random(draft.rows) < draft.size(0.25), first, draft.groups(3, 5))
    return [draft.add_labels(first), draft.add_labels(second)]


def linear(draft: Draft) -> list[str]:
    x = draft.random.normal(size=draft.rows)
    return [_add_exact(draft, x), draft.add_measure(draft.random.choice([-1, 1]) * draft.size(0.4) * x)]


def curved(draft: Draft) -> list[str]:
    x = draft.random.uniform(-1, 1, draft.rows)
    return [_add_exact(draft, x), draft.add_measure(draft.random.choice([-1, 1]) * draft.size(0.45) * x**2 / 0.3)]


def threshold(draft: Draft) -> list[str]:
    x = draft.random.random(draft.rows)
    step = draft.size(0.9, 0.12) * (x > draft.random.uniform(0.2, 0.85))
    y = draft.add_flag(0.1 + 0.35 * step) if draft.random.random() < 0.3 else draft.add_measure(step)
    return [_add_exact(draft, x), y]


def interaction(draft: Draft) -> list[str]:
    first, second = draft.groups(2, 3), draft.groups(2, 3)
    signal = draft.size(1.2, 0.04) * ((first == 0) & (second == 0))
    return [draft.add_labels(first), draft.add_labels(second), draft.add_measure(signal)]


def crossed_interaction(draft: Draft) -> list[str]:
    """Neither factor matters by itself."""
    first, second = draft.random.integers(0, 2, (2, draft.rows))
    signal = draft.size(0.8, 0.2) * (first == second)
    return [draft.add_labels(first), draft.add_labels(second), draft.add_measure(signal)]


def slope_interaction(draft: Draft) -> list[str]:
    groups, x = draft.groups(2, 3), draft.random.normal(size=draft.rows)
    signal = draft.size(0.45, 0.7) * x * np.where(groups == 0, 1, -1)
    return [draft.add_labels(groups), _add_exact(draft, x), draft.add_measure(signal)]


def simpson_reversal(draft: Draft) -> list[str]:
    return _confounded(draft, -draft.size(0.45))


def simpson_vanishing(draft: Draft) -> list[str]:
    return _confounded(draft, 0)


def trend(draft: Draft) -> list[str]:
    return _over_time(draft, draft.size(1.0, 0.06) * draft.days / DAYS)


def seasonality(draft: Draft) -> list[str]:
    if draft.random.random() < 0.5:
        return _over_time(draft, draft.size(0.8, 0.2) * _is_weekend(draft.days))
    return _over_time(draft, draft.size(0.6, 0.4) * _yearly_wave(draft, draft.days))


def level_shift(draft: Draft) -> list[str]:
    return _over_time(draft, draft.size(0.7, 0.18) * _after_some_day(draft, draft.days))


def spike(draft: Draft) -> list[str]:
    return _over_time(draft, draft.size(2.0, 0.02) * _in_some_month(draft, draft.days))


def segment_trend(draft: Draft) -> list[str]:
    return _in_one_segment(draft, draft.size(1.8, 0.015) * draft.days / DAYS)


def segment_level_shift(draft: Draft) -> list[str]:
    return _in_one_segment(draft, draft.size(1.3, 0.04) * _after_some_day(draft, draft.days))


def segment_spike(draft: Draft) -> list[str]:
    return _in_one_segment(draft, draft.size(3.5, 0.005) * _in_some_month(draft, draft.days))


def count_trend(draft: Draft) -> list[str]:
    return _redate(draft, 1 + draft.size(1.5, 0.015) * np.arange(DAYS) / DAYS)


def count_seasonality(draft: Draft) -> list[str]:
    if draft.random.random() < 0.5:
        return _redate(draft, 1 - 0.65 * _is_weekend(np.arange(DAYS)))
    return _redate(draft, 1 + draft.size(0.5, 0.5) * _yearly_wave(draft, np.arange(DAYS)))


def count_level_shift(draft: Draft) -> list[str]:
    return _redate(draft, 1 + draft.size(0.8, 0.08) * _after_some_day(draft, np.arange(DAYS)))


def count_spike(draft: Draft) -> list[str]:
    return _redate(draft, 1 + draft.size(1.5, 0.015) * _in_some_month(draft, np.arange(DAYS)))


def segment_count_trend(draft: Draft) -> list[str]:
    return _segment_grows(draft, 0.4 * draft.size(0.7, 0.07) * draft.days / DAYS)


def segment_count_level_shift(draft: Draft) -> list[str]:
    return _segment_grows(draft, 0.4 * draft.size(0.55, 0.2) * _after_some_day(draft, draft.days))


def segment_count_spike(draft: Draft) -> list[str]:
    return _segment_grows(draft, 0.4 * draft.size(1.4, 0.02) * _in_some_month(draft, draft.days))


def standout_segment(draft: Draft) -> list[str]:
    groups = draft.groups(10, 20)
    return [draft.add_labels(groups), draft.add_measure(draft.size(1.3, 0.03) * (groups == 0))]


def concentration(draft: Draft) -> list[str]:
    """Every item has about as many rows, and one in twenty carries three quarters of the total."""
    items = draft.random.integers(0, 60, draft.rows)
    amounts = draft.random.lognormal(3, 0.5, draft.rows) * np.where(items < 3, 57, 1)
    return [draft.add_labels(items), draft.add(amounts.round(2))]


def count_concentration(draft: Draft) -> list[str]:
    return [draft.add_labels(long_tailed(draft, 120, 1.6))]


def outliers(draft: Draft) -> list[str]:
    values = draft.random.normal(100, 10, draft.rows)
    far = draft.random.choice(draft.rows, max(3, draft.rows // 400), replace=False)
    values[far] = draft.random.uniform(400, 1500, len(far))
    return [draft.add(values.round(2))]


def dependent_missingness(draft: Draft) -> list[str]:
    if draft.random.random() < 0.6:
        groups = draft.groups(3, 5)
        cause, is_prone = draft.add_labels(groups), groups == 0
    else:
        x = draft.random.normal(size=draft.rows)
        cause, is_prone = _add_exact(draft, x), x > 0.6
    missing = draft.random.random(draft.rows) < np.where(is_prone, 0.45, 0.06)
    return [cause, draft.add(np.where(missing, np.nan, draft.random.normal(30, 5, draft.rows).round(2)))]


def duplicates(draft: Draft) -> list[str]:
    draft.repeated_rows = int(draft.rows * draft.random.uniform(0.04, 0.1))
    return []


def time_between_dates(draft: Draft) -> list[str]:
    groups = draft.groups(3, 5)
    waits = draft.random.gamma(4, 2, draft.rows) * (1 + 0.6 * draft.size(0.9, 0.1) * (groups == 0))
    return [draft.time(), draft.add(START + draft.days + waits.astype(int)), draft.add_labels(groups)]


def price_times_quantity(draft: Draft) -> list[str]:
    """Only their names can say that two columns are worth multiplying, so these two are not neutral."""
    groups = draft.groups(3, 5)
    prices = draft.random.lognormal(3, 0.4, draft.rows) * np.where(groups == 0, 1.35, 1)
    quantities = 1 + draft.random.poisson(np.where(groups == 0, 3.2, 2))
    return [draft.add(prices.round(2), "unit_price"), draft.add(quantities, "quantity"), draft.add_labels(groups)]


def rate_per_entity(draft: Draft) -> list[str]:
    count = min(draft.rows // 30, 80)
    entities = draft.random.integers(0, count, draft.rows)
    name = draft.add(np.array([f"E{entity:04d}" for entity in entities]))
    return [name, draft.add_flag(np.where(entities < max(2, count // 12), 0.6, 0.1))]


def childless_parents(draft: Draft) -> list[str]:
    count, key = draft.rows // 10, f"{draft.word()}_id"
    keys = np.array([f"P{number:05d}" for number in range(count)])
    draft.others["parents"] = pd.DataFrame({key: keys, draft.word(): draft.random.normal(9, 2, count).round(2)})
    used = draft.random.choice(keys, int(count * draft.random.uniform(0.5, 0.7)), replace=False)
    return [draft.add(draft.random.choice(used, draft.rows), key)]


def identifier_in_text(draft: Draft) -> list[str]:
    vocabulary = np.array([draft.word() for _ in range(300)])
    numbers = np.where(draft.random.random(draft.rows) < 0.25, 4471, draft.random.integers(1000, 9999, draft.rows))
    sentences = [
        " ".join([*words[:4], f"KX{number}", *words[4:]])
        for number, words in zip(numbers, draft.random.choice(vocabulary, (draft.rows, 7)), strict=True)
    ]
    return [draft.add(np.array(sentences))]


def _add_exact(draft: Draft, values: Values) -> str:
    return draft.add(np.round(50 + 10 * values, 2))


def _confounded(draft: Draft, slope_within: float) -> list[str]:
    groups, own = draft.groups(2, 4), draft.random.normal(size=draft.rows)
    signal = 2 * groups + slope_within * own
    return [draft.add_labels(groups), _add_exact(draft, 2 * groups + own), draft.add_measure(signal)]


def _over_time(draft: Draft, signal: Values) -> list[str]:
    return [draft.time(), draft.add_measure(signal)]


def _in_one_segment(draft: Draft, signal: Values) -> list[str]:
    groups = draft.groups(3, 5)
    return [draft.add_labels(groups), *_over_time(draft, signal * (groups == 0))]


def _segment_grows(draft: Draft, extra_share: Values) -> list[str]:
    others = 1 + draft.groups(3, 4)
    return [draft.time(), draft.add_labels(np.where(draft.random.random(draft.rows) < 0.15 + extra_share, 0, others))]


def _redate(draft: Draft, intensity: Values) -> list[str]:
    draft.days = draft.random.choice(DAYS, draft.rows, p=intensity / intensity.sum())
    return [draft.time()]


def _is_weekend(days: Values) -> Values:
    return np.logical_not(np.is_busday(START + days))


def _yearly_wave(draft: Draft, days: Values) -> Values:
    return np.asarray(np.sin(2 * np.pi * (days / 365 + draft.random.random())))


def _after_some_day(draft: Draft, days: Values) -> Values:
    return days > draft.random.uniform(0.3, 0.7) * DAYS


def _in_some_month(draft: Draft, days: Values) -> Values:
    month = START.astype("datetime64[M]") + draft.random.integers(3, 33)
    return np.asarray((START + days).astype("datetime64[M]") == month)


# These move every row's date, so a table has at most one, and it is planted first.
REDATING: list[Effect] = [count_trend, count_seasonality, count_level_shift, count_spike]
EFFECTS: list[Effect] = [
    *REDATING,
    *(group_difference, rate_difference, association, linear, curved, threshold),
    *(interaction, crossed_interaction, slope_interaction, simpson_reversal, simpson_vanishing),
    *(trend, seasonality, level_shift, spike, segment_trend, segment_level_shift, segment_spike),
    *(segment_count_trend, segment_count_level_shift, segment_count_spike),
    *(standout_segment, concentration, count_concentration, outliers, dependent_missingness, duplicates),
    *(time_between_dates, price_times_quantity, rate_per_entity, childless_parents, identifier_in_text),
]
