"""Has Sonde store one of everything, and writes it to this version's folder: `python -m tests.stored.record SONDE`."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd

from tests import manifests, tables
from tests.cluster.api import service
from tests.cluster.cluster import ENTER, NODE, installed
from tests.processes import background, wait_until
from tests.scripted_model import ScriptedModel, conclusion, narrative, program, proposal, query, route
from tests.stored import STORED
from tests.stored.backup import (
    DOOMED,
    MODEL_PORT,
    VALUES,
    back_up,
    emptied,
    empty_namespace,
    serve_model,
    wait_until_settled,
)
from tests.stored.commands import TABLE, commands
from tests.stored.served import served
from tests.versions import VERSION

PLANTS = tables.plants(80)
PROPOSED, CORRECTED, FOLLOWING = "How many seedlings came up?", "Which soil grows the tallest?", "Only those in clay"
COUNT = "SELECT count(*) AS n FROM data"
TALLEST = "means = df.groupby('soil')['height'].mean()\nresult = {'top': means.idxmax(), 'mean': means.max()}"
QUESTIONS = [
    manifests.question("corrected", "plants", CORRECTED),
    manifests.question("following", "plants", FOLLOWING, followUp={"name": "corrected"}),
    manifests.question("failed", "plants", "What is a plant over nothing?", program={"python": "result = len(df) / 0"}),
    manifests.sql_question("missed", "plants", COUNT, expect=[{"rule": "facts.n > 1000", "warnOnly": True}]),
    # An answer holds 500 rows, so this table is stored apart.
    manifests.question("long", "uploaded", "What are the numbers?", program={"sql": "SELECT n FROM data ORDER BY n"}),
]
# Only with this is a model's question stored as a document of its own.
PRIVATE = VALUES | {"privacy": {"answersInStatus": False}}
SILENT_SERVER = "import socket, sys, time; s = socket.create_server((sys.argv[1], int(sys.argv[2]))); time.sleep(600)"


def script(model):
    # A follow-up's prompt holds the earlier question too, but not after this label.
    corrected = f"Question: {CORRECTED}"
    model.script("propose", proposal({PROPOSED: ["height"]}))
    model.script("route", route("python"), about=corrected)
    model.script("route", route("sql"))
    model.script("write", program(TALLEST.replace("height", "length")), about=corrected)
    model.script("write", query(f"{COUNT} WHERE soil = 'clay'"), about=f"Question: {FOLLOWING}")
    model.script("write", query(COUNT))
    model.script("correct", program(TALLEST))
    model.script("conclude", conclusion("The tallest grow in {top}."), about=corrected)
    model.script("conclude", conclusion("There are {n}."))
    model.script("summarise", narrative("The soil matters most."))


def analyse(namespace, api):
    """The questions come after the change, so that the model's correction is among the current runs."""
    earlier = PLANTS.assign(pot="round")
    namespace.apply(*manifests.csv_dataset("plants", earlier, count=3, model="scripted"))
    namespace.apply(*manifests.csv_dataset("deleted", PLANTS, model="none"))
    api.add_dataset("uploaded", pd.DataFrame({"n": range(510)}))
    before = wait_until_settled(namespace)["dataset/plants"]
    namespace.kubectl("delete", "dataset/deleted", "configmap/deleted")
    namespace.apply(manifests.config_map("plants", TABLE, PLANTS.to_csv(index=False)))
    namespace.wait_for_new_report(before)
    namespace.cluster.install(VALUES)
    namespace.apply(*QUESTIONS)
    wait_until_settled(namespace)


def record_cluster(cluster, folder, model_folder):
    namespace, doomed = empty_namespace(cluster, VERSION), empty_namespace(cluster, DOOMED)
    with emptied(cluster, PRIVATE):
        pass
    with service(cluster) as nobody:
        api = nobody.as_new(namespace, "editor", "sonde-editor")
        doomed.apply(*manifests.csv_dataset("plants", PLANTS, model="none"))
        wait_until_settled(doomed)
        with serve_model(cluster, model_folder):
            analyse(namespace, api)
        # Only a call that is under way has a claim.
        with background(*ENTER, sys.executable, "-c", SILENT_SERVER, NODE, MODEL_PORT, log=model_folder / "silent.log"):
            namespace.apply(manifests.question("abandoned", "plants", "Is anyone there?"))
            wait_until(lambda: cluster.query("SELECT count(*) FROM claims") != "0", "a claim")
            namespace.kubectl("delete", "researchquestion/abandoned")
            wait_until_settled(namespace)
            wait_until(lambda: cluster.query("SELECT every(embedding IS NOT NULL) FROM insights") == "t", "embeddings")
            (folder / "trials.jsonl").write_text(namespace.sonde("trials").stdout)
            given = served(api)
            back_up(namespace, doomed, folder)
            return given


def record_commands(binary, folder, model_folder):
    local = folder / "local"
    local.mkdir()
    PLANTS.to_csv(local / TABLE, index=False)
    with commands(binary, local, model_folder) as sonde:
        given = {"findings": sonde.findings(), "trials": sonde.trial_figures(folder / "trials.jsonl")}
        for question in (CORRECTED, FOLLOWING):
            sonde.ask(question)
    # The report beside the state is only ever written.
    for path in (local / "out").glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return given | {"conversation": [CORRECTED, TALLEST, FOLLOWING]}


def main(binary, scratch):
    folder, model_folder = scratch / VERSION, scratch / "model"
    folder.mkdir()
    model_folder.mkdir()
    script(ScriptedModel(model_folder))
    shutil.copy(model_folder / "script.jsonl", folder)
    with installed(binary, scratch, VALUES, enforce_policy=False) as cluster:
        given = record_cluster(cluster, folder, model_folder)
    given["local"] = record_commands(binary, folder, model_folder)
    (folder / "served.json").write_text(json.dumps(given, indent=1) + "\n")
    shutil.rmtree(STORED / VERSION, ignore_errors=True)
    print("Wrote", shutil.move(folder, STORED))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
