"""Several files as one table."""

import bz2

import pandas as pd
import pytest

from tests.reading.reader import lines

PART = lines("site,units", "a,1", "b,5")


def test_hive_partitions_become_columns(sonde, tmp_path):
    frame = pd.DataFrame({"year": [2023, 2024, 2024], "city": ["São Paulo", None, "a/b"], "units": [1, 2, 4]})
    frame.to_parquet(tmp_path / "sales", partition_cols=["year", "city"])
    sonde.write("sales/_SUCCESS", "")
    table = sonde.table("sales")
    assert table.name == "sales"
    rows = set(zip(*map(table.values, frame), strict=True))
    assert rows == {(2023, "São Paulo", 1), (2024, None, 2), (2024, "a/b", 4)}


def test_a_glob_joins_its_files_by_column_name(sonde):
    sonde.write("in/a.csv", PART)
    sonde.write("in/b.csv", lines("units,site", "2.5,c", "7,d"))
    sonde.write("in/c.tsv", PART)
    assert sonde.table("in/*.csv").values("units") == [1, 5, 2.5, 7]


def test_unlike_files_are_tables_of_their_own(sonde):
    sonde.write("in/sites.csv", PART)
    sonde.write("in/staff.csv", lines("name,age", "x,30"))
    assert [(table.name, table.rows) for table in sonde.tables("in")] == [("sites", 2), ("staff", 1)]


@pytest.mark.parametrize(
    ("name", "content"), [("000000_0", PART), ("b.csv.bz2", bz2.compress(PART.encode()))], ids=["bare", "bzip2"]
)
def test_no_file_of_a_folder_is_passed_over_silently(sonde, name, content):
    sonde.write("in/a.csv", PART)
    sonde.write(f"in/{name}", content)
    table = sonde.table("in")
    assert table.rows == 4 or "passed over" in table.notes


def test_an_empty_part_adds_no_rows(sonde):
    sonde.write("in/part-0.csv", PART)
    sonde.write("in/part-1.csv", "")
    assert sonde.table("in").rows == 2


def test_a_broken_part_is_named(sonde):
    sonde.write("in/a.csv", PART)
    sonde.write("in/b.csv", PART + "c,1,2\n")
    assert "b.csv: line 4" in sonde.refusal("in")
