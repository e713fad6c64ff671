"""The table and the questions on which every feature is timed, with and without a cluster."""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

from inputs import table_file
from model import Model

# The shape `readings` has 1,000 rows at scale 1.
SIZES = {"small": 2_000, "large": 300_000, "tenfold": 3_000_000}
EXTENSIONS = {"sql": "sql", "python": "py", "recipe": "json"}


class Readings(NamedTuple):
    size: str
    file: Path
    changed: Path

    def __str__(self) -> str:
        return f"{SIZES[self.size]:,} rows, {self.file.stat().st_size / 1e6:.1f} MB"


def readings(size: str, seed: int) -> Readings:
    return Readings(size, *(table_file("readings.csv", each, SIZES[size] / 1000) for each in (seed, seed + 1)))


def parser_for(part: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"hack/bench/run {part}")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--seed", type=int, default=7100)
    return parser


class Question(NamedTuple):
    text: str
    language: str = ""
    program: str = ""

    def flags(self, folder: Path) -> list[str]:
        """For `sonde ask`, with the program saved in the folder."""
        if not self.program:
            return [self.text]
        path = folder / f"program.{EXTENSIONS[self.language]}"
        path.write_text(self.program)
        return [self.text, "--program", str(path)]

    def spec(self) -> dict[str, object]:
        program = json.loads(self.program) if self.language == "recipe" else self.program
        return {"question": self.text} | ({"program": {self.language: program}} if program else {})


SQL = Question(
    "Which devices report most?",
    "sql",
    "SELECT device, count(*) AS n, avg(power) AS mean FROM data WHERE status = 'status 0' "
    "GROUP BY device ORDER BY n DESC, device LIMIT 20",
)
PYTHON = Question(
    "What is the median power at each site?",
    "python",
    "result = df.groupby('site', as_index=False)['power'].median()",
)
QUESTIONS = {
    "A plain question": Question("How does temperature differ by site?"),
    "A recipe": Question(
        "Which firmware draws most?", "recipe", json.dumps({"compare": {"measure": "power", "by": "firmware"}})
    ),
    "SQL": SQL,
    "Python": PYTHON,
}
EXPORT = Question("What are all the rows?", "sql", "SELECT * FROM data")


def for_model(humidity: int, *, is_follow_up: bool) -> Question:
    """Tells the scripted model what to write. Each humidity gives a program that no stored result answers."""
    Model.language, Model.program = "sql", f"SELECT avg(temperature) AS mean FROM data WHERE humidity > {humidity}"
    if not is_follow_up:
        return Question(f"How warm is it where humidity is above {humidity}?")
    Model.program += " AND alarm"
    return Question(f"And above {humidity} during alarms?")


MODEL_FEATURES = {"A model's question": False, "A follow-up": True}
