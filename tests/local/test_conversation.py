"""Questions that follow on from earlier ones."""

import contextlib
import sqlite3

import pytest

from tests import manifests, tables
from tests.local.command_line import facts, languages
from tests.processes import run
from tests.scripted_model import conclusion, query, route

SHOP = """
CREATE TABLE customers (id int PRIMARY KEY, country text);
CREATE TABLE invoices (id int PRIMARY KEY, customer int REFERENCES customers, total int);
INSERT INTO customers VALUES (1, 'Chile'), (2, 'Norway');
INSERT INTO invoices VALUES (1, 1, 300), (2, 1, 21), (3, 2, 456);
"""
FIRST, NEXT = "What is the revenue?", "Only Chile"
ALL = "SELECT sum(total) AS revenue FROM invoices"
CHILE = f"{ALL} JOIN customers ON customers.id = invoices.customer WHERE country = 'Chile'"


def change(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.fixture
def ask(sonde, model):
    change(sonde.folder / "shop.sqlite", SHOP)
    # A model that is too ready to answer from what it has seen.
    model.script("route", route("sql"), route("known"))
    model.script("write", query(CHILE), about=f"Question: {NEXT}")
    model.script("write", query(ALL))
    model.script("conclude", conclusion("It is {revenue}."))

    def ask(question, *flags, file="shop.sqlite"):
        return sonde.ask("--conversation", "talk.json", *flags, question=question, file=file)

    return ask


def test_a_follow_up_sees_the_earlier_question_program_and_result(ask, model):
    assert facts(ask(FIRST)) == {"revenue": 777}
    assert facts(ask(NEXT)) == {"revenue": 321}
    assert [
        words for words in (FIRST, ALL, "revenue = 777", "```sql block") if words not in model.prompt("write")
    ] == []


def test_an_earlier_result_answers_with_no_program(ask, model):
    ask(FIRST)
    answer = ask("What was that again?")
    assert (answer["route"]["way"], answer["attempts"], answer["answer"]) == ("known", [], "It is 777.")
    assert len(model.requests("write")) == 1


def test_a_result_about_data_that_has_changed_is_not_used(sonde, ask, model):
    ask(FIRST)
    change(sonde.folder / "shop.sqlite", "INSERT INTO invoices VALUES (4, 2, 100)")
    assert facts(ask("What was that again?")) == {"revenue": 877}
    assert "777" not in model.prompt("write")


def test_a_follow_up_on_live_postgres_sees_the_database_as_it_is_now(ask, model, postgres):
    reader = "CREATE ROLE reader LOGIN PASSWORD 'sesame'; GRANT SELECT ON customers, invoices TO reader;"
    run("psql", postgres, "--set", "ON_ERROR_STOP=1", stdin=SHOP + reader)
    url = "postgres://reader:sesame@" + postgres.split("@")[1]
    assert facts(ask(FIRST, "--live", file=url)) == {"revenue": 777}
    run("psql", postgres, "--command", "INSERT INTO invoices VALUES (4, 1, 100)")
    answer = ask(NEXT, "--live", file=url)

    assert (languages(answer), facts(answer)) == (["sql"], {"revenue": 421})
    assert [words for words in (FIRST, ALL, "PostgreSQL") if words not in model.prompt("write")] == []
    assert "sesame" not in str(model.requests())


def test_a_file_that_is_no_conversation_is_left_as_it_is(sonde, orders):
    before = (sonde.folder / "orders.csv").read_text()
    done = sonde("ask", "orders.csv", "How many rows are there?", "--conversation", "orders.csv", check=False)
    assert done.returncode > 0
    assert "not a conversation" in done.stderr
    assert (sonde.folder / "orders.csv").read_text() == before


def test_a_question_in_a_manifest_sees_only_the_one_that_it_follows(sonde, model):
    model.script("write", query("SELECT count(*) AS n FROM orders"))
    sonde.run_manifest(
        *manifests.csv_dataset("orders", tables.orders()),
        manifests.question("first", "orders", "How many orders?"),
        manifests.question("apart", "orders", "How many parcels?"),
        manifests.question("next", "orders", "Only gifts", followUp={"name": "first"}),
    )
    prompt = model.prompt("write", "Only gifts")
    assert "How many orders?" in prompt and "n = 600" in prompt and "parcels" not in prompt
    assert "How many orders?" not in model.prompt("write", "parcels")


def test_a_manifest_whose_follow_up_names_no_question_is_refused(sonde):
    question = manifests.question("next", "orders", "Only gifts", followUp={"name": "absent"})
    with pytest.raises(AssertionError, match='"absent" must come before'):
        sonde.run_manifest(*manifests.csv_dataset("orders", tables.orders()), question)
