"""`kubectl sonde`, as an editor who has only a token, in namespaces that start with no Dataset."""

import json
import os
import re
from urllib.parse import urlsplit

import pytest
import yaml

from tests import tables
from tests.cluster.api import HANDSHAKE, names, new_token, next_change, resets, service
from tests.cluster.cluster import ENTER, NODE
from tests.cluster.namespace import is_ready
from tests.cluster.servers import serve
from tests.processes import background, free_port, run, wait_until
from tests.reports import Report

REGION = "How does amount differ by region?"
COUNT = "SELECT count(*) AS orders FROM data"
DIVIDE = "print('dividing')\nresult = len(df) / 0"


class Plugin:
    """Its kubeconfig has the contexts `home`, the current one, and `away`, where the user has no rights."""

    def __init__(self, namespace, folder):
        self.namespace, self.folder = namespace, folder
        (folder / "bin").mkdir()
        (folder / "bin/kubectl-sonde").symlink_to(namespace.cluster.binary)
        config = json.loads(namespace.kubectl("config", "view", "--minify", "--flatten", "-o", "json").stdout)
        config["users"][0]["user"] = {"token": new_token(namespace, "editor", "sonde-editor")}
        login = config["contexts"][0]["context"]
        places = {"home": namespace.name, "away": "default"}
        config["contexts"] = [{"name": name, "context": login | {"namespace": each}} for name, each in places.items()]
        for name in places:
            (folder / name).write_text(json.dumps(config | {"current-context": name}))

    def command(self, *arguments, kubeconfig="home"):
        """With no kubeconfig, it is the administrator's."""
        login = ("env", f"KUBECONFIG={self.folder / kubeconfig}") if kubeconfig else ()
        return (
            "env",
            f"PATH={self.folder / 'bin'}:{os.environ['PATH']}",
            *ENTER,
            *login,
            "kubectl",
            "sonde",
            *arguments,
        )

    def __call__(self, *arguments, kubeconfig="home", check=True):
        return run(*self.command(*arguments, kubeconfig=kubeconfig), check=check, cwd=self.folder)

    def ask(self, text, file, source, *flags, check=True):
        (self.folder / file).write_text(source)
        return self("ask", "orders", text, "--program", file, *flags, check=check)


@pytest.fixture(scope="module")
def sonde(cluster, tmp_path_factory):
    sonde = Plugin(cluster.namespace("plugin"), tmp_path_factory.mktemp("plugin"))
    tables.orders().to_csv(sonde.folder / "orders.csv", index=False)
    sonde("upload", "orders.csv", "--questions", 2, "--wait")
    return sonde


@pytest.fixture(scope="module")
def failure(sonde):
    return sonde.ask("What is each order divided by nothing?", "divide.py", DIVIDE, "-o", "json", check=False)


@pytest.fixture(scope="module")
def ui(cluster, tmp_path_factory):
    """`sonde ui` in a namespace of its own: a client with no key, the URL that it printed, and the plugin."""
    sonde = Plugin(cluster.namespace("ui"), tmp_path_factory.mktemp("ui"))
    port, log = free_port(), sonde.folder / "log"
    with service(cluster) as api, background(*sonde.command("ui", "--port", port, "--no-open"), log=log) as process:

        def printed_url():
            assert process.poll() is None, log.read_text()
            return re.search(rf"(?m)^http://127\.0\.0\.1:{port}/\S+\n", log.read_text())

        url = wait_until(printed_url, "the URL", pause=0.1, explain=log.read_text)[0].strip()
        yield api.within(sonde.namespace).on_loopback(port), urlsplit(url), sonde


@pytest.fixture(scope="module")
def browser(ui):
    """A client that has opened the URL, and sends what a browser then would."""
    keyless, url, _ = ui
    opened = keyless.request("GET", f"{url.path}?{url.query}").expect(200, 302, 303, 307)
    return keyless.sending(opened.cookie() | {"Origin": keyless.origin})


def test_an_upload_that_waits_leaves_a_ready_dataset_named_after_the_file(sonde):
    dataset = sonde.namespace.get("sds/orders")
    assert is_ready(dataset), dataset["status"]
    assert dataset["spec"]["source"].keys() == {"upload"}
    assert (dataset["spec"]["questions"]["count"], dataset["status"]["snapshot"]["rows"]) == (2, 600)


def test_an_upload_goes_through_the_kubeconfigs_proxy_and_never_round_it(sonde, tmp_path):
    config = json.loads((sonde.folder / "home").read_text())
    place = config["clusters"][0]["cluster"]
    tables.plants().to_csv(sonde.folder / "proxied.csv", index=False)
    with serve("proxy", tmp_path, "127.0.0.1", free_port(), ENTER) as proxy:
        # Only the proxy knows this port, so that a direct connection fails.
        real, place["server"] = urlsplit(place["server"]).netloc, f"https://{NODE}:{free_port()}"
        (tmp_path / "allowed").write_text(f"{urlsplit(place['server']).netloc}={real}")
        place["proxy-url"] = proxy.url
        (sonde.folder / "proxied").write_text(json.dumps(config))
        sonde("upload", "proxied.csv", "--questions", 0, "--wait", kubeconfig="proxied")
    assert sonde.namespace.get("sds/proxied")["status"]["snapshot"]["rows"] == len(tables.plants())


def test_uploading_under_the_same_name_points_the_dataset_at_the_new_file(sonde):
    uids = set()
    for rows in (100, 200):
        tables.plants(rows).to_csv(sonde.folder / "garden.csv", index=False)
        sonde("upload", "garden.csv", "--name", "plants", "--questions", 0, "--wait")
        dataset = sonde.namespace.get("sds/plants")
        assert dataset["status"]["snapshot"]["rows"] == rows
        uids.add(dataset["metadata"]["uid"])
    assert len(uids) == 1


@pytest.mark.parametrize(("file", "content"), [("absent.csv", None), ("notes.exe", "a\n1\n"), ("blank.csv", "")])
def test_a_file_that_cannot_be_uploaded_makes_no_dataset(sonde, file, content):
    if content is not None:
        (sonde.folder / file).write_text(content)
    done = sonde("upload", file, check=False)
    assert done.returncode > 0
    assert {"absent.csv": "absent.csv", "notes.exe": "exe", "blank.csv": "empty"}[file] in done.stderr
    assert file.split(".")[0] not in names(sonde.namespace.get("sds")["items"])


def test_an_answer_is_printed_as_text(sonde):
    assert "600" in sonde.ask("How many orders are there?", "count.sql", COUNT).stdout


@pytest.mark.parametrize(("form", "parse"), [("json", json.loads), ("yaml", yaml.safe_load)], ids=["json", "yaml"])
def test_an_answer_is_printed_as_a_document_that_names_its_question(sonde, form, parse):
    text = f"How many orders are there, in {form}?"
    printed = sonde.ask(text, "count.sql", COUNT, "-o", form).stdout
    answer = parse(printed)
    assert printed.startswith("{") == (form == "json")
    assert (answer["status"], answer["facts"]) == ("succeeded", {"orders": 600})
    assert sonde.namespace.get("srq", answer["name"])["spec"]["question"] == text


def test_a_follow_up_names_the_earlier_question_and_saves_its_chart(sonde):
    earlier = json.loads(sonde.ask("How many came in?", "count.sql", COUNT, "-o", "json").stdout)["name"]
    recipe = json.dumps({"compare": {"measure": "weight", "by": "region"}})
    flags = ("--follow-up", earlier, "--chart", "weights.svg", "-o", "json")
    name = json.loads(sonde.ask("And their weight by region?", "compare.json", recipe, *flags).stdout)["name"]
    assert sonde.namespace.get("srq", name)["spec"]["followUp"] == {"name": earlier}
    assert "<svg" in (sonde.folder / "weights.svg").read_text()


def test_a_failing_question_exits_with_its_cause(failure):
    assert failure.returncode > 0
    assert "ZeroDivisionError" in failure.stderr
    assert json.loads(failure.stdout)["status"] == "failed"


def test_the_logs_of_a_question_or_its_run_show_the_program_its_failure_and_what_it_printed(sonde, failure):
    question = json.loads(failure.stdout)["name"]
    for name in (question, sonde.namespace.get("srq", question)["status"]["runRef"]["name"]):
        logs = sonde("logs", name).stdout
        assert "result = len(df) / 0" in logs
        assert "ZeroDivisionError" in logs
        assert "dividing" in logs.replace("print('dividing')", "")


def test_the_tree_has_every_question_and_run_and_its_watch_ends_when_they_have_settled(sonde, failure):
    assert "orders" in sonde("tree", "orders", "--watch").stdout
    tree = sonde("tree", "orders").stdout
    questions = sonde.namespace.get("srq", "--field-selector", "spec.datasetRef.name=orders")["items"]
    assert len(questions) >= 3
    assert [each for each in questions if each["status"]["runRef"]["name"] not in tree] == []
    assert "RuntimeError" in tree


def test_the_report_is_fetched_into_a_folder(sonde):
    sonde("report", "orders", "--out", "fetched")
    assert Report(sonde.folder / "fetched").finding(REGION)["facts"]["top_group"] == "west"


def test_findings_are_listed_cut_to_the_best_and_searched(sonde):
    sonde("tree", "orders", "--watch")
    sonde("report", "orders", "--out", "ranked")
    # The start of each, as a narrow terminal may cut the rest.
    findings = Report(sonde.folder / "ranked").findings
    starts = [finding["summary"][:25] for finding in findings]
    own = next(start for start, finding in zip(starts, findings, strict=True) if finding["asked_by"] == "sonde")
    every, best = (sonde("findings", "--top", top).stdout for top in (20, 1))
    assert [start for start in starts if start not in every] == []
    assert {start for start in starts if start in best} == {own}
    assert "orders" in best

    def finds_shipping():
        return "Mean shipping rises" in sonde("findings", "--search", "Do heavy parcels cost more to deliver?").stdout

    wait_until(finds_shipping, "the finding's embedding", timeout=60)


def test_only_who_may_see_every_namespace_lists_the_findings_of_all(sonde):
    everywhere = sonde("findings", "-A", "--top", 20, kubeconfig=None).stdout
    assert sonde.namespace.name in everywhere
    assert "Mean amount is highest" in everywhere
    refused = sonde("findings", "-A", check=False)
    assert refused.returncode > 0
    assert "forbidden" in refused.stderr.lower()


def test_the_trials_of_a_dataset_or_of_the_namespace_are_json_lines(sonde):
    for arguments in (["orders"], []):
        trials = [json.loads(line) for line in sonde("trials", *arguments).stdout.splitlines()]
        assert (REGION, "succeeded") in [(trial["question"], trial["status"]) for trial in trials]


def test_the_context_and_the_namespace_are_chosen_before_or_after_the_command(sonde):
    for flags in (("--context", "home"), ("-n", sonde.namespace.name)):
        assert "orders" in sonde(*flags, "tree", "orders", kubeconfig="away").stdout
        assert "orders" in sonde("tree", "orders", *flags, kubeconfig="away").stdout
    for context, cause in (("away", "forbidden"), ("absent", "absent")):
        done = sonde("tree", "orders", "--context", context, check=False)
        assert done.returncode > 0
        assert cause in done.stderr.lower()


@pytest.mark.parametrize("command", ["tree", "logs", "report", "trials"])
def test_an_unknown_name_is_an_error_that_gives_it_back(sonde, command):
    done = sonde(command, "absent", check=False)
    assert done.returncode > 0
    assert "absent" in done.stderr


def test_the_ui_serves_nothing_of_the_cluster_without_its_key(ui):
    keyless, url, _ = ui
    assert keyless.request("GET", "datasets").status == 401
    assert keyless.request("POST", "uploads?filename=plants.csv", b"a,b\n1,2\n").status == 401
    assert keyless.sending(HANDSHAKE).request("GET", "datasets/plants/watch").status == 401
    mistyped = keyless.request("GET", f"{url.path}?{url.query[:-1]}")
    assert keyless.sending(mistyped.cookie()).request("GET", "datasets").status == 401


def test_the_ui_serves_the_app_with_no_sign_in_and_refuses_other_sites(browser):
    assert browser.fetch("/").headers.get_content_type() == "text/html"
    session = browser.get("/api/v1/session")
    assert (session["local"], session["namespace"]) == (True, browser.namespace)
    foreign = browser.sending({"Origin": "http://elsewhere.example"})
    assert foreign.request("POST", "uploads?filename=plants.csv", b"a,b\n1,2\n").status == 403


def test_the_ui_takes_a_file_to_its_report_with_the_users_own_login(ui, browser):
    sonde = ui[-1]
    assert browser.get("datasets")["items"] == []
    assert browser.get("rights") == {"edit": True}
    browser.add_dataset("plants", tables.plants())
    browser.wait_for(is_ready, "datasets/plants")
    with browser.watch("plants") as messages:
        assert names(resets(messages)["Dataset"]) == ["plants"]
        browser.ask("soil", "plants", "Why?", program={"recipe": {"compare": {"measure": "height", "by": "soil"}}})
        assert next_change(messages, "applied", "ResearchQuestion", "soil", is_ready)
    browser.wait_for_answers("plants", 1)
    assert names(browser.get("datasets")["items"]) == names(sonde.namespace.get("sds")["items"]) == ["plants"]
    assert browser.get("datasets/plants/profile")["tables"][0]["rows"] == 300

    # The API server's proxy rewrites whatever it takes for HTML.
    with service(sonde.namespace.cluster) as api:
        direct = api.as_new(sonde.namespace, "viewer", "sonde-viewer")
        relayed, original = (each.fetch("datasets/plants/report/latest/report.html") for each in (browser, direct))
    assert (relayed.headers.get_content_type(), relayed.text) == ("text/html", original.text)
    assert relayed.headers["Content-Security-Policy"] == original.headers["Content-Security-Policy"]
