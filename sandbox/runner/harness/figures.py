"""Finds the chart that a program drew with matplotlib, as a PNG."""

from __future__ import annotations

import io
import sys
import types
from pathlib import Path
from typing import Any

import numpy as np
from failures import malformed

MAX_PNG_BYTES = 2 << 20  # The protocol's limit.
MAX_CHART_PIXELS = 1600
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def figure_of(value: Any) -> Any:
    """The figure behind what a plotting call returned. Only a program that imported matplotlib has one."""
    artists = sys.modules.get("matplotlib.artist")
    if artists is None:
        return None
    if isinstance(value, types.ModuleType) and value.__name__ == "matplotlib.pyplot":
        return value.gcf()
    drawn = value.ravel() if isinstance(value, np.ndarray) else value if isinstance(value, list | tuple) else [value]
    return drawn[0].figure if len(drawn) and all(isinstance(each, artists.Artist) for each in drawn) else None


def chart_png(returned: Any, folder: Path) -> bytes | None:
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
            raise malformed(f"the chart cannot be drawn: {error}") from error
        if buffer.tell() <= MAX_PNG_BYTES:
            return buffer.getvalue()
    raise malformed("the chart is larger than 2 MiB; draw less")


def _saved_png(folder: Path) -> bytes | None:
    files = [path for path in folder.rglob("*.[pP][nN][gG]") if not path.is_symlink() and path.is_file()]
    for path in sorted(files, key=lambda path: (path.stat().st_mtime_ns, path), reverse=True):
        with path.open("rb") as file:
            data = file.read(MAX_PNG_BYTES + 1)
        if data.startswith(PNG_SIGNATURE):
            if len(data) > MAX_PNG_BYTES:
                raise malformed(f"{path.name} is larger than 2 MiB; leave the figure open instead of saving it")
            return data
    return None
