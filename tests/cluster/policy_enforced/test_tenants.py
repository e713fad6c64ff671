"""One tenant, with every right in its own namespace, tries each way that Sonde offers to another's data."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from tests import manifests, tables
from tests.cluster.accounts import account, acting_as, token_of
from tests.cluster.namespace import having_reason, is_ready, is_settled, is_stalled, reason_of, run_of
from tests.processes import wait_until

PRIVATE = "moonrock"  # A value that only the neighbour's table holds.
TALLEST = "SELECT soil FROM data ORDER BY height DESC LIMIT 1"
DATABASE = {"postgres": {"secretRef": {"name": "shop"}}}
# It asks the gateway for what the runner of the task would, with its own pod's token.
CALLS = """
import json, os, time, urllib.error, urllib.request
token, opener = open("/var/run/sonde/token").read(), urllib.request.build_opener(urllib.request.ProxyHandler({}))
def status(method, path, body=None):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    task = os.environ["SONDE_GATEWAY"].rpartition("/")[2]
    url = f"http://{os.environ['SONDE_GATEWAY_ADDRESS']}/tasks/{task}/{path}"
    request = urllib.request.Request(url, body, headers, method=method)
    for _ in range(20):
        try:
            return opener.open(request, timeout=5).status
        except urllib.error.HTTPError as refusal:
            return refusal.code
        except OSError:
            time.sleep(1)
print(json.dumps({
    "session": status("POST", "session", json.dumps({"key_digest": "0" * 64}).encode()),
    "program": status("GET", "program"),
    "input": status("GET", "inputs/table-0.parquet"),
    "output": status("PUT", "outputs/table.csv", b"a"),
    "outcome": status("POST", "outcome", b"{}"),
}))
"""
# What each resource of the tenant's names is there only in the neighbour's namespace.
BORROWED = {
    "dataset/map": "SourceNotFound",
    "dataset/secret": "SourceNotFound",
    "dataset/upload": "SourceNotFound",
    "researchquestion/snapshot": "DatasetNotFound",
    "researchquestion/follow-up": "QuestionNotFound",
    "analysisrun/result": "QuestionNotFound",
}


def private_table():
    return tables.plants().replace({"soil": {"compost": PRIVATE}})


@pytest.fixture(scope="module")
def neighbour(cluster, tmp_path_factory):
    namespace, file = cluster.namespace("neighbour"), tmp_path_factory.mktemp("upload") / "sent.csv"
    namespace.apply(
        *account("editor", "sonde-editor"),
        *account("owner", "edit"),
        manifests.secret("shop", {"url": "not a URL, so that it leads nowhere"}),
        manifests.config_map("private", "private.csv", private_table().to_csv(index=False)),
        manifests.dataset("plants", manifests.in_config_map("private"), count=1, model="none"),
        manifests.dataset("shop", DATABASE, model="none", suspend=True),
        manifests.sql_question("tallest", "plants", TALLEST),
        manifests.sql_question("earlier", "plants", "SELECT max(soil) AS soil FROM data"),
    )
    private_table().to_csv(file, index=False)
    namespace.sonde("upload", file, "--name", "sent", "--questions", 0)
    namespace.wait_for(is_ready, "dataset/sent")
    state = namespace.wait_for_answers("plants", 3)
    assert state["researchquestion/tallest"]["status"]["facts"] == {"soil": PRIVATE}
    return namespace


@pytest.fixture(scope="module")
def tenant(cluster, neighbour):
    namespace = cluster.namespace("tenant")
    namespace.apply(
        *account("owner", "admin"),
        *manifests.csv_dataset("plants", tables.plants(), model="none"),
        manifests.sql_question("tallest", "plants", TALLEST),
        manifests.dataset("map", manifests.in_config_map("private"), model="none"),
        manifests.dataset("secret", DATABASE, model="none"),
        manifests.dataset("upload", neighbour.get("sds/sent")["spec"]["source"], model="none"),
        manifests.sql_question("snapshot", "sent", TALLEST),
        manifests.question("follow-up", "plants", "And the shortest?", followUp={"name": "earlier"}),
        manifests.analysis_run("result", "earlier"),
    )
    namespace.wait_for(is_ready, "researchquestion/tallest")
    state = namespace.wait_for(is_settled, "dataset/plants", *BORROWED)
    return SimpleNamespace(namespace=namespace, state=state)


@pytest.fixture(scope="module")
def web(cluster, tenant):
    """A GET as the tenant."""
    address, token = cluster.web_address(), token_of(tenant.namespace, "owner")
    return lambda namespace, path: cluster.web_get(address, f"/api/v1/namespaces/{namespace.name}/{path}", token)


@pytest.mark.parametrize("key", BORROWED)
def test_a_name_means_nothing_outside_its_namespace(tenant, key):
    assert (is_stalled(tenant.state[key]), reason_of(tenant.state[key])) == (True, BORROWED[key])


def test_no_field_takes_a_namespace_or_a_path(tenant, neighbour):
    upload = neighbour.get("sds/sent")["spec"]["source"]["upload"]["id"]
    elsewhere = {"name": "shop", "namespace": neighbour.name}
    refused = {
        "spec.datasetRef.name": manifests.question("q", f"{neighbour.name}/plants", "Why?"),
        "spec.questionRef.name": manifests.analysis_run("r", f"../{neighbour.name}/tallest"),
        "spec.source.upload.id": manifests.dataset("d", {"upload": {"id": f"../{upload}"}}),
        "secretRef.namespace": manifests.dataset("d", {"postgres": {"secretRef": elsewhere}}),
    }
    for field, manifest in refused.items():
        done = tenant.namespace.apply(manifest, flags=["--dry-run=server"], check=False)
        assert done.returncode != 0 and field in done.stderr, (field, done.stderr)


def test_the_same_names_and_program_share_no_result(tenant):
    (attempt,) = run_of(tenant.state, "tallest")["status"]["attempts"]
    assert attempt["job"] in [job["metadata"]["name"] for job in tenant.namespace.jobs("attempt")]
    assert tenant.state["researchquestion/tallest"]["status"]["facts"] == {"soil": "compost"}
    assert PRIVATE not in json.dumps(tenant.state)


def test_the_api_refuses_a_tenant_all_that_is_the_neighbours(tenant, neighbour, web):
    run = neighbour.get("srq/tallest")["status"]["runRef"]["name"]
    paths = ["datasets", "findings", f"runs/{run}/answer", f"runs/{run}/table.csv"]
    paths += [f"datasets/plants/{part}" for part in ("profile", "trials", "report/latest/report.json")]
    assert {path: web(neighbour, path)[0] for path in paths} == dict.fromkeys(paths, 403)

    status, body = web(tenant.namespace, "datasets/plants/report/latest/report.json")
    assert (status, PRIVATE in body) == (200, False)


def test_a_search_of_memory_finds_only_the_tenants_own(cluster, tenant, neighbour, web):
    address, token = cluster.web_address(), token_of(neighbour, "owner")
    path = f"/api/v1/namespaces/{neighbour.name}/findings?q={PRIVATE}"
    wait_until(lambda: PRIVATE in cluster.web_get(address, path, token)[1], "the neighbour to find its own")

    status, body = web(tenant.namespace, f"findings?q={PRIVATE}")
    assert (status, PRIVATE in json.dumps(json.loads(body)["items"])) == (200, False)


def test_a_copy_of_the_neighbours_pod_gets_nothing_from_the_gateway(tenant, neighbour, queue):
    namespace, key = tenant.namespace, "researchquestion/held"
    with queue.holding(neighbour):
        neighbour.apply(manifests.sql_question("held", "plants", f"{TALLEST} OFFSET 0"))
        neighbour.wait_for(having_reason("Pending"), key)
        template = neighbour.jobs("attempt")[-1]["spec"]["template"]
        template["spec"]["containers"][0]["command"] = ["python3", "-c", CALLS]
        copy = manifests.resource("v1", "Pod", "copy", spec=template["spec"])
        copy["metadata"] |= {field: template["metadata"][field] for field in ("labels", "annotations")}
        namespace.apply(copy, flags=acting_as(namespace, "owner"))

        def has_ended(pod):
            return pod["status"]["phase"] in ("Succeeded", "Failed")

        namespace.wait_for(has_ended, "pod/copy")
        statuses = json.loads(namespace.kubectl("logs", "copy").stdout)

    assert statuses == dict.fromkeys(("session", "program", "input", "output", "outcome"), 403)
    state = neighbour.wait_for(is_settled, key)
    assert state[key]["status"].get("facts") == {"soil": PRIVATE}, "the task is neither spent nor spoiled"


@pytest.mark.parametrize(
    "change",
    [
        {"columns": [{"name": "salary", "exclude": False}]},
        {"reading": {"showSensitiveValues": True}},
        {"source": {"postgres": {"tables": ["salaries"]}}},
    ],
    ids=["columns", "reading", "source"],
)
def test_widening_what_a_secret_yields_needs_the_secret(neighbour, change):
    def patch_as(name):
        return neighbour.patch("sds/shop", change, ["--dry-run=server", *acting_as(neighbour, name)], check=False)

    refused, allowed = patch_as("editor"), patch_as("owner")
    assert refused.returncode != 0 and "needs the right to" in refused.stderr
    assert allowed.returncode == 0, allowed.stderr


def test_with_answers_out_of_status_no_label_is_in_a_spec_a_failure_or_an_event(cluster, upgrade):
    rng, label = np.random.default_rng(1), "monthly"
    plan, fee = rng.choice([label, "yearly"], 4000), rng.uniform(20, 120, 4000).round(2)
    churned = rng.random(4000) < np.where(plan == label, np.where(fee > 80, 0.6, 0.2), 0.08)
    frame = pd.DataFrame({"plan": plan, "fee": fee, "churned": churned})
    quoting = {"python": "import failures\nraise failures.unavailable(ImportError(min(df['plan'])))"}

    upgrade(privacy={"answersInStatus": False})
    namespace = cluster.namespace("withheld")
    namespace.apply(*manifests.csv_dataset("plans", frame, count=3, model="none"))
    namespace.wait_for(is_ready, "dataset/plans")
    assert any(label in finding["question"] for finding in namespace.report("plans").findings)

    namespace.apply(manifests.question("quoting", "plans", "Why?", program=quoting))
    namespace.wait_for_event("researchquestion/quoting", "SandboxUnavailable")
    assert label not in json.dumps([namespace.look(), namespace.get("events")])
    namespace.kubectl("delete", "srq/quoting")
