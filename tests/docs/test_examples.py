"""The examples that need no cluster."""

import json
import re
import shutil
from urllib.parse import quote

import pandas as pd
import pytest
import yaml

from tests import manifests
from tests.cluster.test_chart import render
from tests.docs.manual import APPLIED, MARKS, NOT_RUN, Shell, as_dataset, blocks, pages_with
from tests.evaluation.conftest import served
from tests.evaluation.test_judge import SCORES
from tests.local.command_line import CommandLine, facts
from tests.processes import ROOT, run
from tests.scripted_model import conclusion, program, proposal, query, route

ORDERS = ROOT / "examples/orders.csv"
SHOP = """
CREATE SCHEMA crm;
CREATE TABLE orders AS SELECT id, id * 10 AS amount FROM generate_series(1, 3) AS id;
CREATE TABLE crm.customers AS SELECT 1 AS id, 'NZ' AS country, 'Ana' AS name;
"""
# The files that are run, but not from APPLIED, and what runs them.
RUN_BY = {
    "examples/kustomization.yaml": "the commands of commands.md",
    "examples/orders.": "the commands of commands.md",
    "examples/bucket/datasets.py": "the commands of batch.md",
    "examples/evaluation/": "the commands of evaluation.md",
    "examples/kustomize/": "tests/release/test_manifests.py",
}


@pytest.fixture(scope="module")
def shop(postgres):
    """The URL of the role that the manual makes."""
    (grants,) = blocks("grants")
    address = postgres.split("@")[1].removesuffix("/postgres")
    run("psql", postgres, "--command", "CREATE DATABASE shop")
    run("psql", postgres.removesuffix("postgres") + "shop", "--set", "ON_ERROR_STOP=1", stdin=SHOP + grants.text)
    return f"postgres://sonde:{quote('…')}@{address}/shop"


@pytest.fixture(scope="module")
def model_url(tmp_path_factory):
    with served(tmp_path_factory.mktemp("model")) as (model, url):
        model.script("propose", proposal({"What is the mean order value?": ["order_value"]}))
        model.script("route", route("sql"))  # It starts sooner than Python.
        model.script("write", query("SELECT avg(order_value) AS mean FROM data"), about="```sql")
        model.script("plan", "Take the mean.")
        model.script("write", program("result = {'mean': df['order_value'].mean()}"))
        model.script("conclude", conclusion("The mean is {mean}."))
        model.script("judge", SCORES)
        yield url


@pytest.fixture
def shell(binary, tmp_path, shop, model_url):
    shell = Shell(binary, tmp_path)
    shell.env = CommandLine(binary, tmp_path).env | shell.env
    shell.stand_ins = {
        "postgres://sonde@db.example.com/shop": shop,
        "http://127.0.0.1:8089/v1": model_url,
        "http://127.0.0.1:11434/v1": model_url,
    }
    return shell


def prepare_evaluation(shell, model_url, database):
    """What that page tells its reader to bring: models, a database, tables and a question set."""
    shell.env |= {"DATABASE_URL": database}
    for role in ("LLM", "JUDGE"):
        shell.env |= {f"SONDE_{role}_URL": model_url, f"SONDE_{role}_MODEL": role.lower()}
    own, orders = shell.folder / "examples/evaluation", pd.read_csv(ORDERS)
    (own / "tables").mkdir(exist_ok=True)
    orders[:40].to_csv(own / "tables/sales.csv", index=False)
    orders[40:80].to_excel(own / "tables/returns.xlsx", index=False)
    orders[80:120].to_parquet(own / "tables/stock.parquet")
    shutil.copytree(own / "tables", shell.folder / "tables")
    questions = {"question": "What is the mean order value?", "data": ["tables/sales.csv", "tables/returns.xlsx"]}
    pd.DataFrame(questions).to_csv(own / "my-questions.csv", index=False)
    (design,) = blocks("experiment")
    (shell.folder / "models.yaml").write_text(design.text)


def test_every_example_is_run_or_listed_with_the_reason_why_not():
    assert [str(block) for block in blocks() if block.mark not in MARKS and block.runnable()] == []
    files = run("git", "ls-files", "--cached", "--others", "--exclude-standard", "examples", cwd=ROOT).stdout.split()
    assert [file for file in files if not file.startswith((*APPLIED, *RUN_BY, *NOT_RUN))] == []
    examples = [*files, *(part for block in blocks() for part in block.parts())]
    assert [start for start in NOT_RUN if not any(example.startswith(start) for example in examples)] == []


@pytest.mark.parametrize("page", pages_with("local"))
def test_a_pages_commands_succeed_in_order(page, shell, model_url, postgres):
    if page == "evaluation.md":
        prepare_evaluation(shell, model_url, postgres)
    for block in blocks("local", page=page):
        assert set(re.findall(r"\w+://\S+", block.runnable())) <= set(shell.stand_ins), "an address needs a stand-in"
        shell.run(block.runnable())
    # These commands succeed even if a question fails.
    logs = [path.read_text().splitlines() for path in shell.folder.rglob("trials.jsonl")]
    assert [line for log in logs for line in log if json.loads(line)["status"] == "failed"] == []


@pytest.mark.parametrize("block", blocks("program"), ids=str)
def test_a_program_gives_a_result(block, sonde):
    source = {"recipe": json.loads(block.text)} if block.language == "json" else {block.language: block.text}
    answer = sonde.ask(file=ORDERS, **source)
    assert facts(answer) or answer["table"]["rows"]


@pytest.mark.parametrize("block", blocks("spec"), ids=str)
def test_a_part_of_a_spec_gives_a_report(block, sonde, shop):
    sources = manifests.config_map("orders", "orders.csv", ORDERS.read_text()), manifests.secret("shop", {"url": shop})
    tables = sonde.run_manifest(as_dataset(block), *sources).document["profile"]["tables"]
    assert "orders" in [table["name"] for table in tables]


@pytest.mark.parametrize("block", blocks("values"), ids=str)
def test_values_are_accepted_and_change_the_chart(block):
    values = yaml.safe_load(block.text)
    assert [key for key in values if render({key: values[key]}) == render({})] == []


def test_the_plain_questions_need_no_model(sonde):
    section = (ROOT / "docs/researchquestion.md").read_text().split("### Plain questions")[1].split("\n#")[0]
    questions = re.findall(r"^- (.*)", section, re.MULTILINE)
    assert {sonde.ask(file=ORDERS, question=question)["status"] for question in questions} == {"succeeded"}
