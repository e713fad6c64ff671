"""Snapshots of a real Postgres, through the least-privileged role."""

import pytest
import yaml

from tests.manifests import dataset, secret
from tests.processes import ROOT, run

SCHEMA = r"""
CREATE TABLE customers (id int PRIMARY KEY, name text, salary int);
CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers, amount numeric(8, 2));
COMMENT ON TABLE orders IS 'One row for each order';
COMMENT ON COLUMN orders.amount IS 'Before tax';
INSERT INTO customers VALUES (1, 'ann', 100), (2, 'bob', 200);
INSERT INTO orders VALUES (1, 1, 1.234), (2, 1, 20), (3, 2, NULL);
CREATE VIEW large AS SELECT * FROM orders WHERE amount > 10;
CREATE TABLE private (n int);
CREATE SCHEMA types;
CREATE DOMAIN types.quantity AS int;
CREATE TYPE types.mood AS ENUM ('glad');
CREATE ROLE sonde LOGIN PASSWORD 'sesame';
GRANT USAGE ON SCHEMA public TO sonde;
GRANT SELECT ON orders, large TO sonde;
GRANT SELECT (id, name) ON customers TO sonde;
"""
TYPES = {
    "9007199254740993::int8": ("integer", 9007199254740993),
    "12345678901234567::numeric(20)": ("integer", 12345678901234567),
    "1.234::numeric": ("float", 1.234),
    "1234.5::money": ("float", 1234.5),
    "7::types.quantity": ("integer", 7),
    "true": ("boolean", True),
    "'2024-02-29'::date": ("date", "2024-02-29"),
    "'2024-01-01 01:00+02'::timestamptz": ("datetime", "2023-12-31T23:00:00"),
    "'007'::text": ("string", "007"),
    "'NA'::text": ("string", "NA"),
    "''::text": ("string", ""),
    "E'a,\"b\"\\nc'::text": ("string", 'a,"b"\nc'),
    "'glad'::types.mood": ("string", "glad"),
    "'{\"a\": 1}'::jsonb": ("string", '{"a": 1}'),
    "ARRAY[1, 2]": ("string", "{1,2}"),
}


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    folder = tmp_path_factory.mktemp("postgres")
    url = run(ROOT / "hack/postgres", "start", folder).stdout.strip()
    try:
        samples = [
            f"CREATE TABLE types.t{index} AS SELECT {value} AS x; INSERT INTO types.t{index} VALUES (NULL);"
            for index, value in enumerate(TYPES)
        ]
        run("psql", url, "--set", "ON_ERROR_STOP=1", stdin=SCHEMA + "\n".join(samples))
        yield url
    finally:
        run(ROOT / "hack/postgres", "stop", folder)


@pytest.fixture
def url(owner):
    return "postgres://sonde:sesame@" + owner.split("@")[1]


def manifest(url, query):
    return [
        secret("shop", {"url": url}),
        dataset("shop", {"postgres": {"secretRef": {"name": "shop"}, "query": query}}),
    ]


def test_what_the_role_may_read_comes_with_its_keys_and_comments(sonde, url):
    customers, orders = sonde.tables(url)
    assert customers.names == ["id", "name"]
    assert orders.values("amount") == [1.23, 20, None]
    assert (orders.profile["description"], orders["amount"]["description"]) == ("One row for each order", "Before tax")
    link = {"columns": ["customer"], "parent": "customers", "parent_columns": ["id"]}
    assert orders.profile["keys"] == {"primary": ["id"], "foreign": [link]}


@pytest.mark.parametrize("value", TYPES)
def test_a_value_keeps_its_type_and_stays_apart_from_null(sonde, owner, value):
    table = sonde.table(owner, "--table", f"types.t{list(TYPES).index(value)}", "--show-sensitive-values")
    kind, expected = TYPES[value]
    assert (table["x"]["type"], table.values("x")) == (kind, [expected, None])


def test_a_view_is_read_by_name(sonde, url):
    assert sonde.table(url, "--table", "large").rows == 1


def test_a_table_that_the_role_may_not_read_is_named(sonde, url):
    assert '"private"' in sonde.refusal(url, "--table", "private")


def test_a_wrong_password_is_refused_and_not_printed(sonde, url):
    message = sonde.refusal(url.replace("sesame", "barley"))
    assert "password" in message
    assert "barley" not in message


def test_a_query_is_the_one_table(sonde, url):
    report = sonde.run_manifest(*manifest(url, "SELECT customer, sum(amount) AS spent FROM orders GROUP BY 1;"))
    assert report.mentions("spent")
    assert not report.mentions("sesame")


def test_a_query_changes_nothing(sonde, owner):
    sonde.write("manifest.yaml", yaml.safe_dump_all(manifest(owner, "DELETE FROM orders RETURNING id")))
    assert sonde("run", "-f", "manifest.yaml", check=False).returncode == 1
    assert sonde.table(owner, "--table", "orders").rows == 3
