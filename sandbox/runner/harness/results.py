"""Turns whatever a program answered into facts, a table and a chart, within the protocol's limits."""

from __future__ import annotations

import base64
import dataclasses
import datetime
import decimal
import enum
import io
import json
import math
import numbers
import re
import sys
import types
import uuid
from collections.abc import Container, Mapping, MappingView, Sequence, Set
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd
from failures import ClassifiedError

# The protocol's limits.
MAX_FACTS = 500
MAX_TABLE_ROWS = 500
MAX_TABLE_COLUMNS = 200
MAX_TEXT_BYTES = 4096
MAX_PNG_BYTES = 2 << 20

MAX_NAME_BYTES = 256
MAX_TABLE_BYTES = 4 << 20
MAX_DEPTH = 8
MAX_CHART_PIXELS = 1600
SHORT = 50  # Up to this many items are facts. More are only a table.
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"

Value = bool | int | float | str | None
Trail = tuple[str, ...]

WRITTEN_AS_TEXT = (pd.Period, pd.Interval, np.dtype, pd.api.extensions.ExtensionDtype, uuid.UUID, PurePath)
TEMPORAL = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
SCALARS = (str, bytes, numbers.Number, np.bool_, enum.Enum, *TEMPORAL, *WRITTEN_AS_TEXT)
SEQUENCES = (Sequence, Set, MappingView, np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)


def convert(answer: object, folder: Path) -> tuple[dict[str, Any], pd.DataFrame | None]:
    """Gives the protocol's `Output`, and the whole table if the output holds only its first rows."""
    parts = _Parts()
    if answer is not None:
        parts.add((), answer)
    frame = parts.choose_table()
    table = None if frame is None else _first_rows(frame)
    png = _chart(parts.figure, folder)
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


def _malformed(message: str) -> ClassifiedError:
    return ClassifiedError("MalformedResult", message)


class _Parts:
    """Takes an answer apart. A trail is the keys that lead to a value, and becomes its fact's name."""

    def __init__(self) -> None:
        self.facts: dict[str, Value] = {}
        self.figure: Any = None
        self._only_tables: list[tuple[Trail, pd.DataFrame]] = []
        self._also_facts: list[pd.DataFrame] = []

    def add(self, trail: Trail, value: Any) -> None:
        if len(trail) > MAX_DEPTH:
            raise _malformed(f"the result is nested more than {MAX_DEPTH} deep, or contains itself")
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]

        if _is_scalar(value):
            self._add_fact(trail, value)
        elif (figure := _figure_of(value)) is not None:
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
            raise _unconvertible(value, ".".join(("result", *trail)))

    def choose_table(self) -> pd.DataFrame | None:
        """There is room for one table. The largest takes it, and the cells of the others become facts."""
        if not self._only_tables:
            return self._also_facts[0] if len(self._also_facts) == 1 else None
        (_, largest), *others = sorted(self._only_tables, key=lambda each: -each[1].size)
        for trail, frame in others:
            for place, cells in enumerate(frame.itertuples(index=False, name=None)):
                label = _label(frame.index[place])
                for column, cell in zip(frame.columns, cells, strict=True):
                    self._add_fact((*trail, label, _label(column)), cell)
        return _flat(largest)

    def _add_fact(self, trail: Trail, value: object) -> None:
        if len(self.facts) == MAX_FACTS:
            raise _malformed(f"the result has more than {MAX_FACTS} named values; return one DataFrame instead")
        self.facts[_unused(".".join(trail) or "result", self.facts)] = to_value(value)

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
        frame = series.to_frame(_label(series.name) if isinstance(series.name, str | tuple) else "value")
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
                self.add((*start, _label(label)), value)

    def _add_fields(self, trail: Trail, fields: Mapping[Any, Any]) -> None:
        if not fields:
            self._add_empty(trail)
        elif len(self.facts) + len(fields) > MAX_FACTS and all(map(_is_scalar, fields.values())):
            columns = {"key": list(fields), "value": list(fields.values())}
            self._only_tables.append((trail, pd.DataFrame(columns, dtype=object)))
        else:
            for key, value in fields.items():
                self.add((*trail, _label(key)), value)

    def _add_items(self, trail: Trail, collection: Any) -> None:
        items = _items_of(collection)
        records = [fields for item in items if (fields := _fields_of(item)) is not None]
        is_records = len(records) == len(items) and all(_is_scalar(v) for each in records for v in each.values())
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


def _is_missing(value: object) -> bool:
    return value is None or value is pd.NA or value is pd.NaT or value is np.ma.masked


def _is_scalar(value: object) -> bool:
    return isinstance(value, SCALARS) or _is_missing(value)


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


def _items_of(collection: Any) -> list[Any]:
    # A set's order changes from one run to the next.
    return sorted(collection, key=_label) if isinstance(collection, set | frozenset) else list(collection)


def _as_record(item: object) -> Mapping[Any, Any]:
    if (fields := _fields_of(item)) is not None:
        return fields
    return dict(enumerate(item)) if isinstance(item, list | tuple) else {"value": item}


def _frame_of(records: Sequence[Mapping[Any, Any]]) -> pd.DataFrame:
    keys = list(dict.fromkeys(key for record in records for key in record))
    _check_width(len(keys))
    rows = [[record.get(key) for key in keys] for record in records]
    # As objects, so that a gap does not turn a column of integers into floats.
    return pd.DataFrame(rows, columns=[_label(key) for key in keys], dtype=object)


def _check_width(columns: int) -> None:
    if columns > MAX_TABLE_COLUMNS:
        raise _malformed(f"the result's table has more than {MAX_TABLE_COLUMNS} columns; return fewer, or melt it")


def _unconvertible(value: object, where: str) -> ClassifiedError:
    return _malformed(
        f"{where} is a {type(value).__name__}, which cannot be turned into facts; "
        "use numbers, text, dates, dicts, lists, a Series or a DataFrame"
    )


def to_value(value: Any, depth: int = 0) -> Value:
    """One fact or cell."""
    if _is_missing(value):
        return None
    if isinstance(value, enum.Enum):
        return _text(value.name)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str | bytes):
        return _text(value.decode(errors="replace") if isinstance(value, bytes) else str(value))
    if isinstance(value, TEMPORAL):  # Before numbers, since numpy's timedelta is an integer.
        return _time(value)
    if isinstance(value, numbers.Number):
        return _number(value)
    if isinstance(value, WRITTEN_AS_TEXT):
        return _text(str(value))
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return to_value(value[()], depth + 1)

    # A cell can hold a collection, as after `agg(list)`.
    if depth < MAX_DEPTH and isinstance(value, Mapping):
        pairs = (f"{to_value(key, depth + 1)}: {to_value(item, depth + 1)}" for key, item in value.items())
        return _text(", ".join(pairs))
    if depth < MAX_DEPTH and isinstance(value, SEQUENCES):
        return _text(", ".join(str(to_value(item, depth + 1)) for item in _items_of(value)[:MAX_TEXT_BYTES]))
    raise _unconvertible(value, "a value in the result")


def _number(value: Any) -> Value:
    if isinstance(value, numbers.Integral):
        whole = int(value)
        if -(2**63) <= whole < 2**63:
            return whole
        if abs(whole) > sys.float_info.max:
            return f"{decimal.Decimal(whole):.15e}"
    elif isinstance(value, complex | np.complexfloating):
        return str(complex(value)) if value.imag else _number(value.real)
    elif isinstance(value, decimal.Decimal) and value.is_nan():
        return None
    # By way of text, or a 32-bit 0.1 would become 0.10000000149.
    number = float(str(value)) if isinstance(value, np.float16 | np.float32) else float(value)
    if math.isnan(number):
        return None
    return number if math.isfinite(number) else str(number)


def _time(value: Any) -> str | None:
    if isinstance(value, np.datetime64 | np.timedelta64) and np.isnat(value):
        return None
    if isinstance(value, datetime.timedelta | np.timedelta64):
        span = pd.Timedelta(value)
        # pandas writes minus one hour as "-1 days +23:00:00".
        return ("-" if span.days < 0 else "") + str(abs(span)).removesuffix(" 00:00:00")
    text: str = (pd.Timestamp(value) if isinstance(value, np.datetime64) else value).isoformat()
    return text.removesuffix("T00:00:00")


def _text(text: str, limit: int = MAX_TEXT_BYTES) -> str:
    # Strict JSON has no lone surrogates, and Postgres stores no NUL.
    data = text[: limit + 1].replace("\0", "\ufffd").encode(errors="replace")
    return data.decode() if len(data) <= limit else data[: limit - len("…".encode())].decode(errors="ignore") + "…"


def _label(key: object) -> str:
    if isinstance(key, tuple):
        return ".".join(_label(part) for part in key if not (isinstance(part, str) and not part)) or "blank"
    value = to_value(key) if _is_scalar(key) else str(key)
    return "missing" if value is None else str(value) or "blank"


def _unused(name: str, taken: Container[str]) -> str:
    name = candidate = _text(name, MAX_NAME_BYTES)
    count = 1
    while candidate in taken:
        count += 1
        candidate = f"{name}_{count}"
    return candidate


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its meaningful index as columns, and one distinct text as each column's name."""
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    # Integers with no name are row numbers that a filter or a sort left behind.
    levels = [level for level in levels if level.name is not None or not pd.api.types.is_integer_dtype(level)]
    _check_width(len(levels) + frame.shape[1])

    columns: dict[str, pd.Series[Any]] = {}
    named: list[tuple[object, Any]] = [("index" if level.name is None else level.name, level) for level in levels]
    for name, values in [*named, *frame.items()]:
        columns[_unused(_label(name), columns)] = pd.Series(values.array, dtype=values.dtype)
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


def _figure_of(value: Any) -> Any:
    """The figure behind what a plotting call returned. Only a program that imported matplotlib has one."""
    artists = sys.modules.get("matplotlib.artist")
    if artists is None:
        return None
    if isinstance(value, types.ModuleType) and value.__name__ == "matplotlib.pyplot":
        return value.gcf()
    drawn = value.ravel() if isinstance(value, np.ndarray) else value if isinstance(value, list | tuple) else [value]
    return drawn[0].figure if len(drawn) and all(isinstance(each, artists.Artist) for each in drawn) else None


def _chart(returned: Any, folder: Path) -> bytes | None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    opened = [pyplot.figure(number) for number in pyplot.get_fignums()] if pyplot else []
    for figure in [returned, *reversed(opened)]:
        if figure is not None and figure.axes:
            return _draw(figure)
    return _saved_png(folder)


def _draw(figure: Any) -> bytes:
    dots = min(110, MAX_CHART_PIXELS / max(figure.get_size_inches()))
    for shrink in (1, 2, 4):
        buffer = io.BytesIO()
        try:
            figure.savefig(buffer, format="png", dpi=dots / shrink, bbox_inches="tight")
        except (ValueError, TypeError, OverflowError, RuntimeError) as error:
            raise _malformed(f"the chart cannot be drawn: {error}") from error
        if buffer.tell() <= MAX_PNG_BYTES:
            return buffer.getvalue()
    raise _malformed("the chart is larger than 2 MiB; draw less")


def _saved_png(folder: Path) -> bytes | None:
    files = [path for path in folder.rglob("*.[pP][nN][gG]") if not path.is_symlink() and path.is_file()]
    for path in sorted(files, key=lambda path: (path.stat().st_mtime_ns, path), reverse=True):
        with path.open("rb") as file:
            data = file.read(MAX_PNG_BYTES + 1)
        if data.startswith(PNG_SIGNATURE):
            if len(data) > MAX_PNG_BYTES:
                raise _malformed(f"{path.name} is larger than 2 MiB; leave the figure open instead of saving it")
            return data
    return None
