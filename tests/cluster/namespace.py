"""A namespace that enforces Pod Security `restricted`, as a person sees it through kubectl."""

import json
import tempfile
from collections import Counter
from pathlib import Path

from tests.manifests import resource
from tests.processes import wait_until
from tests.reports import Report

KINDS = "datasets.sonde.dev,researchquestions.sonde.dev,analysisruns.sonde.dev,jobs,pods"

SONDE_KINDS = ("Dataset", "ResearchQuestion", "AnalysisRun")


def condition(item, kind="Ready"):
    """Empty until the status is about the current spec."""
    status = item.get("status", {})
    is_current = status.get("observedGeneration") == item["metadata"]["generation"]
    return next((each for each in status.get("conditions", []) if is_current and each["type"] == kind), {})


def is_ready(item):
    return condition(item).get("status") == "True"


def is_stalled(item):
    return condition(item, "Stalled").get("status") == "True"


def is_settled(item):
    return is_ready(item) or is_stalled(item)


def reason_of(item):
    return condition(item).get("reason")


def having_reason(reason):
    def has_reason(item):
        return reason_of(item) == reason

    has_reason.__name__ = f"the reason {reason}"
    return has_reason


def of_kind(state, *kinds):
    return {key: item for key, item in state.items() if item["kind"] in kinds}


def key_of(item):
    return f"{item['kind'].lower()}/{item['metadata']['name']}"


class Namespace:
    def __init__(self, cluster, name):
        self.cluster, self.name = cluster, name
        self._seen = {}

    def create(self):
        manifest = resource("v1", "Namespace", self.name)
        manifest["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.apply(manifest)

    def wait_for_account(self):
        """No pod is admitted before Kubernetes has made it."""
        wait_until(lambda: self.kubectl("get", "serviceaccount/default", check=False).returncode == 0, "an account")

    def kubectl(self, *arguments, **options):
        return self.cluster.kubectl("-n", self.name, *arguments, **options)

    def apply(self, *objects, flags=(), check=True):
        items = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        return self.kubectl("apply", "-f", "-", "-o", "json", *flags, stdin=items, check=check)

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "-o", "json").stdout)

    def patch(self, key, spec, flags=(), check=True):
        return self.kubectl("patch", key, "--type=merge", "-p", json.dumps({"spec": spec}), *flags, check=check)

    def sonde(self, *arguments, check=True):
        return self.cluster.run(self.cluster.binary, *arguments, "-n", self.name, check=check)

    def jobs(self, job_class=None):
        """Each Job that Sonde has ever made here, oldest first."""
        wanted = [job_class] if job_class else ["source", "attempt"]
        jobs = self.cluster.jobs.objects(self.name)
        return [job for job in jobs if job["metadata"].get("labels", {}).get("sonde.dev/class") in wanted]

    def job_counts(self):
        return Counter(job["metadata"]["labels"]["sonde.dev/class"] for job in self.jobs())

    def look(self):
        """Sonde's resources, Jobs and pods by kind/name. It remembers them, since finished Jobs do not stay."""
        items = self.get(KINDS)["items"]
        self._seen |= {item["metadata"]["uid"]: item for item in items}
        return {key_of(item): item for item in items}

    def seen_pods(self, job_class):
        """Each pod of a class that this namespace has been seen to hold."""
        wanted = {"app.kubernetes.io/managed-by": "sonde", "sonde.dev/class": job_class}
        items = [item for item in self._seen.values() if item["kind"] == "Pod"]
        return [item for item in items if wanted.items() <= item["metadata"].get("labels", {}).items()]

    def wait_until(self, holds, what, timeout=180):
        """Gives the first `look` of which `holds` is true."""

        def probe():
            state = self.look()
            return [state] if holds(state) else None

        return wait_until(probe, what, timeout, pause=1, explain=self.describe)[0]

    def wait_for(self, holds, *keys, timeout=180):
        what = f"{holds.__name__} of {', '.join(keys)}"
        return self.wait_until(lambda state: all(key in state and holds(state[key]) for key in keys), what, timeout)

    def wait_for_answers(self, dataset, count):
        """A Dataset may be Ready before it has heard of a question, so this waits for the report that has them all."""

        def has_answers(item):
            return is_ready(item) and item["status"].get("questions", {}).get("answered") == count

        return self.wait_for(has_answers, f"dataset/{dataset}")

    def wait_for_new_report(self, dataset):
        """Takes the Dataset as it was, and gives the state once it is Ready with another report."""

        def has_new_report(item):
            return is_ready(item) and item["status"]["report"]["revision"] != dataset["status"]["report"]["revision"]

        return self.wait_for(has_new_report, key_of(dataset))

    def wait_for_event(self, key, reason):
        """Gives those that have the reason."""

        def found():
            return [event for event in self.events(key) if event[1] == reason]

        return wait_until(found, f"the Event {reason}", timeout=60, explain=self.describe)

    def events(self, key):
        """The type, reason and message of each."""
        kind, name = key.split("/")
        events = self.get("events", "--field-selector", f"involvedObject.name={name}")["items"]
        own = [event for event in events if event["involvedObject"]["kind"].lower() == kind]
        return [(event["type"], event["reason"], event["message"]) for event in own]

    def fetch_report(self, dataset, kubeconfig=None, check=True):
        folder = Path(tempfile.mkdtemp(prefix=f"{dataset[:60]}-", dir=self.cluster.folder))
        login = ("env", f"KUBECONFIG={kubeconfig}") if kubeconfig else ()
        command = (self.cluster.binary, "report", dataset, "-n", self.name, "--out", folder)
        return self.cluster.run(*login, *command, check=check), folder

    def report(self, dataset, kubeconfig=None):
        return Report(self.fetch_report(dataset, kubeconfig)[1])

    def describe(self):
        listings = (self.kubectl("get", what, "-o", "wide", check=False).stdout for what in (KINDS, "events"))
        return "\n".join([*(listing[-8000:] for listing in listings), self.cluster.operator_log()])


def run_of(state, question):
    return state[f"analysisrun/{state[f'researchquestion/{question}']['status']['runRef']['name']}"]
