"""Each decision can be overridden."""

import pandas as pd
import pytest

from tests.manifests import config_map, dataset, in_config_map
from tests.reading.reader import lines, workbook

OVERRIDES = {
    "--delimiter :": (lines("x:y", "1:2", "5:6"), [1, 5]),
    "--delimiter \\t": (lines("x\ty,z", "1\t2,3", "5\t6,7"), [1, 5]),
    "--encoding koi8-r": (lines("x,y", "да,1").encode("koi8-r"), ["да"]),
    "--format csv": (lines("<table>,x", "a,1", "b,5"), [1, 5]),
    "--header-line 2": (lines("a,b", "x,y", "p,q"), ["p"]),
    "--header-line 3": (lines('"A title', 'of two lines"', "x,y", "1,2", "5,6"), [1, 5]),
    "--footer-rows 0": (lines("y,x", "a,1", "b,2", "c,4", "Total,7"), [1, 2, 4, 7]),
    "--footer-rows 2": (lines("y,x", "a,1", "b,2", "c,4", "d,9"), [1, 2]),
    "--pad-short-rows": (lines("y,z,x", "a,b,1", "c,d", "e,f,3"), [1, None, 3]),
    "--decimal comma": (lines("x;y", "1.234;a", "2.500;b"), [1234, 2500]),
    "--decimal point": (lines("x;y", "1.234;a", "2.500;b"), [1.234, 2.5]),
    "--date-order dayFirst": (lines("x,y", "01/02/03,a"), ["2003-02-01"]),
    "--date-order monthFirst": (lines("x,y", "01/02/03,a"), ["2003-01-02"]),
    "--date-order yearFirst": (lines("x,y", "01/02/03,a"), ["2001-02-03"]),
    "--null-values -999,gone": (lines("x,y", "1,a", "-999,b", "gone,c", "4,d"), [1, None, None, 4]),
    "--null-values gone": (lines("x,y", "NA,1", "gone,2", "Asia,3"), ["NA", None, "Asia"]),
    "--null-values -999": (pd.DataFrame({"x": [1, -999]}).to_parquet(), [1, None]),
    "--type x=string": (lines("x,y", "1.10,a", "1.1,b"), ["1.10", "1.1"]),
    "--type x=boolean": (lines("x,y", "yes,1", "no,2"), [True, False]),
    "--type x=integer": (lines("x,y", "007,1", "012,2"), [7, 12]),
    "--type x=date": (pd.DataFrame({"x": ["2024-01-31"]}).to_parquet(), ["2024-01-31"]),
    "--table b": (workbook(a=[["x"], [1], [2]], b=[["x"], [5], [7]]), [5, 7]),
}


@pytest.mark.parametrize("flags", OVERRIDES)
def test_a_flag_decides_the_reading(sonde, flags):
    content, values = OVERRIDES[flags]
    assert sonde.read(content, *flags.split()).values("x") == values


def test_with_no_header_line_every_row_is_data(sonde):
    assert sonde.read(lines("a,b", "c,d"), "--header-line", "0").values("column_1") == ["a", "c"]


def test_a_role_can_be_given(sonde):
    assert sonde.read(lines("x", 1.5, 2.5), "--role", "x=category")["x"]["role"] == "category"


def test_a_decimal_comma_leaves_the_real_numbers_of_a_workbook_alone(sonde):
    table = sonde.read(workbook(s=[["typed", "real"], ["1,250", 1.234], ["2,500", 2.345]]), "--decimal", "comma")
    assert (table.values("typed"), table.values("real")) == ([1.25, 2.5], [1.234, 2.345])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("--type site=integer", "north"), ("--exclude sit", '"site"'), ("--table z", '"z"'), ("--encoding z", '"z"')],
)
def test_an_override_that_does_not_fit_is_refused(sonde, flags, cause):
    assert cause in sonde.refusal(sonde.write("data.csv", lines("site,n", "north,1")), *flags.split())


def test_a_manifest_overrides_and_describes_single_columns(sonde):
    columns = [{"name": "paid", "dateOrder": "monthFirst", "description": "When the money came"}]
    report = sonde.run_manifest(
        config_map("bills", "bills.csv", lines("sent,paid", "01/02/2024,03/04/2024", "02/02/2024,03/05/2024")),
        dataset("bills", in_config_map("bills"), reading={"dateOrder": "dayFirst"}, columns=columns),
    )
    for text in ("2024-02-01", "2024-03-04", "When the money came"):
        assert report.mentions(text), text
