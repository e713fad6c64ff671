import shutil
from urllib.parse import urlsplit

import pytest

from tests import tables
from tests.evaluation.bench import MODELS, QUESTION, differences, shop_of, table_of
from tests.processes import ROOT, run
from tests.scripted_model import query

RETRIEVAL = {"without": {}, "with": {"memory": True}}


def test_each_arms_tokens_are_what_the_provider_counted(bench, model):
    model.script("propose", "Nothing comes to mind.", about="shop2")
    model.script("write", query("SELECT price FROM data"), about="shop1")
    model.script("correct", query("SELECT avg(amount) AS mean FROM data"))
    model.answer_in_sql()
    result = bench.experiment(datasets=bench.shops(3))

    for arm, settings in MODELS.items():
        assert (result["arms"][arm]["runs"], result["arms"][arm]["tokens"]) == (2, model.tokens(**settings))
    summary = bench.summary()
    assert (summary["calls"], summary["tokens"]) == (len(model.paid), model.tokens())


def test_the_arms_share_one_budget(bench, sonde, model):
    model.answer_in_sql()
    sonde.env["SONDE_LLM_BUDGET"] = "1"
    assert "budget" in bench.error(*bench.design(datasets=bench.shops(2), until="propose"))
    assert len(model.paid) == 1


def test_a_model_for_one_step_may_not_override_the_arms_models(bench, sonde, model):
    sonde.env["SONDE_LLM_STEPS"] = "write=large"
    assert "SONDE_LLM_STEPS" in bench.error(*bench.design(datasets=bench.shops(2)))
    assert model.requests() == []


def test_arms_take_turns_and_each_repetition_calls_the_model_itself(bench, model):
    model.answer_in_sql()
    bench.experiment(datasets=bench.shops(2), repetitions=2, until="run")

    order = [(0, "old"), (0, "new"), (1, "new"), (1, "old"), (0, "new"), (0, "old"), (1, "old"), (1, "new")]
    assert [(shop_of(request), request["model"], request["step"]) for request in model.paid] == [
        (*turn, step) for turn in order for step in ("propose", "route", "write")
    ]
    assert [line["setting"]["repetition"] for line in bench.lines()] == [1] * 4 + [2] * 4


def test_repetitions_are_averaged_and_add_no_pairs(bench, model):
    model.answer_in_sql()
    model.price = lambda _: 80 if len(model.paid) < 4 else 280
    result = bench.experiment(datasets=bench.shops(2), repetitions=2, until="propose")
    assert differences(result, "tokens")["treated"]["values"] == [["shop0.csv", 200, 200], ["shop1.csv", 200, 200]]


@pytest.mark.parametrize("step", ["propose", "write", "conclude"])
def test_an_outage_is_no_result_and_going_on_repeats_no_call(bench, model, step):
    model.answer_in_sql()
    model.fails = lambda request: (request["step"], request["model"]) == (step, "old") and shop_of(request) == 1
    datasets = bench.shops(3)
    assert "run this again to go on" in bench.error(*bench.design(datasets=datasets))

    model.fails = lambda _: False
    result = bench.experiment(datasets=datasets)
    assert bench.experiment(datasets=datasets) == result
    assert len(model.paid) == 3 * 2 * len(["propose", "route", "write", "conclude"])
    assert [arm["eventual_rate"] for arm in result["arms"].values()] == [1, 1]
    assert bench.summary()["tokens"] == model.tokens()


@pytest.mark.parametrize("step", ["route", "write"])
def test_a_refused_prompt_is_a_failed_run_and_the_rest_go_on(bench, model, step):
    model.script(step, 413, about="shop1")
    model.answer_in_sql()
    result = bench.experiment(datasets=bench.shops(4), until="run")
    assert [arm["eventual_rate"] for arm in result["arms"].values()] == [0.75, 0.75]
    assert [line["reason"] for line in bench.lines() if line["status"] == "failed"] == ["PromptRefused"] * 2


def test_a_run_that_is_out_of_time_reports_what_is_done_and_the_next_adds_to_it(bench, sonde, model):
    model.answer_in_sql()
    design = bench.design(datasets=bench.shops(3), until="propose")
    assert "1 of 3: shop0.csv" in sonde(*design, "--minutes", 0).stderr
    assert "too few to compare" in (bench.folder / "out/experiment.html").read_text()

    assert "The time is up after 2 of 3" in sonde(*design, "--minutes", 0).stderr
    assert len(bench.lines()) == len(model.paid) == 4


def test_a_question_set_finds_the_arm_that_answers_wrongly(bench, model):
    rows = [f"{QUESTION},12.5,{name}" for name in bench.shops(6)]
    (bench.folder / "set.csv").write_text("\n".join(["question,reference,data", *rows]))
    model.script("write", query("SELECT max(amount) AS mean FROM data"), about='"east", 10')
    model.answer_in_sql()
    arms = {"blind": {"route": "sql"}, "shown": {"route": "sql", "sampleRows": 2}}
    right = differences(bench.experiment(questionSet="set.csv", arms=arms, until="run"), "right_rate")["shown"]
    assert (right["control_mean"], right["arm_mean"], right["significant"]) == (1, 0, True)


def test_the_frozen_memory_has_other_datasets_findings_and_never_its_own(bench, sonde, model, postgres, embeddings):
    def bed(name, feed, rows):
        """The beds have the same columns, and each has a word of its own for what is fed."""
        tables.plants(rows).replace("compost", feed).to_csv(bench.folder / f"{name}.csv", index=False)

    bed("north", "bonemeal", 300)
    bed("south", "seaweed", 200)
    bed("earlier", "manure", 250)
    shutil.copy(bench.folder / "north.csv", bench.folder / "copy.csv")
    model.script("propose", "Nothing comes to mind.")
    sonde.env["DATABASE_URL"] = postgres
    sonde.run("earlier.csv", "--questions", 1, out="earlier")
    before = run("psql", postgres, "--command", "SELECT summary FROM insights").stdout
    assert "manure" in before
    model.paid.clear()
    design = {"datasets": ["north.csv", "south.csv"], "memory": ["copy.csv"], "arms": RETRIEVAL, "until": "propose"}
    bench.experiment(**design)
    assert run("psql", postgres, "--command", "SELECT summary FROM insights").stdout == before
    del sonde.env["DATABASE_URL"]
    bench.experiment(**design, repetitions=2)

    for name, own, other in [("north", "bonemeal", "seaweed"), ("south", "seaweed", "bonemeal")]:
        prompts = [request["prompt"] for request in model.paid if table_of(request) == name]
        plain, recalling = sorted(set(prompts), key=len)
        assert prompts.count(plain) == prompts.count(recalling) == 2
        added = [line for line in recalling.splitlines() if line not in plain.splitlines()]
        assert [line for line in recalling.splitlines() if line not in added] == plain.splitlines()
        assert [word for word in (own, other, "manure") if word in " ".join(added)] == [other]


def test_a_password_in_a_source_is_in_no_output(bench, sonde, model, postgres):
    run("psql", postgres, "--command", "CREATE DATABASE shop")
    url = urlsplit(postgres)._replace(path="/shop").geturl()
    run("psql", url, "--command", "CREATE TABLE sales AS SELECT generate_series(1, 9) AS amount")
    model.answer_in_sql()
    done = sonde(*bench.design(datasets=[*bench.shops(1), url], until="propose"))

    files = [path.read_text() for path in (bench.folder / "out").rglob("*") if path.is_file()]
    assert bench.lines()[-1]["known_columns"] == ["amount"]
    assert urlsplit(url).password not in "".join([done.stdout, done.stderr, *files])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"arms": {"a": {}}}, "two arms or more"),
        ({"arms": {"a": {}, "b": {"model": "new", "route": "sql"}}}, "differ in model and route"),
        ({"arms": {"a": {}, "b": {"strategy": "clever"}}}, "plannedFunction"),
        ({"arms": RETRIEVAL}, "needs DATABASE_URL"),
        ({"repeats": 2}, "repeats"),
        ({"repetitions": 0}, "repetitions is 1 or more"),
        ({"datasets": ["shop0.csv"]}, "needs two or more"),
        ({"datasets": ["shop0.csv", "shop0.csv"]}, "named twice"),
        ({"datasets": ["shop0.csv", "shoop1.csv"]}, "shoop1.csv does not exist"),
        ({"questionSet": "set.csv"}, "either datasets or questionSet"),
        ({"judge": True}, "SONDE_JUDGE_URL"),
    ],
)
def test_a_faulty_design_is_refused_before_any_call(bench, model, change, cause):
    assert cause in bench.error(*bench.design(**{"datasets": bench.shops(2)} | change))
    assert model.requests() == []


@pytest.mark.parametrize(("name", "lacking"), [("retrieval", "tables/sales.csv"), ("strategies", "my-questions.csv")])
def test_an_example_experiment_lacks_only_the_users_own_files(bench, model, name, lacking):
    assert lacking in bench.error("experiment", ROOT / f"examples/evaluation/{name}.yaml")
