"""SQL gives what Postgres gives on the same tables, but for the departures that the manual lists."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.local.command_line import CommandLine, facts, reasons
from tests.processes import run

SCHEMA = """
CREATE TABLE shops (shop bigint, town text, boss bigint);
CREATE TABLE sales (id bigint, shop bigint, kind text, units bigint, amount float8, sold date, seen timestamp,
    gift bool);
"""
# One to a line. Each is ordered, or gives one row.
QUERIES = """
count(*) FROM shops s LEFT JOIN sales x ON s.shop = x.shop AND x.amount > 95
count(*) FROM shops s LEFT JOIN sales x ON s.shop = x.shop AND x.amount > 95 WHERE x.id IS NULL
count(*) AS a, count(s.shop) AS b FROM shops s FULL JOIN sales x ON s.shop = x.shop AND s.town = 'Ash'
count(*) FROM shops s, sales x WHERE s.shop = x.shop
count(*) FROM shops s JOIN sales x ON x.units < s.shop
s.shop, b.shop, b.town FROM shops s LEFT JOIN shops b ON s.boss = b.shop ORDER BY 1
town, sum(units) FROM sales JOIN shops USING (shop) GROUP BY town HAVING count(*) > 5 ORDER BY sum(amount)
sum(1) AS a, count(1) AS b, avg(2) AS c, count(kind) AS d, count(DISTINCT kind) AS e FROM sales
sum(units) AS a, count(*) AS b, max(kind) AS c FROM sales WHERE id < 0
avg(units) AS a, stddev(units) AS b, var_pop(amount) AS c, corr(units, amount) AS d FROM sales
percentile_cont(0.3) WITHIN GROUP (ORDER BY units) FROM sales
count(*) FILTER (WHERE gift) AS a, sum(CASE WHEN NOT gift THEN 1 ELSE 0 END) AS b, bool_or(gift) AS c FROM sales
kind, 100 * sum(amount) / sum(sum(amount)) OVER () FROM sales GROUP BY kind ORDER BY kind
kind, count(*) OVER () AS a, rank() OVER (ORDER BY sum(amount) DESC) AS b FROM sales GROUP BY 1 ORDER BY 1
kind, sum(amount) - lag(sum(amount)) OVER (ORDER BY kind) FROM sales GROUP BY 1 ORDER BY 1
kind, gift, count(*) FROM sales GROUP BY ROLLUP (kind, gift) ORDER BY 1, 2, 3
avg(amount) OVER (ORDER BY id) AS a, count(kind) OVER (ORDER BY id) AS b FROM sales ORDER BY id
sum(units) OVER (PARTITION BY kind ORDER BY sold) FROM sales ORDER BY id
avg(amount) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING) FROM sales ORDER BY id
ntile(4) OVER (ORDER BY id) AS a, dense_rank() OVER (ORDER BY units) AS b FROM sales ORDER BY id
id FROM (SELECT id, row_number() OVER (PARTITION BY shop ORDER BY units, id) AS n FROM sales) x WHERE n = 1 ORDER BY 1
count(*) FROM sales WHERE amount > (SELECT avg(amount) FROM sales)
count(*) FROM sales a WHERE amount > (SELECT avg(amount) FROM sales b WHERE b.kind = a.kind)
shop, (SELECT count(*) FROM sales x WHERE x.shop = s.shop) FROM shops s ORDER BY 1
count(*) FROM shops s WHERE NOT EXISTS (SELECT 1 FROM sales x WHERE x.shop = s.shop)
count(*) FROM shops WHERE shop NOT IN (SELECT shop FROM sales)
count(*) FROM sales WHERE kind NOT IN ('tea', 'jam') OR units BETWEEN 2 AND 3
count(*) FROM sales WHERE kind <> 'tea' AND kind || 'x' NOT LIKE '_a%'
count(*) FROM sales WHERE units > '9'
shop FROM (SELECT shop FROM shops EXCEPT SELECT shop FROM sales) x ORDER BY 1
count(*) FROM (SELECT shop FROM shops UNION SELECT shop FROM sales) x
count(*) FROM sales WHERE sold >= '2024-02-01' AND seen < '2024-03-01' AND seen > sold + INTERVAL '6 hours'
extract(month FROM sold), count(*) FROM sales GROUP BY 1 ORDER BY 1
extract(dow FROM sold) AS a, sold - DATE '2024-01-01' AS b, sold + 3 AS c, seen::DATE AS d FROM sales ORDER BY id
CAST(date_trunc('week', seen) AS DATE), sum(units) FROM sales GROUP BY 1 ORDER BY 1
round(CAST(amount AS NUMERIC), 1) AS a, -units % 3 AS b, power(units, 2) AS c, ln(amount) AS d FROM sales ORDER BY id
CAST(1e9 + units AS FLOAT) AS a, coalesce(nullif(units, 3), -1) AS b, greatest(units, 5) AS c FROM sales ORDER BY id
upper(substr(kind, 2, 1)) AS a, length(kind) AS b, concat(kind, '!') AS c FROM sales ORDER BY id
count(*) FROM sales WHERE seen - TIMESTAMP '2024-01-01' > INTERVAL '30 days' AND now() - seen > INTERVAL '1 day'
count(*) FROM sales WHERE seen - sold NOT BETWEEN INTERVAL '6 hours' AND INTERVAL '1 day'
count(*) FROM sales WHERE seen > INTERVAL '6h' + sold AND seen < sold + (units || ' hours')::INTERVAL
count(*) FROM sales WHERE seen < '9999-12-31' AND DATE '9999-12-31' > now() AND sold - '2024-02-01' > 3
count(*) FROM sales WHERE seen - sold + INTERVAL '1 hour' > INTERVAL '1 day'
date(seen), count(*), ceiling(max(amount)) FROM sales GROUP BY 1 ORDER BY 1
variance(amount) AS a, sum((amount * 9)::NUMERIC * (amount * 9)::NUMERIC * (amount * 9)::NUMERIC) AS b FROM sales
avg(abs(a - b)) FROM (SELECT rank() OVER (ORDER BY id) a, rank() OVER (ORDER BY id DESC) b FROM sales) x
shop, count(id) FROM shops LEFT JOIN sales USING (shop) GROUP BY shop ORDER BY 1
kind, sum(units) AS units FROM sales GROUP BY kind HAVING sum(units) > 3 ORDER BY sum(units) DESC
kind, sum(amount) / count(*) AS a FROM sales GROUP BY 1 HAVING sum(amount) / count(*) > 3 ORDER BY 2
floor(amount / 10), count(*) FROM sales GROUP BY floor(amount / 10) ORDER BY floor(amount / 10)
DISTINCT kind, gift FROM sales ORDER BY 1, 2 LIMIT 5 OFFSET 2
""".strip().splitlines()


def shop_tables():
    rng, rows = np.random.default_rng(3), 120
    sold = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 90, rows), "D")
    sales = pd.DataFrame(
        {
            "shop": pd.array(rng.integers(1, 9, rows), "Int64"),
            "kind": rng.choice(["tea", "jam", "bread"], rows),
            "units": pd.array(rng.integers(1, 14, rows), "Int64"),
            "amount": rng.uniform(1, 100, rows).round(3),
            "sold": sold,
            "seen": sold + pd.to_timedelta(rng.integers(0, 86_400, rows), "s"),
            "gift": pd.array(rng.random(rows) < 0.3, "boolean"),
        }
    )
    bosses = pd.array([None, *rng.integers(1, 4, 9)], "Int64")
    shops = pd.DataFrame({"shop": range(1, 11), "town": rng.choice(["Ash", "Elm", "Oak"], 10), "boss": bosses})
    return {"shops": shops, "sales": sales.mask(rng.random(sales.shape) < 0.08).reset_index(names="id")}


@pytest.fixture(scope="module")
def shop(binary, postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "data").mkdir()
    run("psql", postgres, "--command", SCHEMA)
    for name, frame in shop_tables().items():
        frame.to_csv(folder / f"data/{name}.csv", index=False)
        run("psql", postgres, "--command", f"COPY {name} FROM STDIN CSV HEADER", stdin=frame.to_csv(index=False))
    sonde = CommandLine(binary, folder)
    yield lambda sql: sonde.ask(file="data", sql=sql)
    run("psql", postgres, "--command", "DROP TABLE shops, sales")


def read_back(text):
    marks = {"true_values": ["t"], "false_values": ["f"], "skip_blank_lines": False}
    return pd.read_csv(io.StringIO(text), header=None, **marks)


@pytest.mark.parametrize("query", QUERIES, ids=range(len(QUERIES)))
def test_a_query_gives_what_postgres_gives(shop, postgres, query):
    answer = shop(f"SELECT {query}")
    assert reasons(answer) == ["Succeeded"], answer["message"]
    found = pd.DataFrame(answer["table"]["rows"]).to_csv(index=False, header=False)
    expected = run("psql", postgres, "--command", f"COPY (SELECT {query}) TO STDOUT (FORMAT csv, NULL 'NA')").stdout
    pd.testing.assert_frame_equal(read_back(found), read_back(expected), check_dtype=False, rtol=1e-10)


def test_integers_are_divided_exactly_and_missing_values_sort_last(shop):
    units = shop_tables()["sales"]["units"]
    assert facts(shop("SELECT sum(units) / count(units) AS mean FROM sales")) == {"mean": pytest.approx(units.mean())}
    assert facts(shop("SELECT units FROM sales ORDER BY units DESC LIMIT 1")) == {"units": units.max()}
    assert facts(shop("SELECT median(shop) AS middle FROM shops")) == {"middle": 5.5}


def test_nothing_over_nothing_is_missing(shop):
    share = "(shop - 1) / (2 * shop - 2)"
    assert facts(shop(f"SELECT avg({share}) AS mean, count({share}) AS n FROM shops")) == {"mean": 0.5, "n": 9}


def test_true_counts_as_one(shop):
    sales = shop_tables()["sales"]
    gifts, sql = sales["gift"], "SELECT avg(gift) a, sum(units > 3) b, count(*) FILTER (WHERE gift = 1) c FROM sales"
    assert facts(shop(sql)) == {"a": pytest.approx(gifts.mean()), "b": (sales["units"] > 3).sum(), "c": gifts.sum()}


def test_a_date_is_spelled_by_a_pattern(shop):
    sql = "SELECT strftime(min(sold), '%Y-%m') AS first, to_char(max(sold), '%b') AS last FROM sales"
    assert facts(shop(sql)) == {"first": "2024-01", "last": "Mar"}


def test_a_column_is_named_as_it_was_written_and_no_name_hides_another(shop):
    assert list(facts(shop('SELECT max("units") + 1, count(*) FROM sales'))) == ["max(units) + 1", "count(*)"]
    both = "SELECT s.shop, b.shop FROM shops s JOIN shops b ON b.shop = s.shop + 1 WHERE s.shop = 1"
    assert facts(shop(both)) == {"shop": 1, "shop_2": 2}


@pytest.mark.parametrize(
    ("query", "reason", "words"),
    [
        ("units ^ 2 FROM sales", "SyntaxError", "power"),
        ("to_char(sold, 'YYYY-MM') FROM sales", "SyntaxError", "%Y"),
        ("* FROM shops LEFT JOIN sales USING (shop)", "SyntaxError", "ON"),
        ("shop FROM sales FULL JOIN shops USING (shop)", "SyntaxError", "ON"),
        ("shop FROM sales EXCEPT ALL SELECT shop FROM shops", "SyntaxError", "ALL"),
        ("(SELECT sum(units) FROM sales b WHERE b.id <= a.id) FROM sales a", "SyntaxError", "window function"),
        ("id FROM sales WHERE sold BETWEEN 2023 AND 2024", "TypeError", "2024-01-31"),
        ("sum(kind) FROM sales", "TypeError", "sum"),
        ("kind + 1 FROM sales", "TypeError", "+"),
        ("Units FROM sales", "UnknownColumn", 'nearest is "units"'),
        ("kind, count(*) FROM sales", "RuntimeError", "GROUP BY"),
    ],
)
def test_a_query_that_could_mislead_is_refused_with_its_cause(shop, query, reason, words):
    answer = shop(f"SELECT {query}")
    assert (answer["reason"], words in answer["message"]) == (reason, True), answer["message"]
