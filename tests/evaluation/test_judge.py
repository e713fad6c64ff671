import json

import pytest

from tests.evaluation.bench import QUESTION, call, trial

OF_QUESTION = {"relevance": 5, "specificity": 4, "actionability": 3}
OF_CODE = {"correctness": 5, "idiom": 4, "robustness": 3, "output_clarity": 2, "style": 1}
SCORES = json.dumps(OF_QUESTION | OF_CODE)


def judged(bench, log, *flags):
    return json.loads(bench.sonde("eval", "judge", log, "-o", "json", *flags).stdout)


def test_scores_go_into_a_log_of_their_own_by_the_judges_own_settings(bench, model, judge):
    judge.script("judge", SCORES)
    trials = [trial(), trial("Is it a recipe?", language="recipe")]
    summary = judged(bench, bench.write_log(*trials))

    assert [line["judgement"] for line in bench.lines("trials_judged.jsonl")] == [OF_QUESTION | OF_CODE, OF_QUESTION]
    assert (OF_QUESTION | OF_CODE | {"unscored": 0}).items() <= summary.items()
    assert bench.lines("trials.jsonl") == trials
    assert {(each["model"], each["authorization"]) for each in judge.paid} == {("umpire", "Bearer key-of-the-judge")}
    assert model.requests() == []
    assert summary["judge_tokens"] == judge.tokens() > 0


def test_the_judge_is_asked_the_same_whatever_the_arm(bench, model, judge):
    model.answer_in_sql()
    judge.script("judge", SCORES)
    arms = {"first-arm": {"model": "one-writer"}, "second-arm": {"model": "other-writer"}}
    result = bench.experiment(datasets=bench.shops(2), arms=arms, judge=True)

    prompts = [request["prompt"] for request in judge.paid]
    assert [prompts.count(prompt) for prompt in set(prompts)] == [4, 4]
    assert all(QUESTION in prompt and "-arm" not in prompt and "-writer" not in prompt for prompt in prompts)
    assert [arm["relevance"] for arm in result["arms"].values()] == [5, 5]


@pytest.mark.parametrize("author", ["umpire", "maker/Umpire"])
def test_a_model_judges_its_own_work_only_when_told_to(bench, judge, author):
    judge.script("judge", SCORES)
    log = bench.write_log(trial(overhead=[call("propose", model=author)]))

    assert "--allow-same-model" in bench.error("eval", "judge", log)
    assert judge.requests() == []
    assert judged(bench, log, "--allow-same-model")["relevance"] == 5


def test_an_experiment_refuses_a_judge_that_is_an_arm_before_any_call(bench, model, judge):
    design = bench.design(datasets=bench.shops(2), arms={"a": {}, "b": {"model": "umpire"}}, judge=True)
    assert "would judge its own work" in bench.error(*design)
    assert model.requests() == []


def test_the_analysts_model_is_never_taken_for_a_missing_judge(bench, model):
    assert "SONDE_JUDGE_URL" in bench.error("eval", "judge", bench.write_log(trial()))


def test_judging_goes_on_where_it_stopped(bench, judge):
    questions = ["Which is first?", "Which is second?", "Which is third?"]
    log = bench.write_log(*(trial(question, attempts=[]) for question in questions))
    judge.script("judge", SCORES)
    judge.fails = lambda request: "third" in request["prompt"]
    assert "400" in bench.error("eval", "judge", log)
    with (bench.folder / "trials_judged.jsonl").open("a") as file:
        file.write('{"version": 1, "quest')

    judge.fails = lambda _: False
    assert judged(bench, log) == judged(bench, log)
    assert [line["question"] for line in bench.lines("trials_judged.jsonl")] == questions
    assert len(judge.paid) == 3


def test_another_judge_neither_inherits_nor_overwrites_the_scores(bench, sonde, judge):
    judge.script("judge", SCORES, json.dumps(OF_QUESTION | {"relevance": 1}))
    log = bench.write_log(trial(attempts=[]))
    assert judged(bench, log)["relevance"] == 5
    sonde.env["SONDE_JUDGE_MODEL"] = "referee"
    assert "holds the scores of umpire" in bench.error("eval", "judge", log)
    assert bench.lines("trials_judged.jsonl")[0]["judgement"]["relevance"] == 5
    (bench.folder / "trials_judged.jsonl").unlink()
    assert judged(bench, log)["relevance"] == 1


def test_a_judge_is_sent_no_address_and_cannot_be_schema_only(bench, sonde, judge):
    judge.script("judge", SCORES)
    log = bench.write_log(trial(question="What did ana@example.org buy?"))
    judged(bench, log)
    assert judge.paid and all("What did [hidden] buy?" in request["prompt"] for request in judge.paid)
    sonde.env["SONDE_JUDGE_SCHEMA_ONLY"] = "true"
    assert "cannot be schema-only" in bench.error("eval", "judge", log)


def test_what_cannot_be_scored_is_counted_and_is_no_score(bench, judge):
    odd = {"relevance": 9, "specificity": 2.5, "actionability": 1}
    replies = {"First?": SCORES, "Second?": "A fine question, 4 out of 5.", "Third?": json.dumps(odd), "Long?": 413}
    for question, reply in replies.items():
        judge.script("judge", reply, about=question)
    summary = judged(bench, bench.write_log(*(trial(attempts=[], question=question) for question in replies)))

    assert [summary[name] for name in (*OF_QUESTION, "unscored")] == [5, 4, 2, 8]
    assert bench.lines("trials_judged.jsonl")[1]["judgement"] == dict.fromkeys(OF_QUESTION)
