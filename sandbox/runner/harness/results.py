"""Turns whatever a program answered into facts, a table and a chart, within the protocol's limits."""

from __future__ import annotations

import base64
import dataclasses
import json
import re
import types
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from failures import ClassifiedError, malformed
from figures import chart_png, figure_of
from values import MAX_DEPTH, SEQUENCES, Value, is_scalar, items_of, to_label, to_value, unconvertible, unused_name

# The protocol's limits.
MAX_FACTS = 500
MAX_TABLE_ROWS = 500
MAX_TABLE_COLUMNS = 200

MAX_TABLE_BYTES = 4 << 20
SHORT = 50  # Up to this many items are facts. More are only a table.

Trail = tuple[str, ...]


def convert(answer: object, folder: Path) -> tuple[dict[str, Any], pd.DataFrame | None]:
    """Gives the protocol's `Output`, and the whole table if the output holds only its first rows."""
    parts = _Parts()
    if answer is not None:
        parts.add((), answer)
    frame = parts.choose_table()
    table = None if frame is None else _first_rows(frame)
    png = chart_png(parts.figure, folder)
    if table is None and png is None and all(value is None for value in parts.facts.values()):
        raise ClassifiedError("EmptyResult", _why_empty(answer, parts.facts))

    chart = None if png is None else {"png": base64.b64encode(png).decode()}
    is_cut = table is not None and table["total_rows"] > len(table["rows"])
    return {"facts": parts.facts, "table": table, "chart": chart}, frame if is_cut else None


def _why_empty(answer: object, facts: Mapping[str, Value]) -> str:
    if answer is None:
        return "the program gave no answer: set the variable `result`, or return a value from `analyze(df)`"
    state = "holds only missing values" if facts else "is empty"
    return f"`result` {state}: check the filters, and set it to a value, a dict or a DataFrame with rows"


class _Parts:
    """Takes an answer apart. A trail is the keys that lead to a value, and becomes its fact's name."""

    def __init__(self) -> None:
        self.facts: dict[str, Value] = {}
        self.figure: Any = None
        self._only_tables: list[tuple[Trail, pd.DataFrame]] = []
        self._also_facts: list[pd.DataFrame] = []

    def add(self, trail: Trail, value: Any) -> None:
        if len(trail) > MAX_DEPTH:
            raise malformed(f"the result is nested more than {MAX_DEPTH} deep, or contains itself")
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]

        if is_scalar(value):
            self._add_fact(trail, value)
        elif (figure := figure_of(value)) is not None:
            self.figure = figure
        elif isinstance(value, pd.DataFrame):
            self._add_frame(trail, value)
        elif isinstance(value, pd.Series):
            self._add_series(trail, value)
        elif (fields := _fields_of(value)) is not None:
            self._add_fields(trail, fields)
        elif isinstance(value, np.ndarray) and value.ndim == 2:
            self._add_frame(trail, pd.DataFrame(value))
        elif isinstance(value, SEQUENCES):
            self._add_items(trail, value)
        else:
            raise unconvertible(value, ".".join(("result", *trail)))

    def choose_table(self) -> pd.DataFrame | None:
        """There is room for one table. The largest takes it, and the cells of the others become facts."""
        if not self._only_tables:
            return self._also_facts[0] if len(self._also_facts) == 1 else None
        (_, largest), *others = sorted(self._only_tables, key=lambda each: -each[1].size)
        for trail, frame in others:
            for place, cells in enumerate(frame.itertuples(index=False, name=None)):
                label = to_label(frame.index[place])
                for column, cell in zip(frame.columns, cells, strict=True):
                    self._add_fact((*trail, label, to_label(column)), cell)
        return _flat(largest)

    def _add_fact(self, trail: Trail, value: object) -> None:
        if len(self.facts) == MAX_FACTS:
            raise malformed(f"the result has more than {MAX_FACTS} named values; return one DataFrame instead")
        self.facts[unused_name(".".join(trail) or "result", self.facts)] = to_value(value)

    def _add_empty(self, trail: Trail) -> None:
        if trail:
            self._add_fact(trail, None)

    def _add_frame(self, trail: Trail, frame: pd.DataFrame) -> None:
        if frame.empty:
            self._add_empty(trail)
        elif len(frame) == 1:
            frame = _flat(frame)
            self._also_facts.append(frame)
            for name, column in frame.items():
                self._add_fact((*trail, str(name)), column.array[0])
        else:
            self._only_tables.append((trail, frame))

    def _add_series(self, trail: Trail, series: pd.Series[Any]) -> None:
        is_numbered = series.index.names == [None] and series.index.equals(pd.RangeIndex(len(series)))
        # A row of a frame is named for its number, which would make a poor heading.
        frame = series.to_frame(to_label(series.name) if isinstance(series.name, str | tuple) else "value")
        if not is_numbered and frame.index.names == [None]:
            frame = frame.rename_axis("index")

        if series.empty:
            self._add_empty(trail)
        elif len(series) > SHORT:
            self._only_tables.append((trail, frame))
        else:
            self._also_facts.append(_flat(frame))
            start = (trail or ("result",)) if is_numbered else trail
            for label, value in zip(series.index, series.array, strict=True):
                self.add((*start, to_label(label)), value)

    def _add_fields(self, trail: Trail, fields: Mapping[Any, Any]) -> None:
        if not fields:
            self._add_empty(trail)
        elif len(self.facts) + len(fields) > MAX_FACTS and all(map(is_scalar, fields.values())):
            columns = {"key": list(fields), "value": list(fields.values())}
            self._only_tables.append((trail, pd.DataFrame(columns, dtype=object)))
        else:
            for key, value in fields.items():
                self.add((*trail, to_label(key)), value)

    def _add_items(self, trail: Trail, collection: Any) -> None:
        items = items_of(collection)
        records = [fields for item in items if (fields := _fields_of(item)) is not None]
        is_records = len(records) == len(items) and all(is_scalar(v) for each in records for v in each.values())
        if not items:
            self._add_empty(trail)
        elif is_records and (len(items) == 1 or sum(map(len, records)) > 2 * SHORT):
            self._add_frame(trail, _frame_of(records))
        elif len(items) > SHORT:
            self._add_frame(trail, _frame_of([_as_record(item) for item in items]))
        else:
            if is_records and any(records):
                self._also_facts.append(_flat(_frame_of(records)))
            for place, item in enumerate(items):
                self.add((*(trail or ("result",)), str(place)), item)


def _fields_of(value: Any) -> Mapping[Any, Any] | None:
    """The named parts of a dict, a named tuple, a dataclass or one of scipy's results."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        names = list(value._asdict())
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value)]
    elif isinstance(value, types.SimpleNamespace) or re.fullmatch(r"<class 'scipy\..*Result'>", str(type(value))):
        names = list(vars(value))
    else:
        return None
    return {name: getattr(value, name) for name in names if not name.startswith("_")}


def _as_record(item: object) -> Mapping[Any, Any]:
    if (fields := _fields_of(item)) is not None:
        return fields
    return dict(enumerate(item)) if isinstance(item, list | tuple) else {"value": item}


def _frame_of(records: Sequence[Mapping[Any, Any]]) -> pd.DataFrame:
    keys = list(dict.fromkeys(key for record in records for key in record))
    _check_width(len(keys))
    rows = [[record.get(key) for key in keys] for record in records]
    # As objects, so that a gap does not turn a column of integers into floats.
    return pd.DataFrame(rows, columns=[to_label(key) for key in keys], dtype=object)


def _check_width(columns: int) -> None:
    if columns > MAX_TABLE_COLUMNS:
        raise malformed(f"the result's table has more than {MAX_TABLE_COLUMNS} columns; return fewer, or melt it")


def _are_row_numbers(level: pd.Index[Any]) -> bool:
    """Integers with no name are what a filter or a sort left behind, unless they are years or count months from one."""
    if level.name is not None or not pd.api.types.is_integer_dtype(level):
        return False
    if len(level) < 2 or level.hasnans:
        return True
    are_years = level.min() >= 1900 and level.max() <= 2100
    return not (are_years or len(level) > 3 and level.equals(pd.RangeIndex(1, len(level) + 1)))


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its meaningful index as columns, and one distinct text as each column's name."""
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    levels = [level for level in levels if not _are_row_numbers(level)]
    _check_width(len(levels) + frame.shape[1])

    columns: dict[str, pd.Series[Any]] = {}
    named: list[tuple[object, Any]] = [("index" if level.name is None else level.name, level) for level in levels]
    for name, values in [*named, *frame.items()]:
        columns[unused_name(to_label(name), columns)] = pd.Series(values.array, dtype=values.dtype)
    return pd.DataFrame(columns, copy=False)


def _first_rows(frame: pd.DataFrame) -> dict[str, Any]:
    rows, size = [], 0
    for cells in zip(*(column.array[:MAX_TABLE_ROWS] for _, column in frame.items()), strict=True):
        row = [to_value(cell) for cell in cells]
        rows.append(row)
        size += len(json.dumps(row))
        if size > MAX_TABLE_BYTES:
            break
    return {"columns": list(frame.columns), "rows": rows, "total_rows": len(frame)}
