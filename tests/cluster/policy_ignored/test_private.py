"""One release as a private cluster has it: chosen namespaces, a private authority, a proxy and nothing in the clear."""

import contextlib
import json
import os
import secrets
import shutil
from types import SimpleNamespace

import pytest

from tests import manifests, tables
from tests.cluster.accounts import account, token_of
from tests.cluster.certificates import Authority
from tests.cluster.cluster import ENTER, KEEP, NODE, SYSTEM
from tests.cluster.namespace import condition, is_ready, is_settled, is_stalled, reason_of, run_of
from tests.cluster.servers import serve
from tests.processes import ROOT, wait_until

PRIVATE = "moonrock"  # A value in the table, which no spec holds.
UPLOADED = f"height_{secrets.token_hex(4)}"  # A column that only the upload has.
FILES_PORT, UNTRUSTED_PORT, WEBHOOK_PORT, PROXY_PORT = 8093, 8095, 8092, 8096
TALLEST = "SELECT soil FROM data ORDER BY height DESC LIMIT 1"
QUESTIONS = [
    manifests.sql_question("tallest", "plants", TALLEST),
    manifests.sql_question("missed", "plants", TALLEST, expect=[{"rule": "facts.soil == 'sand'"}]),
    manifests.question("failing", "plants", "Why?", program={"python": "raise ValueError(df['soil'].unique())"}),
]


@contextlib.contextmanager
def postgres_with_tls(cluster, folder, certificate):
    """Gives the URL of a database that refuses any connection without TLS."""
    script, data = ROOT / "hack/postgres", folder / "data"
    url = cluster.run(script, "start", folder, NODE).stdout.strip()
    try:
        cluster.run(script, "stop", folder)
        for kind in ("crt", "key"):
            copy = shutil.copyfile(certificate / f"tls.{kind}", data / f"server.{kind}")
            copy.chmod(0o600)
            os.chown(copy, data.stat().st_uid, data.stat().st_gid)
        (data / "postgresql.auto.conf").write_text("ssl = on\n")
        (data / "pg_hba.conf").write_text("hostssl all all all scram-sha-256\n")
        cluster.run(script, "start", folder, NODE)
        yield url
    finally:
        cluster.run(script, "stop", folder)


@pytest.fixture(scope="module")
def release(cluster, tmp_path_factory):
    new_folder = tmp_path_factory.mktemp
    authority, stranger = Authority(new_folder("authority")), Authority(new_folder("stranger"))
    certificate, namespace, address = authority.issue(NODE), cluster.namespace("private"), cluster.web_address()
    with (
        serve("files", new_folder("files"), NODE, FILES_PORT, ENTER, certificate) as files,
        serve("files", new_folder("untrusted"), NODE, UNTRUSTED_PORT, ENTER, stranger.issue(NODE)) as untrusted,
        serve("webhook", new_folder("webhook"), NODE, WEBHOOK_PORT, ENTER, certificate) as webhook,
        serve("proxy", new_folder("proxy"), NODE, PROXY_PORT, ENTER) as proxy,
        postgres_with_tls(cluster, new_folder("postgres"), certificate) as database,
    ):
        ports = (FILES_PORT, UNTRUSTED_PORT, WEBHOOK_PORT)
        (proxy.folder / "allowed").write_text(" ".join(f"{NODE}:{port}" for port in ports))
        cluster.system.apply(
            authority.secret("web-tls", address),
            authority.secret("gateway-tls", f"sonde-gateway.{SYSTEM}.svc"),
            manifests.secret("own-database", {"uri": f"{database}?sslmode=verify-full"}),
        )
        cluster.install(
            {
                "namespaces": [namespace.name],
                "privacy": {"answersInStatus": False, "retention": "60s"},
                "tls": {"webSecret": "web-tls", "gatewaySecret": "gateway-tls"},
                "network": {"caBundle": authority.pem, "proxy": {"url": proxy.url}},
                "webhook": {"url": f"{webhook.url}/notices"},
                "database": {"urlSecret": {"name": "own-database", "key": "uri"}},
            }
        )
        yield SimpleNamespace(
            namespace=namespace,
            address=address,
            authority=authority,
            files=files,
            untrusted=untrusted,
            webhook=webhook,
            proxy=proxy,
            database=database,
        )
        if KEEP:
            cluster.install({})


def traces_of_upload(cluster, release):
    rows = cluster.run("pg_dump", "--data-only", release.database).stdout.splitlines()
    return [row[:200] for row in rows if UPLOADED in row] + cluster.stored_files(UPLOADED)


@pytest.fixture(scope="module")
def uploaded(cluster, release, tmp_path_factory):
    """What was stored of the upload when it became Ready."""
    file = tmp_path_factory.mktemp("upload") / "sent.csv"
    tables.plants().rename(columns={"height": UPLOADED}).to_csv(file, index=False)
    release.namespace.sonde("upload", file, "--name", "sent", "--questions", 1, "--wait")
    return traces_of_upload(cluster, release)


@pytest.fixture(scope="module")
def state(release, uploaded):
    """The upload goes first, so that it ages while the other tests run."""
    namespace, table = release.namespace, tables.plants().replace({"soil": {"compost": PRIVATE}})
    for server in (release.files, release.untrusted):
        table.to_csv(server.folder / "plants.csv", index=False)
    namespace.apply(
        *account("viewer", "sonde-viewer"),
        manifests.dataset("plants", {"url": f"{release.files.url}/plants.csv"}, count=1),
        manifests.dataset("untrusted", {"url": f"{release.untrusted.url}/plants.csv"}),
        *QUESTIONS,
    )

    def has_counted_all(dataset):
        return (
            is_stalled(dataset) or is_ready(dataset) and dataset["status"]["questions"]["total"] == 1 + len(QUESTIONS)
        )

    namespace.wait_for(has_counted_all, "dataset/plants")
    return namespace.wait_for(is_settled, "dataset/plants", "dataset/untrusted")


def test_a_source_is_trusted_only_if_the_bundles_authority_vouches_for_it(state):
    assert is_ready(state["dataset/plants"]), condition(state["dataset/plants"])
    stalled = condition(state["dataset/untrusted"], "Stalled")
    assert stalled.get("reason") == "SourceUnavailable" and "certificate" in stalled["message"].lower()


def test_source_jobs_and_the_operator_go_through_the_proxy_and_attempts_do_not_know_it(release, state):
    wait_until(lambda: release.webhook.messages(release.namespace), "the message", explain=release.namespace.describe)
    targets = {note["target"] for note in release.proxy.notes()}
    assert targets == {f"{NODE}:{port}" for port in (FILES_PORT, UNTRUSTED_PORT, WEBHOOK_PORT)}
    assert release.proxy.url not in json.dumps(release.namespace.jobs("attempt"))


def test_jobs_reach_the_gateway_over_tls(release, state):
    pods = [job["spec"]["template"]["spec"] for job in release.namespace.jobs()]
    urls = [each["value"] for pod in pods for each in pod["containers"][0]["env"] if each["name"] == "SONDE_GATEWAY"]
    assert {url.partition(":")[0] for url in urls} == {"https"}
    assert is_ready(state["researchquestion/tallest"])


def test_the_operator_keeps_its_records_in_a_database_whose_certificate_it_verifies(cluster, release, state):
    sessions = "SELECT bool_and(ssl) FROM pg_stat_ssl WHERE pid <> pg_backend_pid()"
    assert cluster.run("psql", "-tA", release.database, "-c", sessions).stdout.strip() == "t"


def test_no_value_from_the_data_is_in_a_status_an_event_or_a_message(release, state):
    namespace = release.namespace
    reasons = [reason_of(state[f"researchquestion/{name}"]) for name in ("tallest", "missed", "failing")]
    assert reasons == ["Succeeded", "ExpectationMissed", "RuntimeError"]
    for item in (state["researchquestion/tallest"], run_of(state, "tallest")):
        assert not item["status"].get("answer") and not item["status"].get("facts")

    namespace.wait_for_event("researchquestion/missed", "ExpectationMissed")
    messages = wait_until(lambda: release.webhook.messages(namespace), "the message")
    for place, content in {"status": state, "Events": namespace.get("events"), "webhook": messages}.items():
        assert PRIVATE not in json.dumps(content), place


def test_a_viewer_gets_the_answer_from_the_web_port_over_tls(cluster, release, state):
    namespace, run = release.namespace, run_of(state, "tallest")["metadata"]["name"]
    path = f"/api/v1/namespaces/{namespace.name}/runs/{run}/answer"
    status, body = cluster.web_get(release.address, path, token_of(namespace, "viewer"), release.authority.pem)
    assert (status, json.loads(body).get("facts")) == (200, {"soil": PRIVATE})
    assert namespace.report("plants").mentions(PRIVATE)


def test_another_namespace_is_refused_and_the_operator_has_no_rights_there(cluster, release):
    other, operator = cluster.namespace("unchosen"), f"system:serviceaccount:{SYSTEM}:sonde"
    done = other.apply(manifests.dataset("plants", manifests.in_config_map("plants")), check=False)
    assert done.returncode != 0 and f"not enabled in the namespace {other.name}" in done.stderr

    def may(namespace, action):
        return namespace.kubectl("auth", "can-i", *action.split(), "--as", operator, check=False).stdout.strip()

    for action in ("create jobs", "get configmaps", "list datasets.sonde.dev"):
        assert (may(release.namespace, action), may(other, action)) == ("yes", "no"), action


def test_retention_removes_an_upload_and_keeps_what_its_source_still_confirms(cluster, release, uploaded, state):
    namespace, before = release.namespace, state["dataset/plants"]["status"]

    def traces():
        return traces_of_upload(cluster, release)

    assert uploaded
    wait_until(lambda: not traces(), "the upload's data to go", pause=2, explain=lambda: str(traces())[:6000])
    namespace.wait_for(is_stalled, "dataset/sent")

    def was_checked_again(dataset):
        return is_ready(dataset) and dataset["status"]["snapshot"]["checkedAt"] > before["snapshot"]["checkedAt"]

    after = namespace.wait_for(was_checked_again, "dataset/plants")["dataset/plants"]["status"]
    assert after["snapshot"]["revision"] == before["snapshot"]["revision"]
    assert namespace.report("plants").mentions(PRIVATE)
