"""This version takes up what each version stored on a cluster. tests/stored has the backups."""

import re
import shutil
from types import SimpleNamespace

import pytest

from tests.cluster.api import service
from tests.cluster.namespace import SONDE_KINDS, is_ready, of_kind
from tests.processes import wait_until
from tests.scripted_model import ScriptedModel
from tests.stored import FOLDERS, STORED
from tests.stored.backup import DOOMED, empty_namespace, resources, restore_suspended, serve_model, wait_until_settled
from tests.stored.served import as_recorded, served
from tests.versions import VERSION


def verdicts(state):
    return {key: (is_ready(item), item["status"].get("facts")) for key, item in of_kind(state, *SONDE_KINDS).items()}


@pytest.fixture(scope="module")
def release(cluster):
    yield cluster
    cluster.install({})


@pytest.fixture(scope="module", params=FOLDERS, ids=lambda folder: folder.name)
def restored(request, release, tmp_path_factory):
    """What there is to see while the Datasets are suspended, which is before any version reads a source again."""
    folder, model_folder = request.param, tmp_path_factory.mktemp("model")
    shutil.copy(folder / "script.jsonl", model_folder)
    namespace, model = empty_namespace(release, folder.name), ScriptedModel(model_folder)
    earlier_jobs = namespace.job_counts()  # A kept cluster may have had a namespace of this name.

    def work_done():
        return namespace.job_counts() - earlier_jobs, model.steps()

    with serve_model(release, model_folder), service(release) as nobody:
        restore_suspended(namespace, folder)
        state, api = wait_until_settled(namespace), nobody.as_new(namespace, "viewer", "sonde-viewer")
        # A version with another embedding model computes the vectors again.
        found = wait_until(lambda: api.get("findings", q="What earth is best for growth?")["items"], "the search")
        seen = {"state": state, "served": served(api), "found": found, "work": work_done()}
        yield SimpleNamespace(folder=folder, namespace=namespace, work_done=work_done, api=api, **seen)
        release.kubectl("delete", "namespace", namespace.name, "--wait=false")


@pytest.fixture(scope="module")
def resumed(restored):
    for key in of_kind(restored.state, "Dataset"):
        restored.namespace.patch(key, {"suspend": False})
    return wait_until_settled(restored.namespace), restored.work_done()


@pytest.fixture(scope="module")
def redone(restored, resumed):
    """What is served once all has been read and answered again, as a new version does by itself."""
    restored.namespace.kubectl("annotate", "datasets", "--all", "sonde.dev/force=again")
    for dataset in of_kind(resumed[0], "Dataset").values():
        restored.namespace.wait_for_new_report(dataset)
    wait_until_settled(restored.namespace)
    return served(restored.api)


def test_every_resource_comes_back_with_its_verdict_for_no_job_and_no_call(restored):
    assert verdicts(restored.state) == verdicts(resources(restored.folder))
    assert restored.work == ({}, [])


@pytest.mark.parametrize("part", ["datasets", "questions"])
def test_reports_history_trials_runs_and_whole_tables_are_served_as_they_were(restored, part):
    assert restored.served[part] == as_recorded(restored.folder)[part]


def test_findings_are_searched_by_meaning(restored):
    assert "soil" in restored.found[0]["question"]


def test_a_deletion_that_postgres_had_not_heard_of_is_finished(release, restored):
    assert f"\tstored-{DOOMED}\t" in (restored.folder / "database.sql").read_text()
    records = f"SELECT count(*) FROM datasets WHERE namespace = 'stored-{DOOMED}'"
    wait_until(lambda: release.query(records) == "0", "the record to end")


def test_only_another_version_has_work_to_do_when_resumed(restored, resumed):
    _, work = resumed
    assert (work == ({}, [])) == (restored.folder.name == VERSION), work


def test_reading_the_sources_and_uploads_again_keeps_peoples_answers_and_the_history(restored, redone):
    recorded = as_recorded(restored.folder)
    # Another version may choose other questions of its own.
    questions = of_kind(resources(restored.folder), "ResearchQuestion").values()
    asked = [item["metadata"]["name"] for item in questions if "ownerReferences" not in item["metadata"]]
    assert asked
    for name in asked:
        now, then = redone["questions"][name], recorded["questions"][name]
        assert (now["facts"], now["table"]) == (pytest.approx(then["facts"]), then["table"]), name
    for name, dataset in recorded["datasets"].items():
        assert redone["datasets"][name]["changes"] == dataset["changes"]
        assert redone["datasets"][name]["trials"] > dataset["trials"]


def test_this_versions_backup_has_a_row_in_every_table_of_the_schema(release):
    tables = release.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").split()
    filled = re.findall(r"^COPY public\.(\w+) .*\n(?!\\\.)", (STORED / VERSION / "database.sql").read_text(), re.M)
    assert sorted(filled) == sorted(tables), "make hack/store-fixture fill each table, and run it"
