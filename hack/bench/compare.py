"""Times Sonde and its peers in turn on each input. hack/bench/run starts it.

A child's peak memory starts at its parent's, so this file imports nothing large.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from inputs import HERE, make_table, peers_python, sonde, table_file

SHAPES = ["small", "tall", "wide", "text", "categories", "nulls"]
INPUTS = {
    "profile": [f"{shape}.{kind}" for shape in SHAPES for kind in ("csv", "parquet")],
    "formats": ["medium.xlsx", "large.json", "large.jsonl", "large.sqlite", "large.postgres"],
    "report": ["small.csv", "tall.csv", "wide.csv"],
}
# DuckDB would download an extension for each of these.
NOT_FOR_DUCKDB = (".xlsx", ".sqlite", ".postgres")


class Cost(NamedTuple):
    seconds: float
    mebibytes: float
    cpu: float

    @staticmethod
    def median(costs: Iterable["Cost"]) -> "Cost":
        return Cost(*map(statistics.median, zip(*costs, strict=True)))

    def against(self, peers: Collection["Cost"]) -> list[str]:
        """Its speed against the fastest, and its memory against the leanest."""
        seconds, mebibytes, _ = map(min, zip(*peers, strict=True))
        return [f"{seconds / self.seconds:.2f}×", f"{self.mebibytes / mebibytes:.0%}"]

    def __str__(self) -> str:
        return f"{self.seconds:.{3 if self.seconds < 1 else 2}f} s, {self.mebibytes:,.0f} MiB"


def measure(command: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} exited with {process.returncode}:\n{errors.read()}")
    return Cost(
        seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), usage.ru_utime + usage.ru_stime
    )


def race(commands: dict[str, list[str]], repeat: int) -> dict[str, Cost]:
    """Medians. The runs take turns, so that a busy moment slows everyone alike."""
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(repeat)]
    return {name: Cost.median(costs[name] for costs in rounds) for name in commands}


@contextlib.contextmanager
def source(name: str, options: argparse.Namespace) -> Iterator[str]:
    """The input's path or URL."""
    shape, kind = name.split(".")
    if kind == "postgres":
        with tempfile.TemporaryDirectory() as folder:
            url = subprocess.check_output([HERE.parent / "postgres", "start", folder], text=True).strip()
            try:
                make_table(shape, url, options.seed, options.scale)
                yield url
            finally:
                subprocess.run([HERE.parent / "postgres", "stop", folder], check=True)
        return
    yield str(table_file(name, options.seed, options.scale))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells: object) -> None:
    print()
    print_row(*cells)
    print_row("---", *["--:"] * (len(cells) - 1))


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="hack/bench/run")
    parser.add_argument("suite", choices=INPUTS)
    parser.add_argument("--only", nargs="+", metavar="INPUT", help="a shape, a format, or both, as in tall.csv")
    parser.add_argument("--peers", nargs="*", choices=["polars", "duckdb", "pandas", "skrub"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--repeat", type=int, default=3, help="0 only writes the tables")
    options = parser.parse_args()
    every = INPUTS[options.suite]
    options.inputs = [name for name in every if not options.only or {name, *name.split(".")} & set(options.only)]
    if not options.inputs:
        parser.error(f"the inputs are {', '.join(every)}")
    if options.peers is None:
        options.peers = ["skrub"] if options.suite == "report" else ["polars", "duckdb", "pandas"]
    return options


def main() -> None:
    options = parse()
    verb = ["run"] if options.suite == "report" else ["profile", "--json"]
    print(f"Median of {options.repeat}, seed {options.seed}, scale {options.scale:g}, {os.cpu_count()} cores.")
    print_head("Input", "Sonde", *options.peers, "Speed, against the fastest", "Memory, against the leanest")
    for name in options.inputs:
        able = [peer for peer in options.peers if not (peer == "duckdb" and name.endswith(NOT_FOR_DUCKDB))]
        with source(name, options) as place:
            if options.repeat == 0:
                continue
            peers = {peer: peers_python(HERE / "peer.py", peer, place) for peer in able}
            costs = race({"sonde": sonde(*verb, place)} | peers, options.repeat)
        own = costs.pop("sonde")
        ratios = own.against(costs.values()) if costs else ["", ""]
        print_row(name, own, *(costs.get(peer, "") for peer in options.peers), *ratios)


if __name__ == "__main__":
    main()
