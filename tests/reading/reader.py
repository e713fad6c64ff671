"""Writes an input, and returns what `sonde profile` makes of it."""

import io
import json

import openpyxl

from tests.local.command_line import CommandLine


class Table:
    def __init__(self, profile):
        self.profile, self.name, self.rows = profile, profile["name"], profile["rows"]
        self.names = [column["name"] for column in profile["columns"]]
        self.notes = " ".join(profile["notes"])
        self.warnings = {(warning["kind"], warning.get("column")): warning for warning in profile["warnings"]}

    def __getitem__(self, name):
        assert name in self.names
        return self.profile["columns"][self.names.index(name)]

    def values(self, name):
        """The column's first five values."""
        assert name in self.names
        return [row[self.names.index(name)] for row in self.profile["sample"]["rows"]]


class Reader(CommandLine):
    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list | dict):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def tables(self, source, *flags):
        return [Table(table) for table in json.loads(self("profile", source, "--json", *flags).stdout)["tables"]]

    def table(self, source, *flags):
        (table,) = self.tables(source, *flags)
        return table

    def read(self, content, *flags, name="data"):
        return self.table(self.write(name, content), *flags)

    def refusal(self, source, *flags):
        done = self("profile", source, *flags, check=False)
        assert done.returncode == 1, done.stdout + done.stderr
        assert "panicked" not in done.stderr
        return done.stderr


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def workbook(edit=lambda book: None, **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(saved)
    return saved.getvalue()
