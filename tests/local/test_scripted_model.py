import pytest

from tests.local.command_line import API_KEY, facts, reasons
from tests.scripted_model import conclusion, narrative, program, proposal

QUESTION = "What does a typical order come to?"
RIGHT = program("result = {'mean': df['amount'].mean()}")
WRONG = program("result = {'mean': df['price'].mean()}")


def test_the_model_writes_a_program_and_words_the_answer(sonde, orders, model):
    model.script("write", program("result = {'top': df.groupby('region')['amount'].mean().idxmax(), 'rows': len(df)}"))
    model.script("conclude", conclusion("Of {rows} orders, those from {top} are the dearest."))
    answer = sonde.ask(question=QUESTION)

    assert facts(answer) == {"top": "west", "rows": 600}
    assert "Of 600 orders, those from west are the dearest." in answer["answer"]
    assert model.steps() == ["route", "write", "conclude"]
    (write,) = model.requests("write")
    assert (write["model"], write["authorization"]) == ("scripted", f"Bearer {API_KEY}")
    assert [words for words in (QUESTION, *orders.columns) if words not in write["prompt"]] == []


def test_a_failed_program_is_corrected_from_its_traceback(sonde, orders, model):
    model.script("write", WRONG)
    model.script("correct", RIGHT)
    answer = sonde.ask(question=QUESTION)

    assert reasons(answer) == ["UnknownColumn", "Succeeded"]
    assert facts(answer) == {"mean": pytest.approx(orders["amount"].mean())}
    (correct,) = model.requests("correct")
    assert "df['price'].mean()" in correct["prompt"]
    assert "KeyError: 'price'" in correct["prompt"]


@pytest.mark.parametrize(("flags", "attempts"), [([], 3), (["--max-attempts", 1], 1), (["--max-attempts", 4], 4)])
def test_correction_stops_at_the_most_attempts_allowed(sonde, orders, model, flags, attempts):
    model.script("write", WRONG)
    model.script("correct", *(program(f"result = (len(df) + {number}) / 0") for number in range(5)))
    answer = sonde.ask(*flags)

    assert answer["status"] == "failed"
    assert [attempt["number"] for attempt in answer["attempts"]] == list(range(1, attempts + 1))
    assert "Traceback" in answer["attempts"][-1]["traceback"]
    assert model.steps() == ["route", "write", *["correct"] * (attempts - 1)]


def test_a_reply_with_no_program_is_not_the_end(sonde, orders, model):
    model.script("write", "I would rather not.", RIGHT)
    model.script("correct", RIGHT)
    assert facts(sonde.ask()) == {"mean": pytest.approx(orders["amount"].mean())}


def test_a_persons_program_is_never_rewritten(sonde, orders, model):
    model.script("correct", RIGHT)
    assert reasons(sonde.ask(python="result = df['price'].mean()")) == ["UnknownColumn"]
    assert model.requests() == []


def test_a_busy_model_is_asked_again_without_costing_an_attempt(sonde, orders, model):
    model.script("write", 503, RIGHT)
    assert reasons(sonde.ask()) == ["Succeeded"]


def test_a_result_whose_prompt_is_too_long_to_word_is_listed_and_awaits_nothing(sonde, orders, model):
    model.script("write", RIGHT)
    model.script("conclude", 413)
    done = sonde("ask", "orders.csv", QUESTION)
    assert "mean" in done.stdout and "warning" not in done.stderr
    assert model.steps() == ["route", "write", "conclude"]


def test_a_refused_key_is_reported_and_not_shown(sonde, orders, model):
    model.script("write", 401)
    done = sonde("ask", "orders.csv", QUESTION, check=False)
    assert done.returncode > 0
    assert "401" in done.stderr
    assert API_KEY not in done.stdout + done.stderr


def test_the_model_asks_half_of_the_questions_and_the_built_in_analyst_the_rest(sonde, orders, model):
    asked = [QUESTION, "What does the heaviest parcel weigh?", "Is one question too many?"]
    model.script("propose", proposal(dict(zip(asked, [["amount"], ["weight"], ["gift"]], strict=True))))
    model.script("write", program("result = {'heaviest': df['weight'].max()}"), about=asked[1])
    model.script("write", RIGHT)
    report = sonde.run("orders.csv", "--questions", 3)

    assert sorted(next(iter(finding["program"])) for finding in report.findings) == ["python", "python", "recipe"]
    assert report.finding(asked[0])["facts"] == {"mean": pytest.approx(orders["amount"].mean())}
    assert report.finding(asked[1])["facts"] == {"heaviest": orders["weight"].max()}
    report.assert_agrees_with(orders)


def test_a_useless_proposal_leaves_the_questions_to_the_built_in_analyst(sonde, orders, model):
    model.script("propose", "Questions? What questions?")
    report = sonde.run("orders.csv", "--questions", 2)
    assert len(report.findings) == 2
    report.assert_agrees_with(orders)


def test_a_question_that_fails_is_shown_and_does_not_fail_the_run(sonde, orders, model):
    model.script("propose", proposal({QUESTION: ["amount"]}))
    model.script("write", WRONG)
    model.script("correct", WRONG)
    report = sonde.run("orders.csv", "--questions", 2)
    assert QUESTION in report.page.text
    assert QUESTION not in [finding["question"] for finding in report.findings]


def test_a_second_run_into_the_same_folder_calls_no_model_and_no_file_holds_the_key(sonde, orders, model):
    model.script("summarise", narrative("Regions differ."))
    model.script("propose", proposal({QUESTION: ["amount"]}))
    model.script("write", RIGHT)
    first = sonde.run("orders.csv", "--questions", 2)
    calls = model.requests()

    assert sonde.run("orders.csv", "--questions", 2).findings == first.findings
    assert model.requests() == calls
    assert [path for path in first.folder.rglob("*") if path.is_file() and API_KEY.encode() in path.read_bytes()] == []
