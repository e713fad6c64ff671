"""This version reads the files that each version's commands wrote. tests/cluster restores the rest."""

import fnmatch
import re
import shutil
import zipfile

import pytest

from tests.local.command_line import facts
from tests.processes import ROOT
from tests.stored import FOLDERS, STORED
from tests.stored.commands import commands
from tests.stored.served import as_recorded
from tests.versions import VERSION

ARTIFACTS = [
    "*/snapshots/*/table-0.parquet",
    "*/work/*/attempts/*/*",
    "*/work/*/tables/*",
    "*/trials/*/trial.json",
    "*/reports/*/report.json",
    "*/upload",
    "deletions/*/deletion.json",
]


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def sonde(binary, folder, tmp_path):
    shutil.copy(folder / "script.jsonl", tmp_path)
    with commands(binary, shutil.copytree(folder / "local", tmp_path / "local"), tmp_path) as sonde:
        yield sonde


def test_a_trial_log_gives_the_same_figures(sonde, folder):
    assert sonde.trial_figures(folder / "trials.jsonl") == as_recorded(folder)["local"]["trials"]


def test_an_output_folder_gives_the_same_answers_and_only_another_version_pays_again(sonde, folder):
    findings, recorded = sonde.findings(), as_recorded(folder)["local"]["findings"]
    # Another version may choose other questions of its own, but the model's stay.
    shared = findings.keys() & recorded.keys()
    assert shared
    for question in shared:
        assert findings[question] == pytest.approx(recorded[question])
    assert (sonde.model.steps() == []) == (folder.name == VERSION)


def test_a_conversation_goes_on(sonde, folder):
    assert facts(sonde.ask("And all of them?"))["n"] > 0
    prompt = sonde.model.prompt("write")
    assert [words for words in as_recorded(folder)["local"]["conversation"] if words not in prompt] == []


def test_this_version_has_a_folder_with_every_kind_of_document():
    source = (ROOT / "operator/store/src/documents.rs").read_text()
    kinds = re.findall(r"^    (\w+),$", re.search(r"pub enum Kind \{.*?\n\}", source, re.S)[0], re.M)
    rows = re.search(
        r"^COPY public\.documents .*?\n(.*?)^\\\.", (STORED / VERSION / "database.sql").read_text(), re.S | re.M
    )
    assert {row.split("\t")[1] for row in rows[1].split("\n")[:-1]} == {kind.lower() for kind in kinds}


@pytest.mark.parametrize("pattern", ARTIFACTS)
def test_this_version_has_a_folder_with_every_kind_of_artifact(pattern):
    with zipfile.ZipFile(STORED / VERSION / "artifacts.zip") as artifacts:
        assert fnmatch.filter(artifacts.namelist(), pattern)
