"""The test model is weak, so these assert only what must hold whatever it says."""

import pytest

from tests import tables
from tests.local.command_line import reasons
from tests.processes import ROOT, free_port, run, web_server


@pytest.fixture(scope="module")
def model_url(tmp_path_factory):
    run(ROOT / "hack/model", "fetch", "360M", timeout=1800)
    port, log = free_port(), tmp_path_factory.mktemp("model") / "log"
    # A weak model can ramble until its context is full.
    command = (ROOT / "hack/model", "serve", "360M", "--port", port, "--n-predict", 256, "--seed", 1)
    with web_server(*command, url=f"http://127.0.0.1:{port}/health", log=log):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture
def plants(sonde, model_url, tmp_path):
    sonde.use_model(model_url, "smollm2")
    frame = tables.plants()
    frame.to_csv(tmp_path / "plants.csv", index=False)
    return frame


def test_a_question_ends_in_an_answer_or_in_classified_attempts(sonde, plants):
    answer = sonde.ask("--max-attempts", 2, "--timeout", 20, question="What is the mean height?", file="plants.csv")
    assert 1 <= len(answer["attempts"]) <= 2
    assert not {"ModelUnavailable", "SandboxUnavailable", "Infrastructure"} & set(reasons(answer))
    assert (reasons(answer)[-1] == "Succeeded") == bool(answer.get("answer"))
    assert all(attempt["message"] for attempt in answer["attempts"] if attempt["reason"] != "Succeeded")


def test_a_report_is_built_and_its_recipes_agree_with_pandas(sonde, plants):
    sonde.run("plants.csv", "--questions", 2).assert_agrees_with(plants)
