"""Profiles a file or a Postgres URL with a peer: peer.py polars|duckdb|pandas|skrub SOURCE.

The first three compute the same core: nulls and exact distinct counts; the ten commonest values of
non-numeric columns; min, max, mean, standard deviation and quartiles of numbers; Pearson's r of
every numeric pair over its complete rows. skrub builds its own report.

Imports are inside the functions, so that no peer is timed loading another.
"""

import itertools
import sys
from collections.abc import Callable
from typing import Any

QUERY = "select * from data"


def connect(source: str, kind: str) -> Any:
    if kind == "sqlite":
        import adbc_driver_sqlite.dbapi as sqlite

        return sqlite.connect(source)
    import adbc_driver_postgresql.dbapi as postgres

    return postgres.connect(source)


def read_with_polars(source: str, kind: str) -> Any:
    import polars as pl

    if kind in ("sqlite", "postgres"):
        with connect(source, kind) as connection:
            return pl.read_database(QUERY, connection)
    if kind == "csv":
        return pl.read_csv(source, try_parse_dates=True)
    readers = {"parquet": pl.read_parquet, "json": pl.read_json, "jsonl": pl.read_ndjson, "xlsx": pl.read_excel}
    return readers[kind](source)


def read_with_pandas(source: str, kind: str) -> Any:
    import pandas as pd

    match kind:
        case "csv":
            return pd.read_csv(source)
        case "parquet":
            return pd.read_parquet(source)
        case "json":
            return pd.read_json(source)
        case "jsonl":
            return pd.read_json(source, lines=True, engine="pyarrow")
        case "xlsx":
            return pd.read_excel(source, engine="calamine")
    with connect(source, kind) as connection:
        return pd.read_sql(QUERY, connection)


def with_polars(source: str, kind: str) -> None:
    import numpy as np
    import polars as pl
    import polars.selectors as cs

    table, numbers = read_with_polars(source, kind), cs.numeric()
    quartiles = [numbers.quantile(q) for q in (0.25, 0.5, 0.75)]
    moments = [numbers.min(), numbers.max(), numbers.mean(), numbers.std()]
    for expression in (pl.all().null_count(), pl.all().n_unique(), *moments, *quartiles):
        table.select(expression)
    for column in table.select(~numbers).columns:
        table.group_by(column).len().top_k(10, by="len")
    # Pairwise-complete correlations as matrix products: much faster than one expression per pair.
    x = table.select((numbers - numbers.mean()).cast(pl.Float64)).to_numpy()
    seen = (~np.isnan(x)).astype(float)
    x = np.nan_to_num(x)
    n, sums, squares = seen.T @ seen, x.T @ seen, (x * x).T @ seen
    spread = n * squares - sums**2
    np.divide(n * (x.T @ x) - sums * sums.T, np.sqrt(spread * spread.T))


def with_duckdb(source: str, kind: str) -> None:
    import duckdb

    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute(f"create table t as from read_{kind.replace('jsonl', 'json')}(?)", [source])
    types = {row[0]: row[1] for row in db.sql("describe t").fetchall()}
    numeric = [c for c, name in types.items() if name in ("BIGINT", "DOUBLE")]
    for c in types:
        moments = f", min({c}), max({c}), avg({c}), stddev({c}), quantile_cont({c}, [.25, .5, .75])"
        db.sql(f"select count({c}), count(distinct {c}){moments if c in numeric else ''} from t").fetchall()
        if c not in numeric:
            db.sql(f"select {c}, count(*) n from t group by 1 order by n desc limit 10").fetchall()
    for a, pairs in itertools.groupby(itertools.combinations(numeric, 2), key=lambda pair: pair[0]):
        db.sql("select " + ", ".join(f"corr({a}, {b})" for _, b in pairs) + " from t").fetchall()


def with_pandas(source: str, kind: str) -> None:
    table = read_with_pandas(source, kind)
    table.isna().sum()
    table.nunique()
    table.describe()
    table.select_dtypes("number").corr()
    for _, column in table.select_dtypes(exclude="number").items():
        column.value_counts().head(10)


def with_skrub(source: str, kind: str) -> None:
    from skrub import TableReport

    TableReport(read_with_pandas(source, kind), verbose=0).html()


PEERS: dict[str, Callable[[str, str], None]] = {
    "polars": with_polars,
    "duckdb": with_duckdb,
    "pandas": with_pandas,
    "skrub": with_skrub,
}

if __name__ == "__main__":
    peer, given = sys.argv[1:]
    PEERS[peer](given, "postgres" if "://" in given else given.rsplit(".", 1)[1])
