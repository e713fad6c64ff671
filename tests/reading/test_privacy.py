"""Excluded columns and personal values."""

import json

import pandas as pd
import pytest

from tests import tables
from tests.reading.reader import lines

PERSONAL = {
    "contact": "person{:02}@example.org",
    "reach": "+44 20 7946 09{:02}",
    "ref": "078-05-11{:02}",
    "paid_with": "4111 1111 1111 1111",
    "address": "{} Mill Lane",
    "remark": "Please write to person{:02}@example.org soon",
    "phone": "017102345{:02}",
    "phone2": "017102345{:02}",
}


def everything_written(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    read = {".parquet": lambda path: pd.read_parquet(path).to_csv()}
    return "".join(read.get(path.suffix, lambda path: path.read_text("latin-1"))(path) for path in files)


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet], ids=["csv", "parquet"])
def test_an_excluded_column_reaches_no_output(sonde, tmp_path, save):
    frame = tables.orders()
    name = sonde.write("data", save(frame.assign(Diagnosis="ailment-" + frame["region"]), index=False))
    done = sonde("run", name, "--exclude", "diagnosis", "--out", "out")
    written = everything_written(tmp_path / "out") + done.stdout + done.stderr
    assert "region" in written
    assert "ailment" not in written
    assert "Diagnosis" not in written


@pytest.mark.parametrize(
    "content",
    [lines("n,user,user", "1,ann,ann", "2,bob,bob"), [{"n": 1, "user": {"name": "ann"}}, {"n": 2, "user": None}]],
    ids=["repeated", "nested"],
)
def test_an_exclusion_covers_all_that_the_source_has_under_the_name(sonde, content):
    assert sonde.read(content, "--exclude", "user").names == ["n"]


@pytest.mark.parametrize("name", PERSONAL)
def test_personal_values_are_shown_only_on_request(sonde, name):
    values = [PERSONAL[name].format(i) for i in range(10, 50)]
    content = lines(f"n,{name}", *(f"{i},{value}" for i, value in enumerate(values)))
    hidden = json.dumps(sonde.read(content).profile)
    assert [value for value in values if value in hidden] == []
    assert sonde.read(content, "--show-sensitive-values").values(name) == values[:5]


def test_a_report_names_no_personal_value(sonde, tmp_path):
    frame = tables.orders()
    frame["region"] += "@example.org"
    report = sonde.run(sonde.write("orders.csv", frame.to_csv(index=False)))
    assert report.findings
    assert not report.mentions("@example.org")
