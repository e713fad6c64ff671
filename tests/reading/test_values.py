"""What cells mean."""

import sqlite3
from contextlib import closing

import pytest

from tests.reading.reader import lines


def column(sonde, cells, delimiter=",", name="x", encoding="utf-8"):
    rows = [f'r{index}{delimiter}"{cell}"' for index, cell in enumerate(cells)]
    return sonde.read(lines(f"row{delimiter}{name}", *rows).encode(encoding))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "12,500", "999"], [1234, 12500, 999]),
        (["1,23,456", "12"], [123456, 12]),
        (["5-", "−3", "(2)"], [-5, -3, -2]),
        (["12.5%", "3 %"], [12.5, 3]),
        ([" $1,200.00 ", " $(5.00)"], [1200, -5]),
        (["1", "-", "n.a.", "#DIV/0!", "7"], [1, None, None, None, 7]),
        (["TRUE", "False"], [True, False]),
        (["March 3, 2024", "4 Apr 2024"], ["2024-03-03", "2024-04-04"]),
        (["1/2/2024 1:05 PM", "1/13/2024 12:00 AM"], ["2024-01-02T13:05:00", "2024-01-13T00:00:00"]),
        (["2024-01-01 10:00:00", "2024-01-01T23:00:00-05:00"], ["2024-01-01T10:00:00", "2024-01-02T04:00:00"]),
    ],
    ids=lambda cells: str(cells[0]),
)
def test_spelled_values_are_read_and_a_note_says_how(sonde, cells, values):
    table = column(sonde, cells)
    assert table.values("x") == values
    assert table["x"]["type"] == "boolean" or '"x"' in table.notes


@pytest.mark.parametrize(
    "cells",
    [
        ["12345678901234567891", "12345678901234567892"],
        ["1234567890123456789.0", "1234567890123456788.0"],
        ["007", "120"],
        ["$5", "€6"],
        ["5%", "0.06"],
        ["1.5", "2.5", "<0.1"],
        ["1.234", "2.500"],
        ["01/02/2024", "03/04/2024"],
        ["2024-02-28", "2024-02-29", "2024-02-30"],
    ],
    ids=lambda cells: cells[0],
)
def test_what_would_be_a_guess_or_a_loss_stays_text_with_a_note(sonde, cells):
    table = column(sonde, cells, delimiter=";")
    assert table.values("x") == cells
    assert '"x"' in table.notes


def test_the_dash_of_an_accounting_format_leaves_a_column_numeric(sonde):
    assert column(sonde, [" $1,200.50 ", " $-   ", " $5.00 "])["x"]["sum"] == 1205.5


def test_eight_digits_under_the_name_date_are_a_time(sonde):
    assert column(sonde, ["20240101", "20240215", "20241130"], name="date")["date"]["role"] == "time"


def test_one_column_settles_the_order_of_dates_in_another(sonde):
    table = sonde.read(lines("sent,paid", "01/02/2024,25/02/2024", "03/04/2024,05/04/2024"))
    assert table.values("sent") == ["2024-02-01", "2024-04-03"]


def test_a_word_in_the_last_row_of_a_long_file_loses_no_value(sonde):
    table = sonde.read(lines("n,x", *(f"{i},{i % 10}" for i in range(200_000)), "200000,unknown"))
    assert (table["x"]["type"], table["x"]["nulls"], table["x"]["distinct"]) == ("string", 0, 11)
    assert "unknown" in table.notes


def test_texts_that_sqlite_keeps_apart_stay_apart(sonde):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("create table t (version text); insert into t values ('1.1'), ('1.10'), ('1.2')")
        assert sonde.read(database.serialize())["version"]["distinct"] == 3


def test_texts_that_json_keeps_apart_stay_apart(sonde):
    assert sonde.read([{"version": version} for version in ("1.1", "1.10", "1.2")])["version"]["distinct"] == 3


def test_pounds_from_a_windows_spreadsheet_are_money(sonde):
    assert column(sonde, ["£5.25", "£6.50"], encoding="cp1252").values("x") == [5.25, 6.5]


def test_one_stray_byte_does_not_garble_a_utf8_file(sonde):
    name = sonde.write("data.csv", lines("name,n", *["café,1", "Zoë,2"] * 20).encode() + b"caf\xe9,3\n")
    done = sonde("profile", name, "--json", check=False)
    assert "Zoë" in done.stdout or "line 42" in done.stderr


def test_a_column_may_hold_nothing_but_infinities(sonde):
    table = sonde.read(lines("n,ratio", "1,inf", "2,inf"))
    assert table.warnings["infinite", "ratio"]["rows"] == 2
