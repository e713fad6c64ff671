"""Writes one benchmark table to a file, by its extension, or to a Postgres URL."""

import argparse
from pathlib import Path

import adbc_driver_postgresql.dbapi as postgres
import adbc_driver_sqlite.dbapi as sqlite
import numpy as np
import polars as pl
from shapes import SHAPES


def store(table: pl.DataFrame, connection: postgres.Connection) -> None:
    with connection, connection.cursor() as cursor:
        cursor.adbc_ingest("data", table.to_arrow(compat_level=pl.CompatLevel.oldest()), mode="replace")
        connection.commit()


def write(table: pl.DataFrame, path: Path) -> None:
    # An interrupted run must leave nothing that looks finished.
    part = path.with_stem(f"{path.stem}-part")
    match path.suffix:
        case ".csv":
            table.write_csv(part, datetime_format="%Y-%m-%d %H:%M:%S")
        case ".parquet":
            table.write_parquet(part)
        case ".json":
            table.write_json(part)
        case ".jsonl":
            table.write_ndjson(part)
        case ".xlsx":
            table.write_excel(part)
        case ".sqlite":
            store(table, sqlite.connect(str(part)))
        case _:
            raise SystemExit(f"there is no writer for {path.name}")
    part.rename(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rows of every shape but small")
    options = parser.parse_args()
    make, rows = SHAPES[options.shape]
    made = make(np.random.default_rng(options.seed), rows if options.shape == "small" else int(rows * options.scale))
    if "://" in options.target:
        store(made, postgres.connect(options.target))
    else:
        write(made, Path(options.target))
