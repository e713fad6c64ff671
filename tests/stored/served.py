"""What the API gives of stored work, less the wording and layout that a later version may change."""

import hashlib
import json

from tests.cluster.api import names
from tests.stored.commands import facts_by_question


def digest(reply):
    return hashlib.sha256(reply.text.encode()).hexdigest()


def served_dataset(api, name):
    path = f"datasets/{name}"
    files = api.get(f"{path}/report")["files"]
    report = api.get(f"{path}/report/latest/report.json")
    return {
        "files": {file: digest(api.fetch(f"{path}/report/latest/{file}")) for file in files},
        "findings": facts_by_question(report["findings"]),
        "narrative": report["narrative"],
        "columns": [column["name"] for table in api.get(f"{path}/profile")["tables"] for column in table["columns"]],
        "changes": [item["text"] for change in api.get(f"{path}/changes")["items"] for item in change["items"]],
        "trials": len(api.fetch(f"{path}/trials").text.splitlines()),
    }


def served_question(api, name):
    run = api.run_of(name)
    answer = api.get(f"{run}/answer")
    return {
        "facts": answer["facts"],
        "attempts": [attempt["reason"] for attempt in answer["attempts"]],
        "table": answer["table"] and digest(api.fetch(f"{run}/table.csv")),
    }


def served(api):
    return {
        "datasets": {name: served_dataset(api, name) for name in names(api.get("datasets")["items"])},
        "questions": {name: served_question(api, name) for name in names(api.get("questions")["items"])},
    }


def as_recorded(folder):
    return json.loads((folder / "served.json").read_text())
