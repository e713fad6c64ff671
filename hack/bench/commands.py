"""Times each command that needs no cluster, beside a peer that does the same job on the same file."""

import itertools
import json
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from compare import Cost, measure, print_head, print_row
from failed_rows import exit_if_any_failed, may_fail
from inputs import HERE, peers_python, sonde
from model import Model, serving
from readings import EXPORT, MODEL_FEATURES, PYTHON, QUESTIONS, SQL, Readings, for_model, parser_for, readings

GROUPS = "SELECT {by}, count({measure}), avg({measure}), stddev({measure}) FROM data GROUP BY 1"
# The runs in a trial log, for each size of table.
TRIALS = {"small": 10, "large": 1_000, "tenfold": 10_000}


class Match(NamedTuple):
    feature: str
    command: list[str]
    peer: tuple[str, list[str]] | None = None


def duckdb(file: Path, query: str) -> tuple[str, list[str]]:
    # With the file in the query itself, DuckDB looks at it only once.
    program = "import duckdb, sys; duckdb.execute(sys.argv[1]).fetchall()"
    return "DuckDB", peers_python("-c", program, query.replace("FROM data", f"FROM '{file}'"))


def pandas(file: Path, program: str) -> tuple[str, list[str]]:
    """With the interpreter that Sonde uses."""
    reading = "import sys, pandas; df = pandas.read_csv(sys.argv[1], engine='pyarrow')"
    return "pandas", [os.environ["SONDE_PYTHON"], "-c", f"{reading}\n{program}", str(file)]


def matches(table: Readings, folder: Path, model: str) -> Iterator[Match]:
    """Each must be run before the next is drawn, since they share the folder."""
    file, out = table.file, ("--out", folder / "report")
    peer = HERE / "peer.py"
    yield Match("Profile", sonde("profile", "--json", file), ("polars", peers_python(peer, "polars", file)))
    yield Match("Report", sonde("run", file, *out), ("skrub", peers_python(peer, "skrub", file)))
    yield Match("The same report again", sonde("run", file, *out))
    yield Match("The report, after a change", sonde("run", table.changed, *out))

    peers = {
        "A plain question": duckdb(file, GROUPS.format(measure="temperature", by="site")),
        "A recipe": duckdb(file, GROUPS.format(measure="power", by="firmware")),
        "SQL": duckdb(file, SQL.program),
        "Python": pandas(file, PYTHON.program),
    }
    for feature, question in QUESTIONS.items():
        yield Match(feature, sonde("ask", file, *question.flags(folder)), peers[feature])
    with_model = ["env", f"SONDE_LLM_URL={model}", "SONDE_LLM_MODEL=scripted"]
    for feature, is_follow_up in MODEL_FEATURES.items():
        ask = sonde("ask", file, for_model(50, is_follow_up=is_follow_up).text, "--conversation", folder / "talk.json")
        yield Match(feature, [*with_model, *ask], duckdb(file, Model.program))
    export = sonde("ask", file, *EXPORT.flags(folder), "--whole-table", "whole.csv")
    yield Match("The whole table as CSV", export, duckdb(file, f"COPY ({EXPORT.program}) TO 'whole.csv'"))

    log, runs = folder / "trials.jsonl", TRIALS[table.size]
    with (folder / "report/trials.jsonl").open() as trials, log.open("w") as longer:
        longer.writelines(itertools.islice(itertools.cycle(trials), runs))
    parse = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
    parser = ("Python's json", [sys.executable, "-c", parse, str(log)])
    yield Match(f"`eval trials`, {runs:,} runs", sonde("eval", "trials", log, "--json"), parser)
    with_judge = ["env", f"SONDE_JUDGE_URL={model}", "SONDE_JUDGE_MODEL=judge", "SONDE_JUDGE_BUDGET=9999999"]
    yield Match(f"`eval judge`, {runs:,} runs", [*with_judge, *sonde("eval", "judge", log)])

    questions, design = folder / "questions.json", folder / "experiment.yaml"
    texts = [for_model(humidity, is_follow_up=False).text for humidity in range(45, 50)]
    entries = [{"question": text, "data": str(data)} for data in (file, table.changed) for text in texts]
    questions.write_text(json.dumps(entries))
    design.write_text(json.dumps({"questionSet": questions.name, "arms": {"one": {}, "other": {}}}))
    yield Match("`eval answers`, 10 about 2 tables", [*with_model, *sonde("eval", "answers", questions, *out)])
    yield Match("`experiment`, those in 2 arms", [*with_model, *sonde("experiment", design, "--out", folder / "arms")])
    yield Match("`doctor`", sonde("doctor"))


def print_table(table: Readings, model: str, repeat: int) -> None:
    rounds: dict[tuple[str, str], list[list[Cost]]] = defaultdict(list)
    for _ in range(repeat):
        with tempfile.TemporaryDirectory() as folder, may_fail(table.size):
            for feature, command, peer in matches(table, Path(folder), model):
                costs = rounds[feature, peer[0] if peer else ""]
                with may_fail(f"{feature} ({table.size})"):
                    costs.append([measure(command), *([measure(peer[1])] if peer else [])])
    print_head(table, "Sonde", "Its CPU", "Peer", "Its CPU", "Speed", "Memory")
    for (feature, name), costs in rounds.items():
        match [Cost.median(each) for each in zip(*costs, strict=True)]:
            case [own, other]:
                cells = [own, f"{own.cpu:.2f} s", f"{name}: {other}", f"{other.cpu:.2f} s", *own.against([other])]
            case [own]:
                cells = [own, f"{own.cpu:.2f} s", *[""] * 4]
            case _:
                cells = ["failed", *[""] * 5]
        print_row(feature, *cells)


def main() -> None:
    parser = parser_for("commands")
    parser.add_argument("--repeat", type=int, default=1)
    options = parser.parse_args()
    print(f"Median of {options.repeat}, seed {options.seed}, {os.cpu_count()} cores.", end=" ")
    print("Speed and peak memory are against the peer's. Memory is that of the largest process.")
    with serving("127.0.0.1") as model:
        for size in options.sizes:
            print_table(readings(size, options.seed), model, options.repeat)
    exit_if_any_failed()


if __name__ == "__main__":
    main()
