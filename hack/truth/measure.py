"""Runs Sonde on tables whose truth is known, and scores its reports. hack/truth/run starts it."""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cases
from draft import Tables

Finding = dict[str, Any]


class Outcome(NamedTuple):
    kind: str
    table: str
    # What was missed or falsely found; empty where the report is right.
    fault: str


def main() -> None:
    parser = argparse.ArgumentParser(prog="hack/truth/run")
    parser.add_argument("measurement", choices=["planted", "null"])
    parser.add_argument("--sonde", required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tables", type=int, default=60)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--real", type=Path, action="append", default=[])
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.tables)
    is_planted = options.measurement == "planted"

    outcomes: list[Outcome] = []
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        if is_planted:
            for seed in seeds:
                outcomes += score_planted(options.sonde, work, seed)
        else:
            outcomes += [score_null(options.sonde, work, null) for null in nulls(seeds, options.real)]
        if options.keep:
            for table in {outcome.table for outcome in outcomes if outcome.fault}:
                shutil.copytree(work / table, options.keep / table, dirs_exist_ok=True)
    if options.json:
        print(json.dumps([outcome._asdict() for outcome in outcomes]))
    else:
        show(outcomes, is_planted)


def nulls(seeds: range, folders: list[Path]) -> Iterator[cases.Null]:
    for seed in seeds:
        yield cases.unrelated_series(seed) if seed % 3 == 2 else cases.independent(seed)
    for folder in folders:
        for path in sorted(folder.glob("*.csv")):
            yield from cases.from_real(path, seeds.start)


def top_findings(sonde: str, folder: Path, tables: Tables) -> list[Finding]:
    data = folder / "data"
    data.mkdir(parents=True)
    for name, table in tables.items():
        table.to_csv(data / f"{name}.csv", index=False)
    source = data if len(tables) > 1 else data / "records.csv"
    ran = subprocess.run([sonde, "run", source, "--out", folder / "report"], capture_output=True, text=True)
    if ran.returncode:
        raise SystemExit(f"sonde failed on {folder.name}: {ran.stderr}")
    findings: list[Finding] = json.loads((folder / "report" / "report.json").read_text())["findings"]
    return findings[:10]


def score_planted(sonde: str, work: Path, seed: int) -> Iterator[Outcome]:
    tables, effects = cases.planted(seed)
    name = f"planted-{seed}"
    findings = top_findings(sonde, work / name, tables)
    for effect in effects:
        is_found = any(tells_of(finding, effect) for finding in findings)
        miss = f"seed {seed}, {len(tables['records'])} rows, columns {', '.join(effect.columns) or 'all'}"
        yield Outcome(effect.kind, name, "" if is_found else miss)


def tells_of(finding: Finding, effect: cases.Planted) -> bool:
    if not effect.columns:
        return effect.kind in finding["program"]["recipe"]
    if finding["significant"] is False:
        return False
    # Any finding over time names the time, so an effect in one column needs a finding about it alone.
    if len(effect.columns) == 1:
        return bool(finding["columns"] == effect.columns)
    return set(effect.columns) <= set(finding["columns"])


def score_null(sonde: str, work: Path, null: cases.Null) -> Outcome:
    false = [
        f"{finding['id']} (q = {finding.get('q_value') or 0:.2g})"
        for finding in top_findings(sonde, work / null.name, null.tables)
        if finding["significant"]
        and len(set(finding["columns"]) - {null.time}) > 1
        and (null.label is None or null.label in finding["columns"])
    ]
    return Outcome(null.family, null.name, "; ".join(false))


def show(outcomes: list[Outcome], is_planted: bool) -> None:
    kinds: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in sorted(outcomes):
        kinds[outcome.kind].append(outcome)
    print("| Effect | In the top ten | Share |" if is_planted else "| Tables | With a false link | Share |")
    print("|---|--:|--:|")
    for kind, own in [*kinds.items(), ("**all**", outcomes)]:
        count = sum(bool(outcome.fault) != is_planted for outcome in own)
        print(f"| {kind.replace('_', ' ')} | {count} of {len(own)} | {count / len(own):.0%} |")
    print()
    for outcome in sorted(outcomes):
        if outcome.fault:
            print(f"- {outcome.table}, {outcome.kind}: {outcome.fault}")


if __name__ == "__main__":
    main()
