"""What becomes of a model's faulty program."""

import pytest

from tests.local.command_line import facts, languages, reasons
from tests.scripted_model import program, query

COUNT = query("SELECT count(*) AS n FROM orders")


@pytest.mark.parametrize(
    ("reason", "reply", "hint"),
    [
        ("SyntaxError", program("result = len(df"), "brackets"),
        ("SyntaxError", query("SELEKT 1"), "Use only joins"),
        ("UnknownTable", query("SELECT * FROM ordrs"), 'nearest table names are "orders"'),
        ("UnknownColumn", program("result = df['shiping'].sum()"), 'nearest are "shipping"'),
        ("UnknownColumn", query("SELECT sum(wieght) FROM orders"), 'nearest are "weight"'),
        ("TypeError", program("result = df['region'].astype(float)"), "each column's type"),
        ("EmptyResult", query("SELECT * FROM orders WHERE amount < -1"), "filters match"),
        ("MalformedResult", program("result = df.groupby('region')"), "a dict of values or a small DataFrame."),
        ("Timeout", program("while len(df):\n    pass\nresult = len(df)"), "vectorised"),
        ("OutOfMemory", program("import time\nresult = b'x' * (1 << 30), df\ntime.sleep(60)"), "vectorised"),
        ("NetworkDenied", program("import socket\nresult = len(df)"), "already loaded."),
        ("Rejected", query("DROP TABLE orders"), "short, plain program"),
        ("Rejected", program("result = 1 / 0"), "does not use the given data"),
    ],
    ids=lambda value: value if value.isalpha() else "sql" if "```sql" in value else "python" if "```" in value else "",
)
def test_each_class_of_failure_gets_its_hint(sonde, orders, model, reason, reply, hint):
    model.script("write", reply)
    model.script("correct", COUNT)
    way = "sql" if reply.startswith("```sql") else "python"
    limits = {"Timeout": ["--timeout", 2], "OutOfMemory": ["--memory", "512Mi"]}.get(reason, [])
    assert reasons(sonde.ask("--route", way, *limits))[0] == reason
    assert hint in model.requests("correct")[0]["prompt"].split(f"That failed ({reason})")[1]


def test_sql_that_fails_twice_gives_way_to_python(sonde, orders, model):
    model.script("write", query("SELECT price FROM orders"))
    model.script("correct", query("SELECT cost FROM orders"), program("result = len(df)"))
    answer = sonde.ask("--route", "sql")
    assert (languages(answer), facts(answer)) == (["sql", "sql", "python"], {"result": 600})
    assert ["```python" in request["prompt"] for request in model.requests("correct")] == [False, True]


@pytest.mark.parametrize(
    "reply",
    [
        program("import pandas as pd\ndata = pd.read_csv('orders.csv')\nresult = {'mean': data['amount'].mean()}"),
        program("mean = df['amount'].mean()\nprint(f'The mean is {mean:.2f}')"),
        query('SELECT avg("AMOUNT") AS mean FROM Orders'),
    ],
    ids=["reads a file", "only prints", "wrong case"],
)
def test_a_slip_with_one_meaning_is_mended_and_costs_no_attempt(sonde, orders, model, reply):
    model.script("write", reply)
    answer = sonde.ask()
    assert (reasons(answer), facts(answer)) == (["Succeeded"], {"mean": pytest.approx(orders["amount"].mean())})
