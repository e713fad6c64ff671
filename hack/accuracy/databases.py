"""Defog's questions, and its databases on a throwaway Postgres."""

import csv
import io
import itertools
import json
import re
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

POSTGRES = Path(__file__).parent.parent / "postgres"
TABLES = """
SELECT c.relname AS name, c.oid::regclass::text AS path,
    (SELECT json_agg(json_build_array(attname, format_type(atttypid, atttypmod)) ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) AS columns,
    ARRAY(SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('p', 'f')) AS keys
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind = 'r' AND n.nspname !~ '^pg_|^information_schema$' ORDER BY 1
"""


class Question(NamedTuple):
    number: int
    database: str
    text: str
    instructions: str
    category: str
    # Any of them is right.
    gold: list[str]


class Table(NamedTuple):
    name: str
    # Names and types.
    columns: list[tuple[str, str]]
    keys: list[str]
    rows: list[list[Any]]

    def definition(self) -> str:
        parts = [f'"{name}" {kind}' for name, kind in self.columns] + self.keys
        return f'CREATE TABLE "{self.name}" ({", ".join(parts)});'


def questions(folder: Path) -> list[Question]:
    with (folder / "questions_gen_postgres.csv").open(newline="") as file:
        return [
            Question(
                number, row["db_name"], row["question"], row["instructions"], row["query_category"], gold(row["query"])
            )
            for number, row in enumerate(csv.DictReader(file))
        ]


def gold(queries: str) -> list[str]:
    """`{a, b}` stands for a, b or both, and a later `{}` for the same choice."""
    expanded = []
    for query in filter(None, map(str.strip, queries.split(";"))):
        braces = re.search(r"\{([^}]+)\}", query)
        if not braces:
            expanded.append(query)
            continue
        columns = braces[1].split(",")
        for size in range(1, len(columns) + 1):
            for chosen in map(",".join, itertools.combinations(columns, size)):
                expanded.append(query.replace(braces[0], chosen).replace("{}", chosen))
    return expanded


class Server:
    def __init__(self, url: str, dumps: Path) -> None:
        self._url, self._dumps, self._password = urlsplit(url), dumps, secrets.token_hex(16)
        self._psql("postgres", f"CREATE ROLE reader LOGIN PASSWORD '{self._password}'")

    def load(self, database: str) -> list[Table]:
        self._psql("postgres", f'CREATE DATABASE "{database}"')
        self._psql(database, (self._dumps / database / f"{database}.sql").read_text())
        tables = []
        for table in self._records(database, TABLES):
            if "." in table["path"]:
                self._psql(database, f"GRANT USAGE ON SCHEMA {table['path'].split('.')[0]} TO reader")
            self._psql(database, f"GRANT SELECT ON {table['path']} TO reader")
            rows = [list(row.values()) for row in self._records(database, f"TABLE {table['path']}")]
            tables.append(Table(table["name"], table["columns"], table["keys"], rows))
        return tables

    def reader_url(self, database: str) -> str:
        """For a role that can only select."""
        return f"postgres://reader:{self._password}@{self._url.hostname}:{self._url.port}/{database}"

    def rows(self, database: str, query: str) -> list[list[str | None]]:
        rows = csv.reader(io.StringIO(self._psql(database, query, "--csv", r"--pset=null=\N")))
        return [[None if cell == r"\N" else cell for cell in row or [""]] for row in rows]

    def tables_read(self, database: str, query: str) -> set[str]:
        plan = self._psql(database, f"EXPLAIN (FORMAT JSON) {query}")
        return set(re.findall(r'"Relation Name": "([^"]+)"', plan))

    def _records(self, database: str, query: str) -> list[dict[str, Any]]:
        return list(json.loads(self._psql(database, f"SELECT coalesce(json_agg(t), '[]') FROM ({query}) t")))

    def _psql(self, database: str, script: str, *flags: str) -> str:
        url = self._url._replace(path=f"/{database}").geturl()
        command = ["psql", "-XqAt", "--set=ON_ERROR_STOP=1", *flags, url]
        return subprocess.run(command, input=script, stdout=subprocess.PIPE, text=True, check=True).stdout


@contextmanager
def server(folder: Path, work: Path) -> Iterator[Server]:
    try:
        url = subprocess.check_output([POSTGRES, "start", work / "postgres"], text=True)
        yield Server(url.strip(), folder / "db")
    finally:
        subprocess.run([POSTGRES, "stop", work / "postgres"], check=True)
