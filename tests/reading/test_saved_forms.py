"""One table, saved in everyday ways."""

import csv
import gzip
import io
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, timedelta

import pandas as pd
import pyarrow as pa
import pytest
import xlwt

FRAME = pd.DataFrame(
    {
        "city": ["Zürich", "Köln", "Besançon", "Málaga"] * 10,
        "day": [date(2024, 1, 1) + timedelta(days=3 * i) for i in range(40)],
        "units": [i * i % 37 for i in range(40)],
        "amount": [None if i % 9 == 4 else 917.25 * i - 2000.5 for i in range(40)],
    }
)
SPELLED = FRAME.assign(day=FRAME["day"].map(str))
CSV = FRAME.to_csv(index=False)


def dated(spelling):
    return FRAME.assign(day=[day.strftime(spelling) for day in FRAME["day"]])


def priced(spell):
    return FRAME.assign(amount=FRAME["amount"].map(spell, na_action="ignore"))


def spreadsheet(engine):
    FRAME.to_excel(saved := io.BytesIO(), index=False, engine=engine)
    return saved.getvalue()


def xls():
    book = xlwt.Workbook()
    sheet, as_date = book.add_sheet("data"), xlwt.easyxf(num_format_str="DD/MM/YYYY")
    for row, cells in enumerate([FRAME.columns, *FRAME.itertuples(index=False)]):
        for column, cell in enumerate(cells):
            if pd.notna(cell):
                sheet.write(row, column, cell, *[as_date] * isinstance(cell, date))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def sqlite():
    with closing(sqlite3.connect(":memory:")) as database:
        SPELLED.to_sql("data", database, index=False)
        return database.serialize()


def zipped(name, content):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
        archive.writestr(f"__MACOSX/._{name}", b"\0\5\x16\7")
    return saved.getvalue()


FORMS = {
    "plain.csv": lambda: CSV,
    "pandas_index.csv": FRAME.to_csv,
    "r.csv": lambda: FRAME.to_csv(quoting=csv.QUOTE_NONNUMERIC).replace(',""\n', ",NA\n"),
    "excel_utf8.csv": lambda: dated("%m/%d/%Y").to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig"),
    "excel_german.csv": lambda: dated("%d.%m.%Y").to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
    "excel_unicode.txt": lambda: dated("%d-%b-%y").to_csv(index=False, sep="\t").encode("utf-16"),
    "excel_sep_line.csv": lambda: "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "french.csv": lambda: priced(lambda x: f"{x:_.2f} €".replace("_", "\u202f").replace(".", ",")).to_csv(sep=";"),
    "swiss.csv": lambda: priced(lambda x: f"CHF {x:_.2f}".replace("_", "'")).to_csv(sep=";"),
    "accounting.csv": lambda: priced(lambda x: f"(${-x:,.2f})" if x < 0 else f"${x:,.2f} ").to_csv(),
    "old_mac.csv": lambda: CSV.replace("\n", "\r"),
    "pipes.txt": lambda: FRAME.to_csv(index=False, sep="|", na_rep="NULL"),
    "text_called.xls": lambda: FRAME.to_csv(index=False, sep="\t"),
    "book.xlsx": lambda: spreadsheet("openpyxl"),
    "book.ods": lambda: spreadsheet("odf"),
    "book.xls": xls,
    "records.json": lambda: SPELLED.to_json(orient="records"),
    "columns.json": SPELLED.to_json,
    "split.json": lambda: SPELLED.to_json(orient="split"),
    "index.json": lambda: SPELLED.to_json(orient="index"),
    "python_nan.json": lambda: SPELLED.to_dict("records"),
    "lines.jsonl": lambda: SPELLED.to_json(orient="records", lines=True),
    "snappy.parquet": FRAME.to_parquet,
    "gzip.parquet": lambda: FRAME.to_parquet(compression="gzip"),
    "brotli.parquet": lambda: FRAME.to_parquet(compression="brotli"),
    "lz4.parquet": lambda: FRAME.to_parquet(compression="lz4"),
    "data.sqlite": sqlite,
    "data.csv.gz": lambda: gzip.compress(CSV.encode()),
    "data.csv.zst": lambda: pa.compress(CSV.encode(), "zstd", asbytes=True),
    "data.sqlite.gz": lambda: gzip.compress(sqlite()),
    "csv.zip": lambda: zipped("data.csv", CSV),
    "xlsx.zip": lambda: zipped("data.xlsx", spreadsheet("openpyxl")),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(sonde, name):
    table = sonde.read(FORMS[name](), name=name)
    assert table.rows == len(FRAME)
    assert [table[column]["type"] for column in FRAME] == ["string", "date", "integer", "float"]
    for column, values in SPELLED.items():
        found = [table[column][key] for key in ("nulls", "distinct", "min", "max")]
        assert found == [values.isna().sum(), values.nunique(), values.min(), values.max()], column
    assert table["amount"]["sum"] == pytest.approx(FRAME["amount"].sum())
