"""SQL that runs on a real Postgres itself, with `sonde ask --live`."""

import pytest

from tests.local.command_line import facts, reasons
from tests.processes import ROOT, run

ROLE = "CREATE ROLE sonde LOGIN PASSWORD 'sesame'"
# The role may read and write everything, so each refusal is Sonde's own.
SCHEMA = """
DROP TABLE IF EXISTS customers, orders;
CREATE TABLE customers (id int PRIMARY KEY, name text, salary int);
CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers, amount numeric(8, 2));
INSERT INTO customers VALUES (1, 'ann', 71234), (2, 'bob', 85678);
INSERT INTO orders VALUES (1, 1, 1.5), (2, 1, 20), (3, 2, 7), (4, 2, NULL);
GRANT ALL ON customers, orders TO sonde;
"""
REVENUE = "SELECT sum(amount) AS revenue FROM orders"


def psql(url, sql):
    return run("psql", url, "--set", "ON_ERROR_STOP=1", "--tuples-only", "--no-align", stdin=sql).stdout.strip()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("postgres")
    url = run(ROOT / "hack/postgres", "start", folder).stdout.strip()
    try:
        psql(url, ROLE)
        yield url
    finally:
        run(ROOT / "hack/postgres", "stop", folder)


@pytest.fixture
def owner(server):
    psql(server, SCHEMA)
    return server


@pytest.fixture
def ask(sonde, owner):
    url = "postgres://sonde:sesame@" + owner.split("@")[1]
    return lambda sql, *flags: sonde.ask("--live", *flags, file=url, sql=sql)


def test_the_database_answers_in_its_own_dialect(ask):
    median = "percentile_cont(0.5) WITHIN GROUP (ORDER BY amount)"
    answer = ask(
        f"SELECT name, {median} AS median FROM orders JOIN customers c ON c.id = customer GROUP BY 1 ORDER BY 1"
    )
    assert reasons(answer) == ["Succeeded"]
    assert (answer["table"]["columns"], answer["table"]["rows"]) == (["name", "median"], [["ann", 10.75], ["bob", 7]])


def test_a_changed_row_shows_at_once(ask, owner):
    assert facts(ask(REVENUE))["revenue"] == 28.5
    psql(owner, "UPDATE orders SET amount = 120 WHERE id = 2")
    assert facts(ask(REVENUE))["revenue"] == 128.5


def test_a_superuser_is_refused(sonde, owner):
    answer = sonde.ask("--live", file=owner, sql=REVENUE)
    assert answer["reason"] == "SourceRefused"
    assert "superuser" in answer["message"]


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM orders",
        "UPDATE orders SET amount = 0 RETURNING id",
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT count(*) FROM gone",
        "SELECT 1; DELETE FROM orders",
        "SELECT * INTO copied FROM orders",
        "SELECT * FROM orders FOR UPDATE",
    ],
)
def test_a_write_is_refused_and_changes_nothing(ask, owner, sql):
    assert reasons(ask(sql)) == ["Rejected"]
    assert psql(owner, REVENUE) == "28.50"


@pytest.mark.parametrize(
    ("sql", "function"),
    [
        ("SELECT version()", "version"),
        ("SELECT id FROM orders WHERE id IN (SELECT length(md5(name)) FROM customers)", "md5"),
        ("SELECT public.abs(amount) FROM orders", "public.abs"),
    ],
)
def test_a_function_that_is_not_listed_is_refused_by_name(ask, sql, function):
    answer = ask(sql)
    assert reasons(answer) == ["Rejected"]
    assert f"may not call {function}" in answer["message"]


def test_an_excluded_column_is_unknown(ask):
    sql = "SELECT max(salary) AS most FROM customers"
    assert facts(ask(sql))["most"] == 85678
    assert reasons(ask(sql, "--exclude", "salary")) == ["UnknownColumn"]


@pytest.mark.parametrize("selected", ["*", "customers::text AS whole"])
def test_a_whole_row_leaves_out_an_excluded_column(ask, selected):
    rows = str(ask(f"SELECT {selected} FROM customers", "--exclude", "salary")["table"]["rows"])
    assert "bob" in rows
    assert "85678" not in rows


@pytest.mark.parametrize("table", ["customers", "public.customers"])
def test_a_table_that_was_not_chosen_is_out_of_reach(ask, table):
    assert reasons(ask(f"SELECT name FROM {table}", "--table", "orders")) == ["UnknownTable"]


def test_the_database_ends_a_query_at_the_time_limit(ask):
    vast = "SELECT count(*) FROM " + ", ".join(f"orders AS o{index}" for index in range(20))
    answer = ask(vast, "--timeout", 1)
    assert reasons(answer) == ["Timeout"]
    assert "statement timeout" in answer["message"]
