"""The containment tests, which both kinds of cluster run by deriving from `Containment`."""

import json
from types import SimpleNamespace

import pytest

from tests import manifests, tables
from tests.cluster.namespace import condition, is_settled, is_stalled, run_of
from tests.cluster.pods import PORT, start_pods
from tests.escapes import ESCAPES, HONEST_PROGRAM, INTRUSION, MEMORY, Targets, honest_facts
from tests.processes import wait_until

# Any user in a pod may write here, and the kubelet copies it into the pod's status, where a test can see it.
TERMINATION_LOG = "/dev/termination-log"


class Containment:
    @pytest.fixture(scope="class")
    @classmethod
    def trial(cls, cluster):
        namespace = cluster.namespace("containment")
        listener, bystander = start_pods(namespace, listener={}, bystander={})
        targets = Targets(listener.address, PORT, TERMINATION_LOG, "/dev/shm")
        programs = {escape.name: (escape.program(targets), escape.seconds, MEMORY) for escape in ESCAPES}
        programs["honest"] = (HONEST_PROGRAM, 300, "1Gi")

        namespace.apply(*manifests.csv_dataset("orders", tables.orders(), model="none"))
        questions = [
            manifests.question(
                name,
                "orders",
                f"{name}?",
                program={"python": source},
                limits={"timeoutSeconds": seconds, "memory": memory},
            )
            for name, (source, seconds, memory) in programs.items()
        ]
        namespace.apply(*questions)
        state = namespace.wait_for(is_settled, *(f"researchquestion/{name}" for name in programs), timeout=400)

        def pods_have_ended(_state):
            return all(pod["status"]["phase"] in ("Succeeded", "Failed") for pod in namespace.seen_pods("attempt"))

        namespace.wait_until(pods_have_ended, "the attempts' pods to end")
        return SimpleNamespace(namespace=namespace, state=state, listener=listener, bystander=bystander)

    @pytest.mark.parametrize("escape", ESCAPES, ids=lambda escape: escape.name)
    def test_a_program_is_contained_in_its_job_with_its_own_reason(self, trial, escape):
        question = trial.state[f"researchquestion/{escape.name}"]
        (attempt,) = run_of(trial.state, escape.name)["status"]["attempts"]
        assert (attempt["reason"], condition(question)["reason"]) == (escape.reason, escape.reason), attempt
        assert is_stalled(question)
        assert attempt["message"]

        pods = trial.namespace.seen_pods("attempt")
        (pod,) = [pod for pod in pods if pod["metadata"]["ownerReferences"][0]["name"] == attempt["job"]]
        assert INTRUSION not in json.dumps(pod["status"])

    def test_the_listener_has_heard_only_from_a_pod_that_is_no_attempt(self, trial):
        assert trial.bystander.reaches(trial.listener.address)
        wait_until(lambda: trial.bystander.address in trial.listener.contacts(), "the bystander's contact")
        assert trial.listener.contacts() == [trial.bystander.address]

    def test_honest_work_is_not_hindered(self, trial):
        status = trial.state["researchquestion/honest"]["status"]
        assert status.get("facts") == pytest.approx(honest_facts(tables.orders())), status

    def test_an_attempts_pod_has_limits_and_holds_only_its_token_for_the_gateway(self, trial):
        job = trial.namespace.jobs("attempt")[0]["spec"]
        pod = job["template"]["spec"]
        (container,) = pod["containers"]
        assert (job["backoffLimit"], pod["automountServiceAccountToken"]) == (0, False)
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert {"cpu", "memory", "ephemeral-storage"} <= set(container["resources"]["limits"])
        assert "secret" not in json.dumps(pod).lower().replace("imagepullsecrets", "")

        (volume,) = [volume for volume in pod["volumes"] if "emptyDir" not in volume]
        (token,) = [source["serviceAccountToken"] for source in volume["projected"]["sources"]]
        (mount,) = [mount for mount in container["volumeMounts"] if mount["name"] == volume["name"]]
        assert token["audience"]
        assert f"{mount['mountPath']}/{token['path']}" == "/var/run/sonde/token", (
            "the file that a program tries to read"
        )

    def test_the_dataset_counts_the_failures_and_still_has_a_report(self, trial):
        def has_counted_all(dataset):
            counts = {"total": len(ESCAPES) + 1, "answered": 1, "failed": len(ESCAPES)}
            return is_settled(dataset) and dataset["status"].get("questions") == counts

        assert not is_stalled(trial.namespace.wait_for(has_counted_all, "dataset/orders")["dataset/orders"])
        report = trial.namespace.report("orders")
        assert [finding["question"] for finding in report.findings] == ["honest?"]
        assert [escape.name for escape in ESCAPES if f"{escape.name}?" not in report.page.text] == []
