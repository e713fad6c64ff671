"""Hides defog's tables in one database of 500, and counts the questions that are shown all that they need."""

import json
import os
import random
import sqlite3
import subprocess
import time
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import Any

import chat
import databases
import distractors

TABLES = 500
# No two of these share a table's name. Left out are scholar (as academic), geography (atis) and ewallet (yelp).
DATABASES = ["academic", "advising", "atis", "broker", "car_dealership", "derm_treatment", "restaurants", "yelp"]


def measure(options: Namespace, work: Path) -> None:
    rng = random.Random(options.seed)
    questions = [question for question in databases.questions(options.folder) if question.database in DATABASES]
    rng.shuffle(questions)
    questions = questions[: options.sample]
    with databases.server(options.folder, work) as server:
        tables = [table for database in DATABASES for table in server.load(database)]
        needs = [[server.tables_read(each.database, query) for query in each.gold] for each in questions]
    tables += distractors.tables(TABLES - len(tables), rng)
    rng.shuffle(tables)
    write_database(work / "all.sqlite", tables)
    write_manifest(work / "manifest.yaml", [question.text for question in questions])

    lines, misses = ["| Ranking | With all their tables | Share | Tables shown | Time |", "|---|--:|--:|--:|--:|"], []
    for ranking in ("words", "embedding"):
        started = time.monotonic()
        shown, found = gather(options.sonde, work, ranking), 0
        for question, choices in zip(questions, needs, strict=True):
            missing = min((sorted(needed - set(shown[question.text])) for needed in choices), key=len)
            found += not missing
            if missing:
                misses.append(f"- {ranking}, {question.database}, no {', '.join(missing)}: {question.text}")
            if options.log:
                entry = {"ranking": ranking, "question": question.text, "missing": missing}
                with options.log.open("a") as log:
                    print(json.dumps(entry | {"tables": shown[question.text]}), file=log)
        mean, seconds = sum(map(len, shown.values())) / len(shown), time.monotonic() - started
        share = f"{found} of {len(questions)} | {found / len(questions):.0%}"
        lines.append(f"| {ranking} | {share} | {mean:.1f} | {seconds:.0f} s |")
    print(*lines, "", *misses, sep="\n")


def write_database(path: Path, tables: list[databases.Table]) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        for table in tables:
            # SQLite's grammar allows nothing after a type's size.
            columns = [(name, kind.partition("(")[0]) for name, kind in table.columns]
            database.execute(table._replace(columns=columns).definition())
            database.executemany(f'INSERT INTO "{table.name}" VALUES ({", ".join("?" * len(columns))})', table.rows)


def write_manifest(path: Path, questions: list[str]) -> None:
    def resource(kind: str, name: str, spec: dict[str, Any]) -> str:
        return json.dumps({"apiVersion": "sonde.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec})

    resources = [resource("Dataset", "all", {"source": {"volume": {"claimName": "here", "path": "all.sqlite"}}})]
    for number, text in enumerate(questions):
        resources.append(resource("ResearchQuestion", f"q{number}", {"datasetRef": {"name": "all"}, "question": text}))
    path.write_text("\n---\n".join(resources))


def gather(sonde: str, work: Path, ranking: str) -> dict[str, list[str]]:
    """Tables are chosen before the first call to a model, so one that refuses every call will do."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SONDE_LLM_")}
    if ranking == "words":
        environment["SONDE_EMBEDDING_MODEL"] = f"{work}/absent"
    with chat.refusing(lambda _: True) as url:
        command = [sonde, "run", "-f", f"{work}/manifest.yaml", "--questions", "0", "--out", f"{work}/{ranking}"]
        environment |= {"SONDE_LLM_URL": url, "SONDE_LLM_MODEL": "none"}
        ran = subprocess.run(command, env=environment, capture_output=True, text=True)
    if ran.returncode:
        raise SystemExit(f"sonde failed: {ran.stderr}")
    trials = map(json.loads, (work / ranking / "trials.jsonl").read_text().splitlines())
    return {trial["question"]: trial["tables"] for trial in trials}
