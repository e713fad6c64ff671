"""What `sonde` fetches by itself, and what `sonde doctor` says of a machine."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.local.command_line import CommandLine, facts
from tests.processes import free_port

GIVEN = ("SONDE_PYTHON", "SONDE_EMBEDDING_MODEL", "ORT_DYLIB_PATH")


@pytest.fixture
def newcomer(sonde, tmp_path):
    """It has Python and this machine's way to the network, and nothing of Sonde's."""
    sonde.env = {name: value for name, value in os.environ.items() if name not in GIVEN}
    sonde.env |= {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    return sonde


def health(sonde):
    done = sonde("doctor", "-o", "json", check=False)
    checks = {check["name"]: check for check in json.loads(done.stdout)}
    assert (done.returncode == 0) == all(check["status"] != "failed" for check in checks.values())
    return checks


def statuses(sonde, *names):
    checks = health(sonde)
    return [checks[name]["status"] for name in names]


def test_python_and_the_embedding_model_are_fetched_once_when_first_needed(newcomer, orders, tmp_path):
    assert statuses(newcomer, "SQL and recipes", "Python", "Embedding model") == ["ok", "note", "note"]
    newcomer.run("orders.csv", "--questions", 3)
    assert not (tmp_path / "cache/sonde").exists()

    (tmp_path / "count.py").write_text("import scipy.stats\nresult = {'rows': len(df)}")
    ask = ("ask", "orders.csv", "How many?", "--program", "count.py", "--json")
    with ThreadPoolExecutor() as pool:
        scoring = pool.submit(newcomer, "eval", "trials", "out/trials.jsonl", "--json")
        askings = list(pool.map(lambda _: newcomer(*ask), range(2)))
    assert [facts(json.loads(done.stdout)) for done in askings] == [{"rows": len(orders)}] * 2
    assert sorted("Fetching Python's libraries" in done.stderr for done in askings) == [False, True]
    assert json.loads(scoring.result().stdout)["semantic_diversity"] > 0

    newcomer.env["PATH"] = str(tmp_path / "absent")
    assert newcomer("setup").stderr == ""
    assert statuses(newcomer, "Python", "Embedding model") == ["ok", "ok"]


def test_with_no_python_it_says_what_to_install(newcomer, orders, tmp_path):
    newcomer.env["PATH"] = str(tmp_path / "absent")
    answer = newcomer.ask(python="result = 1")
    assert answer["reason"] == "SandboxUnavailable"
    assert all(words in answer["message"] for words in ("install Python 3.11", "sonde setup", "SONDE_PYTHON"))
    assert statuses(newcomer, "SQL and recipes", "Python") == ["ok", "failed"]


def test_a_fetch_that_fails_names_the_mirrors_settings_and_is_not_taken_for_done(newcomer):
    newcomer.env |= {"PIP_NO_INDEX": "1"}
    done = newcomer("setup", check=False)
    assert done.returncode > 0
    assert "PIP_INDEX_URL" in done.stderr
    assert statuses(newcomer, "Python") == ["note"]


def test_doctor_tries_all_that_is_set(sonde, model, postgres):
    model.script("write", "yes")
    sonde.env["DATABASE_URL"] = postgres
    assert statuses(sonde, "SQL and recipes", "Python", "Embedding model", "Chat model", "Database") == ["ok"] * 5


def test_doctor_names_each_thing_that_is_broken_and_no_password(binary, tmp_path):
    sonde, nowhere = CommandLine(binary, tmp_path), f"127.0.0.1:{free_port()}"
    sonde.use_model(f"http://{nowhere}/v1", "absent")
    sonde.env |= dict.fromkeys(GIVEN, str(tmp_path / "absent")) | {
        "DATABASE_URL": f"postgres://me:hunter2@{nowhere}/db"
    }
    checks = health(sonde)
    failed = [name for name, check in checks.items() if check["status"] == "failed"]
    assert failed == ["Python", "Embedding model", "Chat model", "Database"]
    assert "hunter2" not in json.dumps(checks)
