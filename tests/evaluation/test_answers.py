import csv
import datetime
import json
import sys

import openpyxl
import pandas as pd
import pytest

from tests.evaluation.bench import QUESTION
from tests.processes import ROOT, run
from tests.scripted_model import conclusion, query, route

ANSWER = ("eval", "answers", "--out", "out", "--route", "sql")


@pytest.fixture(autouse=True)
def shop(bench):
    bench.shops(1)


def save(path, rows):
    frame = pd.DataFrame(rows)
    if path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    else:
        path.write_text(json.dumps(rows) if path.suffix == ".json" else frame.to_csv(index=False))


def answer(bench, rows, name="set.csv"):
    """Gives the workbook's rows."""
    save(bench.folder / name, rows)
    bench.sonde(*ANSWER, name, "--data", "shop0.csv")
    return pd.read_excel(bench.folder / "out/answers.xlsx", dtype=str, keep_default_na=False).to_dict("records")


def verdicts(rows):
    return [row["verdict"] for row in rows]


@pytest.mark.parametrize("name", ["set.xlsx", "set.csv", "set.json"])
def test_a_question_set_is_answered_and_scored_in_any_format(bench, model, name):
    model.script("write", query("SELECT price FROM data"), about="price")
    model.script("correct", "I cannot.")
    model.answer_in_sql("SELECT avg(amount) AS mean, max(sold) AS last FROM data", "{mean}, up to {last}.")
    (bench.folder / "shop0.csv").write_text("sold,amount\n2024-01-30,10\n2024-01-31,15\n")
    day = datetime.date(2024, 1, 31)
    cases = [
        (QUESTION, 12.5, "right"),
        ("How much, in Malmö?", 12.7, "wrong"),
        ("When?", day if name == "set.xlsx" else str(day), "right"),
        ("What is the price?", "None", "no_answer"),
        ("Total", None, ""),
    ]
    rows = answer(bench, [{"Question": question, "Reference": reference} for question, reference, _ in cases], name)

    assert [(row["question"], row["verdict"]) for row in rows] == [(case[0], case[2]) for case in cases]
    assert rows[0]["answer"].startswith("12.5")
    assert [bool(row["failure"]) for row in rows] == [False, False, False, True, False]
    summary = bench.summary()
    assert (summary["right_rate"], summary["wrong_rate"], summary["tokens"]) == (0.5, 0.25, model.tokens())


def test_an_answer_is_scored_by_equality_rounding_or_tolerance_on_what_it_states(bench, model):
    sql = "SELECT sum(amount) / 3.0 AS third, max(region) AS top, min(amount) AS least FROM data"
    model.answer_in_sql(sql, "It is {third}, in the {top}.")
    cases = [
        ({"reference": "16.67"}, "right"),
        ({"reference": "16.60"}, "wrong"),
        ({"reference": "16.67", "scoring": "exact"}, "wrong"),
        ({"reference": "West", "scoring": "Exact"}, "right"),
        ({"reference": "16", "tolerance": 0.05}, "right"),
        ({"reference": "16", "tolerance": 0.01}, "wrong"),
        ({"reference": "west; 16.7"}, "right"),
        ({"reference": "east; 16.7"}, "wrong"),
        ({"reference": ["west", 16.7]}, "right"),
        ({"reference": "5"}, "wrong"),
    ]
    rows = answer(bench, [{"question": QUESTION} | case for case, _ in cases], "set.json")
    assert verdicts(rows) == [verdict for _, verdict in cases]


def test_a_judge_scores_prose_and_a_second_run_calls_no_model(bench, model, judge):
    model.answer_in_sql()
    judge.script("judge", '{"agrees": true}', '{"agrees": false}', "Perhaps.")
    rows = [{"question": QUESTION, "reference": text, "scoring": "judge"} for text in ("A dozen", "Lots", "Some")]
    assert verdicts(answer(bench, rows)) == ["right", "wrong", "unscored"]
    assert (bench.summary()["right_rate"], bench.summary()["unscored"]) == (0.5, 1)

    paid = len(model.paid), len(judge.paid)
    assert verdicts(answer(bench, rows)) == ["right", "wrong", "unscored"]
    assert (len(model.paid), len(judge.paid)) == paid
    assert (bench.summary()["tokens"], bench.summary()["judge_tokens"]) == (model.tokens(), judge.tokens())


def test_a_personal_reference_is_not_sent_to_the_judge(bench, model, judge):
    model.answer_in_sql()
    rows = [{"question": QUESTION, "reference": "ana@example.org", "scoring": "judge"}]
    assert verdicts(answer(bench, rows)) == ["unscored"]
    assert judge.requests() == []


def test_a_question_that_is_there_twice_has_its_tokens_counted_as_they_were_paid(bench, model):
    model.answer_in_sql()
    answer(bench, [{"question": QUESTION, "reference": reference} for reference in (12.5, 13.5)])
    assert bench.summary()["tokens"] == model.tokens()


def test_the_workbook_holds_formulas_as_text(bench, model):
    model.answer_in_sql(words="=SUM(A:A) is {mean}")
    answer(bench, [{"question": "=A1+B1", "reference": "=NOW()"}])
    question, _, said, reference, *_ = openpyxl.load_workbook(bench.folder / "out/answers.xlsx").active[2]
    assert [(cell.data_type, cell.value[:4]) for cell in (question, said, reference)] == [
        ("s", "=A1+"),
        ("s", "=SUM"),
        ("s", "=NOW"),
    ]


def test_a_misspelt_reference_column_is_remarked_on(bench, sonde, model):
    model.answer_in_sql()
    save(bench.folder / "set.csv", [{"question": QUESTION, "refrence": 12.5}])
    assert "no question has a reference" in sonde(*ANSWER, "set.csv", "--data", "shop0.csv").stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"question": None}, "question 2: it has no text"),
        ({"question": "Why so? " * 600}, "question 2: a question or a reference is at most"),
        ({"data": None}, "question 2: it names no data"),
        ({"data": "shoop.csv"}, "shoop.csv does not exist"),
        ({"scoring": "fuzzy"}, "not exact, numeric or judge"),
        ({"scoring": "judge"}, "SONDE_JUDGE_URL"),
        ({"tolerance": "1%"}, "such as 0.01"),
        ({"tolerance": 5}, "such as 0.01"),
        ({"reference": ";"}, "the reference has no value"),
        ({"reference": "12,5"}, '"12,5" is ambiguous'),
        ({"reference": "01/02/2024"}, '"01/02/2024" is ambiguous'),
    ],
)
def test_a_faulty_question_is_refused_before_any_call(bench, model, change, cause):
    sound = {"question": QUESTION, "reference": "12.5", "data": "shop0.csv"}
    save(bench.folder / "set.csv", [sound, sound | change])
    assert cause in bench.error(*ANSWER, "set.csv")
    assert model.requests() == []


@pytest.mark.parametrize(
    ("text", "cause"), [("question,reference\n", "it has no questions"), ("a,b\n1,2\n", "no column called question")]
)
def test_a_table_with_no_questions_is_refused(bench, text, cause):
    (bench.folder / "set.csv").write_text(text)
    assert cause in bench.error(*ANSWER, "set.csv", "--data", "shop0.csv")


def test_the_example_questions_have_the_right_references(bench, sonde, model):
    path = ROOT / "examples/evaluation/questions.csv"
    programs = [
        "SELECT count(*) AS a FROM data",
        "SELECT avg(order_value) AS a FROM data",
        "SELECT region AS a, avg(order_value) AS b FROM data GROUP BY region ORDER BY b DESC LIMIT 1",
        "SELECT avg(CAST(returned AS INTEGER)) AS a FROM data",
        "SELECT channel AS a, count(*) AS b FROM data GROUP BY channel ORDER BY b LIMIT 1",
        "SELECT sum(order_value) AS a FROM data WHERE category = 'Electronics'",
        "SELECT count(*) AS a FROM data WHERE rating IS NULL",
        "SELECT corr(delivery_days, rating) AS a FROM data",
    ]
    for row, sql in zip(csv.DictReader(path.read_text().splitlines()), programs, strict=True):
        model.script("write", query(sql), about=row["question"])
        model.script("conclude", conclusion("{a}, at {b}." if " b " in sql else "It is {a}."), about=row["question"])
    model.script("route", route("sql"))
    sonde("eval", "answers", path, "--out", "out")
    assert [line["verdict"] for line in bench.lines()] == ["right"] * len(programs)


def test_a_benchmark_becomes_a_seeded_question_set_with_one_question_for_each_table(bench, sonde, model):
    def entry(table, number, expected):
        notes = {"original_id": number, "constraints": 'Round it, "roughly".', "format": "@mean[value]"}
        return {"question": f"Mean {number}?", "answer": expected, "data": [f"/data/{table}"], "metadata": notes}

    (bench.folder / "tables").mkdir()
    names = [(bench.folder / name).rename(bench.folder / "tables" / name).name for name in bench.shops(3)]
    expected = "[['mean', '12.50'], ['ends', '[5, 20]']]"
    entries = [entry(name, number, expected if number else "[['ids', '[]']]") for name in names for number in range(4)]
    (bench.folder / "questions.json").write_text(json.dumps(entries))
    script = (sys.executable, ROOT / "hack/accuracy/question_set.py", bench.folder, "--sample", 2, "--seed")
    sample = run(*script, 1).stdout
    assert run(*script, 1).stdout == sample != run(*script, 2).stdout

    (bench.folder / "set.csv").write_text(sample)
    model.answer_in_sql("SELECT avg(amount) AS a, min(amount) AS b, max(amount) AS c FROM data", "{a}: {b} to {c}.")
    sonde(*ANSWER, "set.csv")
    assert [(line["reference"]["text"], line["verdict"]) for line in bench.lines()] == [("12.50; 5; 20", "right")] * 2
    assert len({line["setting"]["dataset"] for line in bench.lines()}) == 2
