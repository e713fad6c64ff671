"""Tables whose truth is known: with planted effects, or with no link between any columns."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from draft import START, Draft, Tables
from effects import EFFECTS, REDATING
from noise import add_noise


class Planted(NamedTuple):
    kind: str
    columns: list[str]


class Null(NamedTuple):
    family: str
    name: str
    tables: Tables
    # Where the other columns are really related, only a link with this one is false.
    label: str | None = None
    # A series does change with its own time.
    time: str | None = None


def planted(seed: int) -> tuple[Tables, list[Planted]]:
    """Three of the effects go round with the seed, so that any twelve seeds in a row cover every kind."""
    draft = Draft(seed)
    stride = len(EFFECTS) // 3
    chosen = EFFECTS[seed % stride :: stride]
    for index in draft.random.permutation(len(EFFECTS))[: draft.random.integers(0, 4)]:
        effect = EFFECTS[index]
        if effect not in chosen and not (effect in REDATING and set(chosen) & set(REDATING)):
            chosen.append(effect)
    chosen.sort(key=lambda effect: effect not in REDATING)
    effects = [Planted(effect.__name__, effect(draft)) for effect in chosen]
    add_noise(draft, int(draft.random.integers(10, 26)))
    return draft.finish(), effects


def independent(seed: int) -> Null:
    draft = Draft(seed)
    if draft.random.random() < 0.6:
        draft.time()
    add_noise(draft, int(draft.random.integers(10, 31)))
    return Null("independent columns", f"independent-{seed}", draft.finish())


def unrelated_series(seed: int) -> Null:
    draft = Draft(seed)
    random, rows = draft.random, min(draft.rows, 2000)
    time = draft.add(START + np.arange(rows))
    for _ in range(random.integers(4, 11)):
        shocks = random.normal(size=rows)
        walk = shocks.cumsum() + random.choice([0, 0.1]) * np.arange(rows)
        line = shocks + random.uniform(-6, 6) * np.linspace(0, 1, rows) ** random.uniform(0.5, 2)
        slow = np.convolve(shocks, 0.95 ** np.arange(100))[:rows]
        draft.add(np.round(200 + [walk, walk, line, slow][random.integers(4)], 2))
    return Null("unrelated series", f"series-{seed}", {"records": pd.DataFrame(draft.columns)}, time=time)


def from_real(path: Path, seed: int) -> Iterator[Null]:
    # As text, so that each cell is written back as it was.
    table = pd.read_csv(path, dtype=str, keep_default_na=False, encoding_errors="replace")
    random = np.random.default_rng([seed, *path.name.encode()])
    shuffled = pd.DataFrame({name: random.permutation(table[name].to_numpy()) for name in table.columns})
    yield Null("real, shuffled", f"shuffled-{path.stem}-{seed}", {"records": shuffled})

    entities = [name for name in table.columns if _names_entities(table[name])]
    if entities:
        entity = table[entities[random.integers(len(entities))]]
        dealt = {value: random.choice(["Kappa", "Lambda", "Sigma"]) for value in entity.unique()}
        labelled = table.assign(dealt=entity.map(dealt))
        yield Null("real, label dealt to entities", f"dealt-{path.stem}-{seed}", {"records": labelled}, label="dealt")


def _names_entities(column: "pd.Series[str]") -> bool:
    values = column[column != ""]
    is_named = values.str.contains("[A-Za-z]{2}").mean() > 0.9
    return bool(is_named and len(values) > 0.9 * len(column) and 12 <= values.nunique() <= len(values) / 3)
