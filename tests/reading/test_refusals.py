"""Broken files, and files past a limit."""

import gzip
import io
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.processes import run
from tests.reading.reader import lines, workbook

ROWS = ["a,b,c", *(f"{i},x,{i}" for i in range(500))]
MEBIBYTE = 1 << 20
# A child's peak memory starts at its parent's, so a small process stands between pytest and `sonde`.
MEASURE = """import resource, subprocess, sys
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(code)"""


def damaged_parquet():
    whole = pd.DataFrame({"n": range(5000)}).to_parquet()
    return whole[:4] + b"\xff" * 200 + whole[204:]


def parquet(values):
    pq.write_table(pa.table({"a": values}), saved := io.BytesIO(), compression="zstd")
    return saved.getvalue()


def nested(wrap, content, times):
    return nested(wrap, wrap(content), times - 1) if times else content


BROKEN = {
    "long.csv": (lambda: lines(*ROWS, "1,2,3,4", *ROWS[1:]), "line 502 has 4 fields"),
    "cut.csv": (lambda: lines(*ROWS) + "500,x", "line 502 has 2 fields"),
    "quote.csv": (lambda: lines(*ROWS, '1,"open,3', *ROWS[1:]), "line 502: a quote"),
    "escaped.csv": (lambda: lines(*ROWS, r'1,"say \"hi\" now",3'), "line 502: a backslash"),
    "escaped_last.csv": (lambda: lines("n,part", r'1,"5\""', '2,"nut"'), "line 2: a backslash"),
    "escaped_in_each.csv": (lambda: lines("n,part", r'1,"5\", long"', r'2,"7\", short"'), "a backslash"),
    "page.csv": (lambda: "<!DOCTYPE html><title>Sign in</title>", "web page"),
    "pointer.csv": (lambda: "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    "binary.csv": (lambda: bytes(range(256)) * 20, "not text"),
    "cut.json": (lambda: '[{"a": 1},\n{"a": 2},\n{"a"', "line 3"),
    "comma.jsonl": (lambda: lines('{"a": 1}', '{"a": 2,}', '{"a": 3}'), "line 2"),
    "cut.xlsx": (lambda: workbook(s=[["a"], [1]])[:2000], "cut short"),
    "cut.csv.zst": (lambda: pa.compress(lines(*ROWS).encode(), "zstd", asbytes=True)[:-20], "zstd"),
    "damaged.parquet": (damaged_parquet, "damaged.parquet"),
    "damaged.sqlite": (lambda: b"SQLite format 3\0" + b"\xff" * 5000, "database"),
}

TOO_MUCH = {
    "bomb.csv.gz": (lambda: gzip.compress(b"1,2\n" * MEBIBYTE) * 80, "200 times its size"),
    "layers.csv.gz": (lambda: nested(gzip.compress, b"a\n1\n", 5), "nested more than 3"),
    "columns.csv": (lambda: lines(",".join(f"c{i}" for i in range(2001)), "1," * 2000 + "1"), "2000 columns"),
    "commas.csv": (lambda: lines("a" + "," * 2 * MEBIBYTE), "2000 columns"),
    "keys.jsonl": (lambda: lines(*(f'{{"k{i}": 1}}' for i in range(3000))), "2000 columns"),
    "far_cell.xlsx": (lambda: workbook(lambda book: book["s"].cell(1500, 16000, 1), s=[["a"], [1]]), "2000 columns"),
    "row.csv": (lambda: lines(*ROWS, f"1,{'x' * 20 * MEBIBYTE},3"), "16 MiB"),
    "row.json": (lambda: [{"a": "x" * 20 * MEBIBYTE}], "16 MiB"),
    "row.parquet": (lambda: parquet(["x"] * 500 + ["x" * 20 * MEBIBYTE]), "16 MiB"),
    "list.parquet": (lambda: parquet(pa.ListArray.from_arrays([0, 3_000_000], pa.nulls(3_000_000, "int8"))), "16 MiB"),
    "bomb.parquet": (lambda: parquet(pa.chunked_array([pa.nulls(MEBIBYTE, "int8")] * 600)), "200 times its size"),
    "key.json": (lambda: [{"k" * 300_000: {f"a{i}": 1 for i in range(1900)}}], "4096 bytes"),
    "tables.json": (lambda: {f"t{i}": [{"a": 1}] for i in range(1001)}, "1000 tables"),
    "deep.json": (lambda: "[" + '{"a":' * 10_000 + "1" + "}" * 10_000 + "]", "nested more than 32"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(sonde, name):
    make, cause = BROKEN[name]
    message = sonde.refusal(sonde.write(name, make()))
    assert name in message
    assert cause in message


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_file_past_a_limit_is_refused_in_little_memory(sonde, tmp_path, name):
    make, limit = TOO_MUCH[name]
    done = run(
        sys.executable, "-c", MEASURE, sonde.binary, "profile", tmp_path / sonde.write(name, make()), check=False
    )
    assert done.returncode == 1
    assert limit in done.stderr
    assert int(done.stdout) < 400 * MEBIBYTE


def test_the_order_of_day_and_month_is_not_guessed_in_parquet(sonde):
    name, as_date = sonde.write("months.parquet", parquet(["02/01/2024", "03/01/2024"])), ("--type", "a=date")
    assert "dateOrder" in sonde.refusal(name, *as_date)
    assert sonde.table(name, *as_date, "--date-order", "monthFirst").values("a") == ["2024-02-01", "2024-03-01"]


def test_the_order_of_day_and_month_is_not_guessed_in_the_names_of_folders(sonde):
    for month in (2, 3):
        sonde.write(f"sales/day=0{month}-01-2024/part.csv", lines(*ROWS))
    assert "dateOrder" in sonde.refusal("sales")
