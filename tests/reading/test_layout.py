"""Finding the table: its delimiter, its header, and which rows are data."""

import io
import re
import zipfile

import pytest

from tests.reading.reader import lines, workbook

HEADER, ROWS = "site,units,amount", ["a,1,1.5", "b,2,2.5", "c,3,1.25", "d,9,2"]
TOTAL = "Total,15,7.25"

SURROUNDED = {
    "comments": ["# exported", "# by hand", HEADER, *ROWS],
    "hundreds of comments": [*["# gauge 7, upstream"] * 300, HEADER, *ROWS],
    "a long preamble from a spreadsheet": [*[f"Remark {line},," for line in range(60)], HEADER, *ROWS],
    "a comment as wide as the table": ["# Site: Oslo, Viken, Norway", HEADER, *ROWS],
    "a sentence as wide as the table": ["# Measured in Oslo, Viken, Norway", HEADER, *ROWS],
    "a list as wide as the table": ["# Oslo, Viken, Norway", HEADER, *ROWS],
    "a title with a date": ["Report,2024-01-01,", HEADER, *ROWS],
    "account details": ["Account,123,EUR", "From,2024-01-01,", "", HEADER, *ROWS],
    "units": [HEADER, ",pieces,kg", *ROWS],
    "units as signs": [HEADER, ",-,$", *ROWS],
    "blank rows": [HEADER, *ROWS[:2], ",,", "", *ROWS[2:]],
    "a repeated header": [HEADER, *ROWS[:2], HEADER, *ROWS[2:]],
    "a total and a footnote": [HEADER, *ROWS, TOTAL, "", "Source: the ledger"],
    "a total with no label": [HEADER, *ROWS, ",15,7.25"],
    "a total with a longer label": [HEADER, *ROWS, "Total (4 sites),15,7.25"],
    "the margin of a pivot table": [HEADER, *ROWS, "All,15,7.25"],
    "a total and an average": [HEADER, *ROWS, TOTAL, "Average,3.75,1.8125"],
    "statistics beside a mean": [HEADER, *ROWS, "N,4,4", "Mean,3.75,1.8125", "SD,3.59,0.55", "CV%,95.8,30.6"],
    "a closing balance": [HEADER, *ROWS, "Closing balance,15,7.25"],
    "a total that is out of date": [HEADER, *ROWS, "Total,14,7"],
    "a total on top": [HEADER, TOTAL, *ROWS],
    "subtotals": [HEADER, *ROWS[:2], "Subtotal,3,4", *ROWS[2:], "Subtotal,12,3.25", TOTAL],
}


@pytest.mark.parametrize("case", SURROUNDED)
def test_rows_that_are_not_data_are_left_out_with_a_note(sonde, case):
    table = sonde.read(lines(*SURROUNDED[case]))
    assert (table.rows, table.values("units")) == (4, [1, 2, 3, 9])
    assert table.notes


@pytest.mark.parametrize("last", ["Total,4,1", "Notebook,,", "SD,15,7.25", "Total Care,14,1"])
def test_a_last_row_that_only_sounds_like_a_footer_is_kept(sonde, last):
    assert sonde.read(lines(HEADER, *ROWS, last)).rows == 5


@pytest.mark.parametrize("last", [["SD,5,1", "Total,20,8.25"], ["Max,5,1", "Average,4,1.65"]])
def test_a_row_that_only_sounds_like_a_statistic_is_kept_above_a_total(sonde, last):
    table = sonde.read(lines(HEADER, *ROWS, *last))
    assert (table.rows, table["units"]["sum"]) == (5, 20)


def test_a_grade_called_average_is_kept_though_it_is_the_mean_of_those_above(sonde):
    assert sonde.read(lines("rating,count", "Excellent,10", "Good,30", "Average,20", "Poor,5")).rows == 4


def test_a_total_is_left_out_even_if_its_numbers_are_excluded(sonde):
    assert sonde.read(lines(HEADER, *ROWS, TOTAL), "--exclude", "units", "--exclude", "amount").rows == 4


def test_a_blank_row_does_not_start_a_narrow_table_anew(sonde):
    table = sonde.read(lines("name,score", "a,1", "b,2", "", "c,absent", "d,4", "e,5", "f,6"))
    assert (table.names, table.rows) == (["name", "score"], 6)


@pytest.mark.parametrize(
    "rows",
    [
        ["4,1,8", "5,9,2", "7,7,1"],
        ["1,2,3", "5,9,2", "7,7,1"],
        ["2001,2005,a", "2003,2009,b", "1999,2004,c"],
        [f"2024-0{month}-01,2024-0{month}-03,2024-0{month}-09" for month in (1, 2, 3)],
    ],
    ids=["numbers", "counting", "years", "dates"],
)
def test_a_first_row_of_values_is_never_taken_for_names_silently(sonde, rows):
    assert "headerLine" in sonde.read(lines(*rows)).notes


@pytest.mark.parametrize("header", ["country,2020", "country,2020,2021", ",0,1"])
def test_numbers_can_be_names(sonde, header):
    assert sonde.read(lines(header, *(f"{i}" + f",{i}.5" * header.count(",") for i in range(4)))).rows == 4


@pytest.mark.parametrize(
    "rows",
    [["a;1,5", "b;2,25", "c;3,75"], ["site;weight, kg", "a;1,5", "b;2,25", "c;3,75"], ["kg", "1,5", "2,25", "3,75"]],
    ids=["no header", "a comma in the header", "one column"],
)
def test_a_decimal_comma_is_not_a_delimiter(sonde, rows):
    table = sonde.read(lines(*rows))
    assert table.values(table.names[-1]) == [1.5, 2.25, 3.75]


def test_a_row_name_that_r_leaves_out_of_the_header_shifts_no_column(sonde):
    assert sonde.read(lines("units\tamount", "a\t1\t2.5", "b\t5\t3.5")).values("units") == [1, 5]


def test_a_quote_inside_a_field_is_text(sonde):
    assert sonde.read(lines("n,part", '1,5" pipe', '2,7" pipe')).values("part") == ['5" pipe', '7" pipe']


def test_the_lines_of_a_quoted_field_do_not_choose_the_delimiter(sonde):
    address = "Flat 2, Mill House\n4, Mill Lane\nLeeds, UK"
    assert sonde.read(lines("n;place", *(f'{n};"{address}"' for n in range(3)))).values("place") == [address] * 3


def test_a_quoted_field_may_end_in_a_backslash(sonde):
    assert sonde.read(lines("n,folder", r'1,"C:\a\"', r'2,"C:\b\"')).values("folder") == ["C:\\a\\", "C:\\b\\"]


def test_every_sheet_that_holds_a_table_is_read(sonde):
    rows = [["site", "units"], ["a", 1], ["b", 5]]
    tables = sonde.tables(sonde.write("book.xlsx", workbook(about=[["Read me"]], north=rows, south=rows)))
    assert [(table.name, table.rows) for table in tables] == [("north", 2), ("south", 2)]
    assert "about" in tables[0].notes


@pytest.mark.parametrize("typed_in", [0, 5])
def test_formulas_that_were_never_calculated_are_counted(sonde, typed_in):
    rows = [[n, 2 * n if n < typed_in else f"=2*A{n + 2}"] for n in range(8)]
    assert f"no result are missing: {8 - typed_in}." in sonde.read(workbook(s=[["a", "twice"], *rows])).notes


@pytest.mark.parametrize(("results", "is_doubted"), [([0, 0, 0], True), ([0, 2, 4], False)])
def test_formulas_that_all_give_zero_are_doubted(sonde, results, is_doubted):
    book, saved = workbook(s=[["a", "twice"], *([n, f"={result}"] for n, result in enumerate(results))]), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as bare, zipfile.ZipFile(saved, "w") as calculated:
        for name in bare.namelist():
            calculated.writestr(name, re.sub(rb"<f>(\d)</f><v( ?/|></v)>", rb"<f>\1</f><v>\1</v>", bare.read(name)))
    table = sonde.read(saved.getvalue())
    assert (table.values("twice"), "formula" in table.notes) == (results, is_doubted)


def test_a_long_sheet_keeps_its_title_and_total_apart_from_its_rows(sonde):
    units = range(20_000)
    rows = [[None, "Stock"], [], [None, "site", "units"], *([None, "a", n] for n in units), [None, "Total", sum(units)]]
    table = sonde.read(workbook(s=rows))
    assert (table.names, table.rows, table["units"]["sum"]) == (["site", "units"], len(units), sum(units))


def test_a_merged_cell_covers_its_rows_but_an_amount_counts_once(sonde):
    def merge(book):
        for column in "ABC":
            book["s"].merge_cells(f"{column}2:{column}3")

    rows = [
        ["region", "sales year", "order total", "line"],
        ["north", 2023, 40, 1],
        [None] * 3 + [2],
        ["south", 2024, 9, 7],
    ]
    table = sonde.read(workbook(merge, s=rows))
    assert table.values("region") == ["north", "north", "south"]
    assert (table.values("sales year"), table.values("order total")) == ([2023, 2023, 2024], [40, None, 9])


@pytest.mark.parametrize(
    "document",
    [
        {"page": 1, "result": {"items": [{"n": 1}, {"n": 5}]}},
        {"n": [1, 5]},
        {"a": {"n": 1}, "b": {"n": 5}},
        {"a": {"n": 1, "tags": [{"x": 1}]}, "b": {"n": 5, "tags": [{"x": 2}]}},
        {"columns": ["n", "m"], "rows": [[1, 2], [5, 6]], "count": 2},
        {"range": "A1:B3", "values": [["n", "m"], [1, 2], [5, 6]]},
        [{"page": 1}, [{"n": 1}, {"n": 5}]],
        {"schema": {"fields": [{"name": "n", "type": "integer"}]}, "data": [{"n": 1}, {"n": 5}]},
    ],
    ids=["wrapped", "columns", "keyed", "keyed with lists", "rows", "grid", "after details", "with a schema"],
)
def test_the_records_of_a_json_document_are_its_first_table(sonde, document):
    assert sonde.tables(sonde.write("data.json", document))[0].values("n") == [1, 5]


def test_a_null_object_adds_no_column(sonde):
    assert sonde.read([{"n": 1, "user": {"age": 30}}, {"n": 2, "user": None}]).names == ["n", "user.age"]


def test_rows_that_start_like_comments_are_kept(sonde):
    assert sonde.read(lines(*[f"# {row},{row},1.5" for row in range(100)], "last,7,2.5", "end,8,2.5")).rows == 102


@pytest.mark.parametrize("units", ["s,kg,hPa", "(min), (t), (mbar)", "h, m/s, °C"])
@pytest.mark.parametrize("header", ["# time,mass,pressure", "#,mass,pressure", "# time, mass, pressure"])
def test_a_header_that_is_a_comment_is_not_replaced_by_its_units(sonde, header, units):
    table = sonde.read(lines(header, units, *[f"{row},{row}.5,990" for row in range(9)]))
    assert (table.names[1:], table.rows) == (["mass", "pressure"], 9)


@pytest.mark.parametrize("header", ["x,y,z", "t,m,g", "time,speed (m/s),load"])
def test_a_remark_as_wide_as_the_table_is_not_its_header(sonde, header):
    table = sonde.read(lines("# Blindern, Oslo, Norway", header, *[f"{row},{row}.5,990" for row in range(9)]))
    assert table.names == header.split(",")
