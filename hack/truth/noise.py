"""Columns that depend on nothing, in the shapes that trip careless tests."""

import numpy as np
from draft import Draft, Values


def add_noise(draft: Draft, count: int) -> None:
    if draft.random.random() < 0.6:
        draft.add(np.array([f"R{number:06d}" for number in draft.random.permutation(draft.rows)]))
    for _ in range(count):
        name = _add_column(draft)
        if draft.random.random() < 0.2:
            missing = draft.random.random(draft.rows) < draft.random.uniform(0.01, 0.4)
            draft.columns[name] = np.where(missing, np.array(None), draft.columns[name].astype(object))


def _add_column(draft: Draft) -> str:
    random, rows = draft.random, draft.rows
    match int(random.integers(11)):
        case 0:
            return draft.add(random.normal(50, 10, rows).round(2))
        case 1:
            return draft.add(random.lognormal(3, random.uniform(0.5, 1.3), rows).round(2))
        case 2:
            return draft.add((10 * random.standard_t(3, rows)).round(3))
        case 3:
            return draft.add(random.poisson(random.uniform(0.3, 6), rows))
        case 4:
            return draft.add(random.integers(1, 6, rows))
        case 5:
            return draft.add(np.where(random.random(rows) < 0.7, 0, random.exponential(40, rows)).round(2))
        case 6:
            return draft.add(random.random(rows).round(4))
        case 7:
            return draft.add_flag(random.uniform(0.005, 0.04))
        case 8:
            return draft.add_flag(random.uniform(0.2, 0.6))
        case 9:
            return draft.add_labels(draft.groups(2, 8))
        case _:
            return draft.add_labels(long_tailed(draft, int(random.integers(12, 60)), 0.7))


def long_tailed(draft: Draft, items: int, steepness: float) -> Values:
    weights = np.arange(1.0, items + 1) ** -steepness
    return draft.random.choice(items, draft.rows, p=weights / weights.sum())
