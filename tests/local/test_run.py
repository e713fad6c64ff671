import json

import pytest
import yaml

from tests import manifests, tables


@pytest.mark.parametrize("make", [tables.orders, tables.weather, tables.plants, tables.machines, tables.trips])
def test_a_report_with_no_model_agrees_with_pandas(sonde, tmp_path, make):
    frame = make()
    frame.to_csv(tmp_path / "table.csv", index=False)
    sonde.run("table.csv").assert_agrees_with(frame)


def test_the_planted_effects_are_the_significant_findings(sonde, orders):
    report = sonde.run("orders.csv")
    significant = {frozenset(finding["columns"]) for finding in report.findings if finding["significant"]}
    assert significant == {frozenset({"region", "amount"}), frozenset({"weight", "shipping"})}
    assert report.findings[0]["significant"] is True


def test_a_report_has_charts_and_loads_nothing_from_elsewhere(sonde, orders):
    elements = sonde.run("orders.csv").page.elements
    assert {"svg", "img"} & {tag for tag, _ in elements}
    sources = [each.get("src") or (each.get("href") if tag == "link" else None) for tag, each in elements]
    assert [source for source in sources if source and not source.startswith("data:")] == []


def test_the_built_in_analyst_needs_no_python(sonde, orders):
    sonde.env["SONDE_PYTHON"] = str(sonde.folder / "absent")
    sonde.run("orders.csv").assert_agrees_with(orders)


@pytest.mark.parametrize("count", [0, 2])
def test_the_number_of_questions_can_be_set(sonde, orders, count):
    report = sonde.run("orders.csv", "--questions", count)
    assert len(report.findings) == count
    assert "shipping" in report.page.text


def test_two_runs_find_the_same(sonde, orders):
    first, second = sonde.run("orders.csv", out="first"), sonde.run("orders.csv", out="second")
    for key in ("question", "summary", "facts"):
        assert [finding[key] for finding in first.findings] == [finding[key] for finding in second.findings]


def test_the_trials_are_one_json_object_a_line(sonde, orders):
    lines = (sonde.run("orders.csv").folder / "trials.jsonl").read_text().splitlines()
    assert {type(json.loads(line)) for line in lines} == {dict}


def test_a_changed_file_is_not_answered_from_the_last_run(sonde, orders, tmp_path):
    sonde.run("orders.csv")
    changed = orders.assign(amount=orders["amount"] * 2)
    changed.to_csv(tmp_path / "orders.csv", index=False)
    sonde.run("orders.csv").assert_agrees_with(changed)


def test_a_manifest_has_its_questions_answered_in_each_language(sonde):
    frame = tables.orders()
    programs = {
        "By SQL?": {"sql": "SELECT avg(amount) AS mean FROM orders"},
        "By Python?": {"python": "result = {'mean': df['amount'].mean()}"},
        "By recipe?": {"recipe": {"describe": {"column": "amount"}}},
    }
    questions = [manifests.question(next(iter(each)), "orders", text, program=each) for text, each in programs.items()]
    report = sonde.run_manifest(*manifests.csv_dataset("orders", frame, description="A shop's orders."), *questions)

    assert len(report.findings) == len(programs)
    for text, program in programs.items():
        assert report.finding(text)["facts"]["mean"] == pytest.approx(frame["amount"].mean())
        assert report.finding(text)["program"] == program
    assert "A shop's orders." in report.page.text


def test_the_summary_gives_a_bare_answer_its_question(sonde):
    question = manifests.question("count", "orders", "How many orders?", program={"sql": "SELECT count(*) n FROM data"})
    report = sonde.run_manifest(*manifests.csv_dataset("orders", tables.orders(), count=4), question)
    summary = " ".join(report.page.text.split()).split("In short")[1].split("Findings")[0]
    assert "How many orders? n is 600." in summary
    assert report.findings[1]["summary"] in summary and report.findings[1]["question"] not in summary


def test_a_volumes_path_is_taken_from_the_manifests_folder(sonde, tmp_path):
    frame = tables.machines()
    (tmp_path / "project/data").mkdir(parents=True)
    frame.to_parquet(tmp_path / "project/data/machines.parquet")
    dataset = manifests.dataset("machines", {"volume": {"claimName": "lake", "path": "data/machines.parquet"}}, count=3)
    sonde.run_manifest(dataset, path="project/manifest.yaml").assert_agrees_with(frame)


def test_a_matplotlib_chart_reaches_the_report_as_a_png(sonde):
    program = {"python": "df['amount'].plot.hist()\nresult = len(df)"}
    question = manifests.question("spread", "orders", "How are amounts spread?", program=program)
    report = sonde.run_manifest(*manifests.csv_dataset("orders", tables.orders()), question)
    assert any(each["src"].startswith("data:image/png;base64,") for tag, each in report.page.elements if tag == "img")


@pytest.mark.parametrize(
    ("objects", "words"),
    [
        ([manifests.dataset("orders", manifests.in_config_map("absent"))], "absent"),
        ([manifests.question("lost", "orders", "Why?")], "Dataset"),
        ([manifests.dataset("orders", {"volume": {"claimName": "lake", "path": "../orders.csv"}})], "../orders.csv"),
    ],
    ids=["missing ConfigMap", "no Dataset", "path out of the folder"],
)
def test_a_manifest_that_cannot_be_run_says_why(sonde, orders, tmp_path, objects, words):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/manifest.yaml").write_text(yaml.safe_dump_all(objects))
    done = sonde("run", "-f", "project/manifest.yaml", "--out", "out", check=False)
    assert done.returncode > 0
    assert words in done.stderr
