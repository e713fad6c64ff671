"""Sonde's Jobs among the cluster's own rules, and among each other."""

import json
import re

import pytest

from tests import manifests, tables
from tests.cluster.job_queue import QUEUE_LABEL
from tests.cluster.namespace import (
    condition,
    having_reason,
    is_ready,
    is_settled,
    is_stalled,
    of_kind,
    reason_of,
    run_of,
)
from tests.processes import wait_until

COUNT = "SELECT count(*) AS n FROM data"
SOURCE = manifests.in_config_map("plants")
PER_NAMESPACE = 16  # The chart's default. Two such namespaces fill the cluster's limit.
UNITS = {"": 1, "m": 1e-3, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30}
PLACEMENT = {
    "nodeSelector": {"kubernetes.io/os": "linux"},
    "tolerations": [{"key": "dedicated", "operator": "Exists"}],
    "priorityClassName": "sonde-test-low",
    "runtimeClassName": "sonde-test-runc",
}
NOT_ALLOWED = {
    "node": ({"jobs": {"nodeSelector": {"pool": "gpu"}}}, "pool"),
    "toleration": ({"jobs": {"tolerations": [{"key": "gpu", "operator": "Exists"}]}}, "gpu"),
    "any-taint": ({"jobs": {"tolerations": [{"operator": "Exists"}]}}, "toleration"),
    "priority": ({"jobs": {"priorityClassName": "system-node-critical"}}, "system-node-critical"),
    "runtime": ({"jobs": {"runtimeClassName": "unconfined"}}, "unconfined"),
    "queue": ({"jobs": {"queueName": "urgent"}}, "urgent"),
    "memory": ({"limits": {"memory": "17Gi"}}, "16Gi"),
}


def amount(quantity):
    number, unit = re.fullmatch(r"([\d.]+)(\D*)", quantity).groups()
    return float(number) * UNITS[unit]


def plants(name="plants", count=0, **spec):
    return manifests.dataset(name, SOURCE, count, model="none", **spec)


def counting(name, number=0, dataset="plants", **spec):
    """Each number gives another program, so that no stored result serves."""
    return manifests.sql_question(name, dataset, f"{COUNT} WHERE height > {-number}", **spec)


def python(name, source, **spec):
    return manifests.question(name, "plants", f"{name}?", program={"python": source}, **spec)


def pod_of(job):
    return job["spec"]["template"]["spec"]


def jobs_of(namespace, prefix):
    return [job for job in namespace.jobs() if job["metadata"]["name"].startswith(prefix)]


def apply_across(cluster, objects):
    items = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
    cluster.kubectl("create", "--validate=false", "-f", "-", stdin=items)


def impose(namespace, hard):
    """A quota holds only once its controller has filled in its status."""
    namespace.apply(manifests.quota(hard))
    wait_until(lambda: namespace.get("resourcequota/quota")["status"].get("used"), "the quota", pause=0.2)


@pytest.fixture(scope="module")
def namespaces(cluster):
    """Each has a Dataset that is Ready."""
    namespaces = [cluster.namespace("batch") for _ in range(3)]
    objects = manifests.csv_dataset("plants", tables.plants(), model="none")
    apply_across(cluster, [item for each in namespaces for item in manifests.placed_in(each.name, *objects)])
    for namespace in namespaces:
        namespace.wait_for(is_ready, "dataset/plants")
    return namespaces


@pytest.fixture
def namespace(namespaces):
    return namespaces[0]


def test_a_question_waits_for_a_quota_on_pods_or_jobs_says_so_and_spends_no_attempt(namespaces):
    key, limited = "researchquestion/patient", dict(zip(("pods", "count/jobs.batch"), namespaces[1:], strict=True))
    try:
        for resource, namespace in limited.items():
            impose(namespace, {resource: "0"})
            namespace.apply(counting("patient", maxAttempts=1))
        for resource, namespace in limited.items():
            question = namespace.wait_for(having_reason("Pending"), key)[key]
            assert not is_stalled(question)
            assert "quota" in condition(question)["message"] and resource in condition(question)["message"]
    finally:
        for namespace in limited.values():
            namespace.kubectl("delete", "resourcequota/quota", "--ignore-not-found")

    for namespace in limited.values():
        state = namespace.wait_for(is_settled, key)
        assert [attempt["reason"] for attempt in run_of(state, "patient")["status"]["attempts"]] == ["Succeeded"]


def test_jobs_are_fitted_into_a_limit_range_and_a_quota_and_asking_for_more_is_refused(cluster):
    namespace, most = cluster.namespace("fitted"), {"cpu": "1", "memory": "512Mi", "ephemeral-storage": "2Gi"}
    limits = [{"type": "Container", "max": most, "min": {"cpu": "100m"}}]
    namespace.apply(manifests.resource("v1", "LimitRange", "range", spec={"limits": limits}))
    impose(namespace, {"limits.memory": "384Mi"})
    namespace.apply(
        *manifests.csv_dataset("plants", tables.plants(), count=1, model="none"),
        plants("greedy", limits={"memory": "1Gi"}),
    )
    state = namespace.wait_for(is_settled, "dataset/plants", "dataset/greedy")

    assert (is_stalled(state["dataset/greedy"]), reason_of(state["dataset/greedy"])) == (True, "NotAllowed")
    assert state["dataset/plants"]["status"]["questions"] == {"total": 1, "answered": 1, "failed": 0}
    assert namespace.job_counts() == {"source": 1, "attempt": 1}
    for job in namespace.jobs():
        resources = pod_of(job)["containers"][0]["resources"]
        assert amount(resources["requests"]["cpu"]) >= amount("100m")
        for name, limit in (most | {"memory": "384Mi"}).items():
            assert amount(resources["limits"][name]) <= amount(limit), name


def test_a_tenant_may_not_ask_for_what_the_administrator_has_not_allowed(namespace):
    namespace.apply(*(plants(f"refused-{name}", **spec) for name, (spec, _) in NOT_ALLOWED.items()))
    state = namespace.wait_for(is_settled, *(f"dataset/refused-{name}" for name in NOT_ALLOWED))
    for name, (_, words) in NOT_ALLOWED.items():
        stalled = condition(state[f"dataset/refused-{name}"], "Stalled")
        assert stalled.get("reason") == "NotAllowed" and words in stalled["message"], (name, stalled)
    assert jobs_of(namespace, "refused-") == []


def test_a_pending_job_is_replaced_when_its_placement_is_mended_and_every_job_is_placed(namespace):
    namespace.apply(
        manifests.resource("scheduling.k8s.io/v1", "PriorityClass", PLACEMENT["priorityClassName"], value=-1),
        manifests.resource("node.k8s.io/v1", "RuntimeClass", PLACEMENT["runtimeClassName"], handler="runc"),
        plants("placed", count=1, jobs=PLACEMENT | {"nodeSelector": {"kubernetes.io/os": "plan9"}}),
    )
    dataset = namespace.wait_for(having_reason("Pending"), "dataset/placed")["dataset/placed"]
    assert "node" in condition(dataset)["message"]

    namespace.patch("dataset/placed", {"jobs": PLACEMENT})
    namespace.wait_for_answers("placed", 1)
    stuck, *placed = jobs_of(namespace, "placed-")
    assert [{field: pod_of(job).get(field) for field in PLACEMENT} for job in placed] == [PLACEMENT] * 2
    assert stuck["metadata"]["uid"] not in [job["metadata"]["uid"] for job in namespace.get("jobs")["items"]]


def test_a_job_that_its_queue_has_suspended_waits_and_is_left_as_it_is(namespace, queue):
    namespace.apply(plants("queued", jobs={"queueName": "research"}), counting("queued-one", dataset="queued"))
    for key in ("dataset/queued", "researchquestion/queued-one"):
        waiting = namespace.wait_for(having_reason("Pending"), key)[key]
        assert "suspended" in condition(waiting)["message"]
        queue.admit(namespace)

    state = namespace.wait_for(is_ready, "researchquestion/queued-one")
    assert run_of(state, "queued-one")["status"]["attemptCount"] == 1
    assert [job["metadata"]["labels"][QUEUE_LABEL] for job in jobs_of(namespace, "queued-")] == ["research"] * 2


def test_suspended_jobs_take_no_place_from_another_namespace(cluster, namespaces, queue):
    quiet, *busy = namespaces
    questions = [counting(f"held-{number}", 100 + number) for number in range(PER_NAMESPACE)]
    keys = [f"researchquestion/held-{number}" for number in range(PER_NAMESPACE)]
    with queue.holding(*busy):
        apply_across(cluster, [item for each in busy for item in manifests.placed_in(each.name, *questions)])
        for namespace in busy:
            namespace.wait_for(having_reason("Pending"), *keys)
        quiet.apply(counting("unhindered", 1))
        state = quiet.wait_for(is_settled, "researchquestion/unhindered")
        for namespace in busy:
            namespace.kubectl("delete", *keys, "--wait=false")
            namespace.wait_until(lambda state: not any("/held-" in key for key in state), "the held work to go")
    assert is_ready(state["researchquestion/unhindered"])


def test_one_question_does_not_wait_behind_the_batches_of_other_namespaces(cluster, namespaces):
    quiet, *busy = namespaces
    questions = [counting(f"many-{number}", 200 + number) for number in range(PER_NAMESPACE + 8)]
    batches = [item for question in questions for each in busy for item in manifests.placed_in(each.name, question)]
    # On two cores, Jobs end nearly as fast as kubectl makes questions. Only a batch that starts all at once queues.
    for namespace in busy:
        namespace.patch("sds/plants", {"suspend": True})
    apply_across(cluster, batches)
    with cluster.watch("/apis/sonde.dev/v1alpha1/researchquestions") as watch:
        for namespace in busy:
            namespace.patch("sds/plants", {"suspend": False})
        waiting = wait_until(lambda: [item for item in watch.versions() if reason_of(item) == "Queued"], "a queue")
    apply_across(cluster, manifests.placed_in(quiet.name, counting("lone", 2)))
    quiet.wait_for(is_ready, "researchquestion/lone")
    for namespace in busy:
        namespace.kubectl("delete", "srq", "--all", "--wait=false")

    assert "place" in condition(waiting[0])["message"]
    order = [job["metadata"]["name"].partition("-")[0] for job in cluster.jobs.objects()]
    assert order[: len(order) - order[::-1].index("lone")].count("many") < len(batches)


def test_the_longest_names_work(namespace):
    dataset, question = (f"{letter * 100}.{letter * 152}" for letter in "dq")
    namespace.apply(plants(dataset, count=1), counting(question, dataset=dataset))
    state = namespace.wait_for_answers(dataset, 2)
    assert state[f"researchquestion/{question}"]["status"]["facts"] == {"n": 300}
    assert len(namespace.report(dataset).findings) == 2


@pytest.fixture(scope="module")
def troubled(namespaces):
    """Three programs side by side, one of whose pods is deleted while it runs."""
    namespace = namespaces[0]
    namespace.apply(
        python("evicted", "import time\ntime.sleep(20)\nresult = len(df)", maxAttempts=1),
        python("hungry", "kept = [np.ones(2 << 20) for _ in range(128)]", limits={"memory": "256Mi"}),
        python("wordy", "result = {f'fact_{number}': 'word ' * 200 for number in range(300)}"),
    )

    def running(state):
        pods = of_kind(state, "Pod").items()
        return [key for key, pod in pods if key.startswith("pod/evicted-") and pod["status"]["phase"] == "Running"]

    namespace.kubectl("delete", *running(namespace.wait_until(running, "the pod")), "--force", "--grace-period=0")
    return namespace.wait_for(is_settled, *(f"researchquestion/{name}" for name in ("evicted", "hungry", "wordy")))


def test_a_deleted_pod_is_replaced_and_costs_no_attempt(namespace, troubled):
    status = run_of(troubled, "evicted")["status"]
    assert (status.get("facts"), status["attemptCount"]) == ({"result": 300}, 1)
    assert len(jobs_of(namespace, "evicted-")) == 2


def test_running_out_of_memory_ends_in_status(troubled):
    for item in (troubled["researchquestion/hungry"], run_of(troubled, "hungry")):
        assert (is_stalled(item), reason_of(item)) == (True, "OutOfMemory")


def test_a_large_result_leaves_the_status_small(troubled):
    for item in (troubled["researchquestion/wordy"], run_of(troubled, "wordy")):
        assert is_ready(item), condition(item)
        assert len(json.dumps(item["status"])) < 32 << 10


def test_finished_jobs_go_and_their_answers_stay(namespace, troubled):
    state = namespace.wait_until(lambda state: not of_kind(state, "Job", "Pod"), "the Jobs and their pods to go")
    assert state["researchquestion/evicted"]["status"] == troubled["researchquestion/evicted"]["status"]
