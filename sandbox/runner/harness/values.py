"""Turns one Python value into a fact, a cell or a name."""

from __future__ import annotations

import datetime
import decimal
import enum
import math
import numbers
import sys
import uuid
from collections.abc import Container, Mapping, MappingView, Sequence, Set
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from failures import ClassifiedError, malformed

MAX_TEXT_BYTES = 4096  # The protocol's limit.
MAX_NAME_BYTES = 256
MAX_DEPTH = 8

Value = bool | int | float | str | None

WRITTEN_AS_TEXT = (pd.Period, pd.Interval, np.dtype, pd.api.extensions.ExtensionDtype, uuid.UUID, PurePath)
TEMPORAL = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
SCALARS = (str, bytes, numbers.Number, np.bool_, enum.Enum, *TEMPORAL, *WRITTEN_AS_TEXT)
SEQUENCES = (Sequence, Set, MappingView, np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)


def _is_missing(value: object) -> bool:
    return value is None or value is pd.NA or value is pd.NaT or value is np.ma.masked


def is_scalar(value: object) -> bool:
    return isinstance(value, SCALARS) or _is_missing(value)


def items_of(collection: Any) -> list[Any]:
    # A set's order changes from one run to the next.
    return sorted(collection, key=to_label) if isinstance(collection, set | frozenset) else list(collection)


def unconvertible(value: object, where: str) -> ClassifiedError:
    return malformed(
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
        return _text(", ".join(str(to_value(item, depth + 1)) for item in items_of(value)[:MAX_TEXT_BYTES]))
    raise unconvertible(value, "a value in the result")


def _number(value: Any) -> Value:
    if isinstance(value, numbers.Integral):
        whole = int(value)
        if -(2**63) <= whole < 2**63:
            return whole
        if abs(whole) > sys.float_info.max:
            return f"{decimal.Decimal(whole):.15e}"
        if float(whole) != whole:
            return str(whole)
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


def to_label(key: object) -> str:
    if isinstance(key, tuple):
        return ".".join(to_label(part) for part in key if not (isinstance(part, str) and not part)) or "blank"
    value = to_value(key) if is_scalar(key) else str(key)
    return "missing" if value is None else str(value) or "blank"


def unused_name(name: str, taken: Container[str]) -> str:
    name = candidate = _text(name, MAX_NAME_BYTES)
    count = 1
    while candidate in taken:
        count += 1
        candidate = f"{name}_{count}"
    return candidate
