"""Each feature as a resource, a command and an API call. It is timed until its result is in hand."""

import json
import secrets
import shutil
from collections.abc import Callable

from inputs import sonde
from kube_api import Object, command
from place import Place
from readings import EXPORT, Question
from workloads import is_ready, resource

SEARCH = "which site is warmest"


def add_from_volume(place: Place, name: str, feature: str, **spec: object) -> None:
    shutil.copyfile(place.table.file, place.lake / f"{name}.csv")
    source = {"volume": {"claimName": "lake", "path": f"{name}.csv"}}
    with place.timing(feature):
        place.api.create(place.namespace, resource("Dataset", name, {"source": source, **spec}))
        place.wait("datasets", name)


def add_modelled(place: Place) -> None:
    """With no questions it is only profiled, and the model is not called."""
    add_from_volume(place, place.modelled, "Profile", questions={"count": 0}, model="bench")


def time_refresh(place: Place, name: str, start: Callable[[], object], *, has_changed: bool) -> None:
    before = place.wait("datasets", name)["status"]

    def is_done(dataset: Object) -> bool:
        status = dataset["status"]
        if has_changed:
            return is_ready(dataset) and all(
                status.get(part, before[part])["revision"] != before[part]["revision"]
                for part in ("snapshot", "report")
            )
        return is_ready(dataset) and status["snapshot"]["checkedAt"] > before["snapshot"]["checkedAt"]

    with place.timing(f"A refresh with {'a' if has_changed else 'no'} change"):
        start()
        place.wait("datasets", name, is_done)


def time_questions(place: Place, ask: Callable[[str, Question, str | None], str]) -> None:
    """`ask` takes the Dataset, the question and the name of one that it follows, and gives its name."""
    last = "unanswered"
    for feature, dataset, question, is_follow_up in place.questions(place.dataset):
        with place.timing(feature):
            last = ask(dataset, question, last if is_follow_up else None)


def question_spec(dataset: str, question: Question, follows: str | None) -> tuple[str, Object]:
    follow_up = {"followUp": {"name": follows}} if follows else {}
    return f"asked-{secrets.token_hex(4)}", {"datasetRef": {"name": dataset}, **question.spec(), **follow_up}


def through_resources(place: Place) -> None:
    def refresh() -> None:
        annotation = f"sonde.dev/refresh={secrets.token_hex(4)}"
        command("kubectl", "-n", place.namespace, "annotate", "sds", place.dataset, annotation, "--overwrite")

    def ask(dataset: str, question: Question, follows: str | None) -> str:
        name, spec = question_spec(dataset, question, follows)
        place.api.create(place.namespace, resource("ResearchQuestion", name, spec))
        place.wait("researchquestions", name)
        return name

    add_from_volume(place, place.dataset, "Report")
    time_refresh(place, place.dataset, refresh, has_changed=False)
    shutil.copyfile(place.table.changed, place.lake / f"{place.dataset}.csv")
    time_refresh(place, place.dataset, refresh, has_changed=True)
    time_questions(place, ask)


def through_command(place: Place) -> None:
    def run(*arguments: object) -> str:
        return command(*sonde(*arguments, "-n", place.namespace))

    def ask(dataset: str, question: Question, follows: str | None) -> str:
        follow_up = ["--follow-up", follows] if follows else []
        asked.append(json.loads(run("ask", dataset, *question.flags(place.folder), *follow_up, "--json"))["name"])
        return asked[-1]

    name = place.dataset
    asked: list[str] = []
    with place.timing("Upload"):
        run("upload", place.table.file, "--name", name)
    with place.timing("Report"):
        run("tree", name, "--watch")
    time_refresh(place, name, lambda: run("upload", place.table.changed, "--name", name), has_changed=True)
    for feature, arguments in {
        "Fetching the report": ("report", name, "--out", place.folder),
        "Fetching the findings": ("findings",),
        "Fetching the tree": ("tree", name),
        "Search": ("findings", "--search", f"{SEARCH} ({name})"),
        "Trial export": ("trials", name),
    }.items():
        with place.timing(feature):
            run(*arguments)
    time_questions(place, ask)
    with place.timing("Fetching a run's logs"):
        run("logs", asked[-1])
    with place.timing("Doctor"):
        run("doctor")
    with place.timing("The whole table as CSV"):
        run("ask", name, *EXPORT.flags(place.folder), "--whole-table", place.folder / "whole.csv")


def through_api(place: Place) -> None:
    """A watch at the API server says when to fetch a result. The part `web` times what the WebSocket adds."""
    client, name = place.client, place.dataset

    def post(path: str, **body: object) -> None:
        client.send("POST", path, json.dumps(body).encode(), Content_Type="application/json")

    def ask(dataset: str, question: Question, follows: str | None, part: str = "answer") -> str:
        asked, spec = question_spec(dataset, question, follows)
        post("questions", name=asked, spec=spec)
        run = place.wait("researchquestions", asked)["status"]["runRef"]["name"]
        client.connection.close()  # The server may have dropped it meanwhile.
        client.send("GET", f"runs/{run}/{part}")
        return asked

    content = place.table.file.read_bytes()
    with place.timing("Upload"):
        upload = json.loads(client.send("POST", "uploads?filename=readings.csv", content))
    with place.timing("Report"):
        post("datasets", name=name, spec={"source": {"upload": {"id": upload["id"]}}})
        place.wait("datasets", name)
    # An upload never changes, so it is not checked.
    time_refresh(place, place.modelled, lambda: post(f"datasets/{place.modelled}/report"), has_changed=False)
    for feature, path in {
        "Fetching the report": f"datasets/{name}/report/latest/report.html",
        "Fetching the list": "datasets",
        "Fetching the findings": f"datasets/{name}/insights",
        "Fetching the profile": f"datasets/{name}/profile",
        "Search": f"findings?q={SEARCH.replace(' ', '+')}+{name}",
        "Trial export": f"datasets/{name}/trials",
    }.items():
        with place.timing(feature):
            client.send("GET", path)
    time_questions(place, ask)
    with place.timing("The whole table as CSV"):
        ask(name, EXPORT, None, "table.csv")
