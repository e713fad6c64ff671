"""A table being generated: seeded columns under names that say nothing."""

import string
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Values = NDArray[Any]
Tables = dict[str, pd.DataFrame]
START = np.datetime64("2021-01-01")
DAYS = 3 * 365


class Draft:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.rows = int(np.exp(self.random.uniform(np.log(500), np.log(20_000))))
        self.columns: dict[str, Values] = {}
        self.others: Tables = {}
        self.repeated_rows = 0
        self.days = self.random.integers(0, DAYS, self.rows)
        self._time: str | None = None

    def word(self) -> str:
        """Consonants only, so that it is no word of any language."""
        return "".join(self.random.choice(list("bcfghjklpqrvwxz"), 5))

    def add(self, values: Values, name: str | None = None) -> str:
        name = name or self.word()
        self.columns[name] = values
        return name

    def add_labels(self, codes: Values) -> str:
        prefix = self.random.choice(list(string.ascii_uppercase))
        labels = np.array([prefix + self.word() for _ in range(codes.max() + 1)], dtype=object)
        return self.add(labels[codes])

    def add_measure(self, signal: Values) -> str:
        """The signal, in standard deviations of the noise that is added to it, on some scale."""
        values = signal + self.random.normal(size=self.rows)
        if self.random.random() < 0.3:
            return self.add(np.round(100 * np.exp(0.4 * values), 2))
        return self.add(np.round((values + self.random.uniform(5, 20)) * 10 ** self.random.uniform(0, 2), 2))

    def add_flag(self, chance: Values | float) -> str:
        happened = self.random.random(self.rows) < chance
        spellings: list[Values] = [happened, happened.astype(int), np.where(happened, "yes", "no")]
        return self.add(spellings[self.random.integers(3)])

    def groups(self, fewest: int, most: int) -> Values:
        """Codes from 0, in groups of somewhat unequal size."""
        weights = self.random.uniform(1, 2, self.random.integers(fewest, most + 1))
        return self.random.choice(len(weights), self.rows, p=weights / weights.sum())

    def size(self, least: float, share: float = 1.0) -> float:
        """An effect of at least `least` deviations, and seven standard errors in that share of the rows."""
        return float(max(least, 7 / np.sqrt(self.rows * share)) * self.random.uniform(1, 1.3))

    def time(self) -> str:
        self._time = self._time or self.word()
        return self._time

    def finish(self) -> Tables:
        if self._time:
            self.columns[self._time] = START + self.days
        table = pd.DataFrame(self.columns)
        table = table[list(self.random.permutation(list(table.columns)))]
        table = pd.concat([table, table.iloc[self.random.choice(self.rows, self.repeated_rows, replace=False)]])
        if self._time and self.random.random() < 0.5:
            table = table.sort_values(self._time, kind="stable")
        return {"records": table, **self.others}
