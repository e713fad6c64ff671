"""Defog's sql-eval: questions about small databases, each with queries that answer it."""

import itertools
import json
import random
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import databases
from arms import Answer, Case

Rows = Sequence[Sequence[object]]

# How many more columns than a gold query's an answer may have.
SPARE_COLUMNS = 3
PROMPT = """A PostgreSQL database has these tables, each shown with its first three rows:

{schema}

{question}

Write one PostgreSQL query that answers this. Name tables without a schema. Reply with one ```sql block."""


def cases(server: databases.Server, folder: Path, seed: int) -> Iterator[Case]:
    questions, load = databases.questions(folder), cache(server.load)
    random.Random(seed).shuffle(questions)
    for question in questions:
        schema = "\n".join(map(describe, load(question.database)))
        gold = [rows for query in question.gold if (rows := server.rows(question.database, query))]
        if not gold:
            print(f"{question.number}: left out, as its gold queries return no rows", file=sys.stderr)
            continue
        text = f"{question.text}\n{question.instructions}".strip()
        is_ordered = question.category == "order_by" or bool(re.search(r"\b(order|sort|arrange)\b", question.text))
        source, prompt = ["--live", server.reader_url(question.database)], PROMPT.format(schema=schema, question=text)
        yield Case(question.number, text, source, prompt, "sql", gold, partial(is_right, gold, is_ordered))


def describe(table: databases.Table) -> str:
    return "\n".join([table.definition(), *(f"-- {json.dumps(row)}" for row in table.rows[:3])])


def is_right(gold: Sequence[Rows], is_ordered: bool, answer: Answer) -> bool:
    given = answer["table"]["rows"] if answer["table"] else [list(answer["facts"].values())]
    return bool(given) and any(matches(rows, given, is_ordered) for rows in gold)


def matches(gold: Rows, given: Rows, is_ordered: bool) -> bool:
    """Some of the given columns, whatever their names, hold the gold rows and no others. Repeated rows count once."""
    wanted, own = ([tuple(map(plain, row)) for row in rows] for rows in (gold, given))
    if len(own[0]) > len(wanted[0]) + SPARE_COLUMNS:
        return False
    columns = [set(column) for column in zip(*own, strict=True)]
    choices = [[at for at, values in enumerate(columns) if values == set(each)] for each in zip(*wanted, strict=True)]
    for places in itertools.product(*choices):
        chosen = [tuple(row[at] for at in places) for row in own]
        is_in_order = not is_ordered or list(dict.fromkeys(chosen)) == list(dict.fromkeys(wanted))
        if len(set(places)) == len(places) and set(chosen) == set(wanted) and is_in_order:
            return True
    return False


def plain(cell: object) -> str | None:
    """One spelling for a value as psql writes it and as Sonde does. Fractions keep five digits."""
    if cell is None:
        return None
    text = str(cell).strip()
    try:
        number = float(text)
    except ValueError:
        if re.match(r"\d{4}-\d\d-\d\d", text):
            return re.sub(r"(Z|\+00(:00)?)$", "", text).replace("T", " ").removesuffix(" 00:00:00")
        return {"True": "t", "False": "f"}.get(text, text)
    return str(int(number)) if number.is_integer() else str(float(f"{number:.5g}")).removesuffix(".0")
