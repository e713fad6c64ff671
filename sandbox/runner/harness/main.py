"""Runs one Python program on a snapshot, and leaves `outcome.json` in the folder that it started in.

Usage: `main.py '[[table name, Parquet path], ...]'`, with the program on standard input.

The runner has confined this process before it starts, and trusts nothing that it writes. So nothing here is a
wall: the harness only turns an answer into facts (`results`) and an exception into a reason (`failures`).
"""

from __future__ import annotations

import contextlib
import errno
import gc
import importlib
import inspect
import io
import json
import linecache
import os
import sys
import types
import warnings
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from failures import PROGRAM_FILE, UnknownTableError, classify, unavailable

if TYPE_CHECKING:
    import pandas as pd

OUTCOME_FILE = "outcome.json"
WHOLE_TABLE_FILE = "table.csv"
SPARE_BYTES = 8 << 20


class Tables(MutableMapping[str, "pd.DataFrame"]):
    """The snapshot's tables by name, each read when it is first used."""

    def __init__(self, paths: dict[str, str]) -> None:
        self._tables: dict[str, str | pd.DataFrame] = dict(paths)

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            raise UnknownTableError(name, list(self._tables))
        table = self._tables[name]
        if isinstance(table, str):
            table = self._tables[name] = read_table(table)
        return table

    def __setitem__(self, name: str, table: pd.DataFrame) -> None:
        self._tables[name] = table

    def __delitem__(self, name: str) -> None:
        del self._tables[name]

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return f"<tables {list(self._tables)}>"


def read_table(path: str) -> pd.DataFrame:
    """Gives the types that `pandas.read_csv` would, since that is what programs are written for."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def usual_type(kind: Any) -> Any:
        if pa.types.is_dictionary(kind):
            return usual_type(kind.value_type)
        if pa.types.is_date(kind):
            return pa.timestamp("us")
        if pa.types.is_integer(kind) and kind != pa.uint64():
            return pa.int64()
        if pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind):
            return pa.float64()
        return pa.large_string() if str(kind) == "string_view" else kind

    # Each thread's stack and arena would count against the program's memory limit.
    with open(path, "rb") as file:
        table = pq.ParquetFile(file, pre_buffer=False).read(use_threads=False)
    table = table.cast(pa.schema([(field.name, usual_type(field.type)) for field in table.schema]))
    frame: pd.DataFrame = table.to_pandas(use_threads=False)
    for name in frame.columns[frame.dtypes == "object"]:
        if table[name].null_count:
            frame[name] = frame[name].where(frame[name].notna(), float("nan"))
    return frame


def prepare(paths: dict[str, str]) -> dict[str, Any]:
    """Does all that can be done before the program is known, and gives the names that it will see."""
    gc.disable()  # Importing pandas makes many objects and no garbage.
    try:
        import numpy as np
        import pandas as pd
        import pyarrow.parquet  # noqa: F401
    except ImportError as error:
        raise unavailable(error) from error
    with contextlib.suppress(ImportError):
        # scikit-learn's thread control would read /proc/self/maps, which the wall refuses. It has another way.
        vars(importlib.import_module("threadpoolctl"))["_HAS_PROCFS"] = False
    tables = Tables(paths)
    names = {"tables": tables, "df": next(iter(tables.values())), "pd": pd, "np": np}
    gc.freeze()
    gc.enable()
    return names


def refuse_silent_processes(event: str, _arguments: tuple[object, ...]) -> None:
    """The wall stops these too, but `system` would only return a status, and `exec` look like a file error."""
    if event in {"os.system", "os.exec"}:
        raise OSError(errno.EUSERS, "a program cannot start a process")


def run(source: str, names: dict[str, Any]) -> object:
    """Runs the program as a script, and gives its answer."""
    linecache.cache[PROGRAM_FILE] = (len(source), None, io.StringIO(source, None).readlines(), PROGRAM_FILE)
    code = compile(source, PROGRAM_FILE, "exec", dont_inherit=True)
    program = types.ModuleType("__main__")
    scope = vars(program)
    scope.update(names, __file__=PROGRAM_FILE)
    sys.modules["__main__"], sys.argv = program, [PROGRAM_FILE]
    warnings.filterwarnings("ignore", message=".*(non-interactive|non-GUI backend)")
    sys.addaudithook(refuse_silent_processes)

    with clean_exit_allowed():
        exec(code, scope)
    analyze = scope.get("analyze")
    if scope.get("result") is None and callable(analyze):
        with clean_exit_allowed():
            first = list(inspect.signature(analyze).parameters)[:1]
            answer = analyze(*(names["tables" if name == "tables" else "df"] for name in first))
            if answer is not None:
                return answer
    return scope.get("result")


@contextlib.contextmanager
def clean_exit_allowed() -> Iterator[None]:
    try:
        yield
    except SystemExit as error:
        if error.code not in (None, 0):
            raise


def create(path: Path) -> TextIO:
    """Never opens a link or a pipe that the program left under this name: those are for the runner to find."""
    remove_if_regular(path)
    return path.open("x", encoding="utf-8", errors="replace", newline="")


def remove_if_regular(path: Path) -> None:
    if path.is_file() and not path.is_symlink():
        path.unlink()


def attempt(paths: dict[str, str], folder: Path) -> str:
    """Gives a successful outcome as JSON, or raises."""
    try:
        names = prepare(paths)
        import results
    finally:
        # Even after a failure, so that the runner never writes to a closed pipe.
        source = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")

    output, whole_table = results.convert(run(source, names), folder)
    if whole_table is None or "SONDE_FIRST_ROWS_ONLY" in os.environ:
        remove_if_regular(folder / WHOLE_TABLE_FILE)
    else:
        with create(folder / WHOLE_TABLE_FILE) as file:
            whole_table.to_csv(file, index=False)
    return json.dumps({"output": output}, allow_nan=False, ensure_ascii=False)


def write_outcome(outcome: str, folder: Path) -> None:
    def write() -> None:
        with create(folder / OUTCOME_FILE) as file:
            file.write(outcome)

    try:
        write()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        # The program filled the disk, and saying so matters more than its files.
        for path in list(folder.rglob("*")):
            remove_if_regular(path)
        write()


def main() -> None:
    folder, paths = Path.cwd(), dict(json.loads(sys.argv[1]))
    streams = [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, io.TextIOWrapper)]
    for stream in streams:
        # By the line, so that what a program printed survives its being killed.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)

    spare = bytes(SPARE_BYTES)  # Given back so that there is room to report having run out of memory.
    try:
        outcome = attempt(paths, folder)
    except BaseException as error:
        del spare
        outcome = json.dumps({"failure": classify(error, list(paths))}, ensure_ascii=False)
    write_outcome(outcome, folder)

    for stream in streams:
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    os._exit(0)  # Neither unloads pandas, which is slow, nor waits for the program's threads.


if __name__ == "__main__":
    main()
