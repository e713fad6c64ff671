"""From an upload to a report through the API alone. `orders` stays as it is; tests that write use `plants`."""

import json
import re
from xml.etree import ElementTree

import pytest
import yaml

from tests import tables
from tests.cluster.api import names, next_change, resets, service
from tests.cluster.namespace import condition, is_ready, is_settled, is_stalled
from tests.processes import wait_until
from tests.reports import Page

MANAGED_BY = "app.kubernetes.io/managed-by"
REGION, SHIPPING = "How does amount differ by region?", "How does shipping change with weight?"
TOTAL, BROKEN = "What do the orders come to?", "What is each order divided by nothing?"
SUM = {"sql": "SELECT sum(amount) AS total FROM orders"}
DIVIDE = {"python": "print('dividing')\nresult = len(df) / 0"}
COUNT = {"sql": "SELECT count(*) AS plants FROM data"}
ROUTES = {
    "GET": """rights datasets datasets/N datasets/N/yaml datasets/N/profile datasets/N/suggestions datasets/N/insights
        datasets/N/changes datasets/N/trials datasets/N/report datasets/N/report/N/N datasets/N/watch questions
        questions/N questions/N/yaml runs runs/N runs/N/yaml runs/N/answer runs/N/chart runs/N/table.csv findings""",
    "POST": "uploads datasets databases datasets/N/generate datasets/N/report questions runs runs/N/cancel",
    "DELETE": "datasets/N questions/N",
}


@pytest.fixture(scope="module")
def namespace(cluster):
    return cluster.namespace("api")


@pytest.fixture(scope="module")
def api(cluster, namespace):
    with service(cluster) as nobody:
        api = nobody.as_new(namespace, "editor", "sonde-editor")
        api.add_dataset("orders", tables.orders(), count=2)
        api.add_dataset("plants", tables.plants(), count=1)
        api.ask("total", "orders", TOTAL, program=SUM)
        api.ask("broken", "orders", BROKEN, program=DIVIDE)

        def has_settled_all(item):
            return is_ready(item) and item["status"].get("questions") == {"total": 4, "answered": 3, "failed": 1}

        api.wait_for(has_settled_all, "datasets/orders")
        api.wait_for_answers("plants", 1)
        yield api


@pytest.fixture(scope="module")
def region(api):
    """The path of the run behind a finding."""
    (finding,) = [each for each in api.get("datasets/orders/insights")["items"] if each["question"] == REGION]
    return f"runs/{finding['run']}"


def wait_until_gone(api, path):
    wait_until(lambda: api.request("GET", path).status == 404, f"{path} to go", pause=0.2)


def test_the_description_has_every_route(api):
    document = api.get("/api/openapi.json")
    paths = {re.sub(r"\{.+?\}", "N", path): item for path, item in document["paths"].items()}
    wanted = [(method, f"/api/v1/namespaces/N/{path}") for method, words in ROUTES.items() for path in words.split()]
    wanted += [(method, "/api/v1/session") for method in ROUTES]
    assert document["openapi"].startswith("3.")
    assert [(method, path) for method, path in wanted if method.lower() not in paths.get(path, {})] == []


def test_an_upload_is_given_an_id_of_its_own(api):
    first, second = (api.upload("same.csv", frame) for frame in (tables.trips(), tables.weather()))
    assert (first["filename"], first["bytes"]) == ("same.csv", len(tables.trips().to_csv(index=False).encode()))
    assert first["id"] != second["id"]


def test_what_the_api_makes_is_what_kubectl_shows(api, namespace, region):
    for path, kind in (("datasets/orders", "sds"), ("questions/total", "srq"), (region, "srun")):
        served, shown = api.get(path), namespace.get(kind, path.split("/")[1])
        for field in ("apiVersion", "kind", "spec", "status"):
            assert served[field] == shown[field], path
        assert served["metadata"]["uid"] == shown["metadata"]["uid"]
    assert {"orders", "plants"} <= set(names(api.get("datasets")["items"]))


def test_the_profile_describes_the_uploaded_table(api):
    (table,) = api.get("datasets/orders/profile")["tables"]
    assert (table["name"], table["rows"]) == ("orders", 600)
    assert {column["name"]: column["nulls"] for column in table["columns"]} == tables.orders().isna().sum().to_dict()


def test_an_answer_ties_each_number_to_a_fact(api):
    answer = api.get(f"{api.run_of('total')}/answer")
    assert (answer["status"], answer["chart"]) == ("succeeded", None)
    assert answer["facts"] == {"total": pytest.approx(tables.orders()["amount"].sum())}
    assert "".join(span["text"] for span in answer["summary"]) == answer["answer"]
    assert [span["fact"] for span in answer["summary"] if span.get("fact")] in (["total"], ["total[1]"])
    assert [(each["reason"], each["program"]) for each in answer["attempts"]] == [("Succeeded", SUM["sql"])]


def test_a_failed_answer_has_its_traceback_and_what_was_printed(api):
    answer = api.get(f"{api.run_of('broken')}/answer")
    (attempt,) = answer["attempts"]
    assert (answer["status"], answer["reason"], attempt["printed"]) == ("failed", "RuntimeError", "dividing\n")
    assert "result = len(df) / 0" in attempt["traceback"]


def test_a_chart_has_a_titled_point_for_each_value(api, region):
    chart = api.fetch(f"{region}/chart")
    assert (api.get(f"{region}/answer")["chart"], chart.headers.get_content_type()) == ("svg", "image/svg+xml")
    points = [each for each in ElementTree.fromstring(chart.text).iter() if "point" in each.get("class", "").split()]
    titles = [point.findtext(".//{*}title") for point in points]
    assert len(titles) == 4
    assert any("west" in title and "140" in title for title in titles), titles


def test_a_run_with_no_chart_says_so(api):
    assert "chart" in api.request("GET", f"{api.run_of('total')}/chart").cause(404)


def test_lists_are_narrowed_to_a_dataset_or_a_question_and_tell_peoples_questions_from_sondes(api):
    questions = api.get("questions", dataset="orders")["items"]
    makers = {each["spec"]["question"]: each["metadata"].get("labels", {}).get(MANAGED_BY) for each in questions}
    assert makers == {REGION: "sonde", SHIPPING: "sonde", TOTAL: None, BROKEN: None}
    assert names(api.get("runs", question="total")["items"]) == [api.run_of("total").removeprefix("runs/")]


def test_the_report_has_the_insights_and_serves_each_file_that_it_lists(api):
    index = api.get("datasets/orders/report")
    assert index["revision"] == api.get("datasets/orders")["status"]["report"]["revision"]
    assert {"report.html", "report.md", "report.json", "findings.html", "trials.jsonl"} <= set(index["files"])
    files = {file: api.fetch(f"datasets/orders/report/{index['revision']}/{file}") for file in index["files"]}
    findings = files["report.json"].json()["findings"]

    assert sorted(finding["question"] for finding in findings) == sorted([REGION, SHIPPING, TOTAL])
    assert api.get("datasets/orders/insights")["items"] == findings
    assert api.get("datasets/orders/changes")["items"] == []
    assert files["report.html"].headers.get_content_type() == "text/html"
    assert BROKEN in Page(files["report.html"].text).text
    assert "attachment" not in files["report.html"].headers.get("Content-Disposition", "")

    download = api.fetch("datasets/orders/report/latest/report.html", download="true")
    assert download.headers.get_content_disposition() == "attachment"
    assert download.text == files["report.html"].text


def test_the_trials_are_a_line_for_each_run(api):
    trials = [json.loads(line) for line in api.fetch("datasets/orders/trials").text.splitlines()]
    expected = [(REGION, "succeeded"), (SHIPPING, "succeeded"), (TOTAL, "succeeded"), (BROKEN, "failed")]
    assert sorted((trial["question"], trial["status"]) for trial in trials) == sorted(expected)


def test_yaml_holds_nothing_of_this_cluster_and_can_be_applied_again(api, namespace):
    for path in ("datasets/orders", "questions/total", api.run_of("total")):
        text, item = api.fetch(f"{path}/yaml").text, api.get(path)
        manifest = yaml.safe_load(text)
        assert manifest.keys() == {"apiVersion", "kind", "metadata", "spec"}
        assert manifest["metadata"].keys() <= {"name", "namespace", "labels", "annotations"}
        applied = namespace.kubectl("apply", "--dry-run=server", "-f", "-", "-o", "json", stdin=text)
        applied = json.loads(applied.stdout)
        assert (applied["metadata"]["uid"], applied["spec"]) == (item["metadata"]["uid"], item["spec"])


def test_findings_are_searched_by_meaning(api):
    expected = {
        "Which part of the country spends the most money?": ("orders", REGION),
        "Do heavier parcels cost more to deliver?": ("orders", SHIPPING),
        "What kind of earth makes seedlings grow tall?": ("plants", "How does height differ by soil?"),
    }

    def nearest():
        found = {text: api.get("findings", q=text, limit=1)["items"] for text in expected}
        return {text: [(each["dataset"], each["question"]) for each in items] for text, items in found.items()}

    # A finding is embedded some time after it is made.
    wait_until(
        lambda: nearest() == {text: [best] for text, best in expected.items()}, "the search", 60, explain=nearest
    )
    assert "west" in api.get("findings", q=REGION)["items"][0]["summary"]


def test_with_no_search_the_findings_are_each_datasets_best(api):
    best = [each for page in api.pages("findings", top=1, limit=1) for each in page]
    summaries = {each["dataset"]: each["summary"] for each in best}
    assert sorted(each["dataset"] for each in best) == ["orders", "plants"]
    own = [each for each in api.get("datasets/orders/insights")["items"] if each["asked_by"] == "sonde"]
    assert summaries["orders"] == own[0]["summary"]


def test_a_list_shows_a_resource_as_fetching_it_does(api):
    def content(item):
        return (
            item["apiVersion"],
            item["kind"],
            item["metadata"]["uid"],
            item["spec"]["source"],
            item["status"]["snapshot"],
        )

    (listed,) = [item for item in api.get("datasets")["items"] if item["metadata"]["name"] == "orders"]
    assert content(listed) == content(api.get("datasets/orders"))
    assert "managedFields" not in listed["metadata"]


def test_a_list_is_paged(cluster, api):
    # Suspended, so that they cost no Job.
    shelf = api.as_new(cluster.namespace("paging"), "editor", "sonde-editor")
    wanted = [f"table-{number}" for number in range(5)]
    for name in wanted:
        shelf.add_dataset(name, tables.plants(10), suspend=True)
    assert [names(page) for page in shelf.pages("datasets", limit=2)] == [wanted[:2], wanted[2:4], wanted[4:]]
    assert [names(page) for page in shelf.pages("datasets")] == [wanted]

    pages = api.pages("questions", dataset="orders", limit=3)
    assert max(map(len, pages)) <= 3
    assert names(each for page in pages for each in page) == names(api.get("questions", dataset="orders")["items"])


def test_a_screened_suggestion_is_answered_with_no_model(api):
    suggestions = api.get("datasets/plants/suggestions")
    assert suggestions["questions"]
    spec = {"datasetRef": {"name": "plants"}} | {
        key: suggestions["screened"][0][key] for key in ("question", "program")
    }
    name = api.create("questions", {"spec": spec})["metadata"]["name"]
    assert is_ready(api.wait_for(is_settled, f"questions/{name}"))


def test_a_person_starts_a_run_of_their_own(api):
    api.ask("again", "plants", "How many plants are there, again?", program=COUNT)
    name = api.create("runs", {"spec": {"questionRef": {"name": "again"}}})["metadata"]["name"]
    assert is_ready(api.wait_for(is_settled, f"runs/{name}"))
    assert api.get(f"runs/{name}/answer")["facts"] == {"plants": 300}
    assert name in names(api.get("runs", question="again")["items"])


def test_cancelling_a_slow_program_stalls_its_run_and_ends_its_job(api, namespace):
    program = {"python": "import time\ntime.sleep(600)\nresult = 1"}
    api.ask("slow", "plants", "Is it over yet?", program=program, limits={"timeoutSeconds": 900})
    run = api.run_of("slow")

    def has_a_job(item):
        return any(attempt.get("job") for attempt in item.get("status", {}).get("attempts", []))

    job = "job/" + api.wait_for(has_a_job, run)["status"]["attempts"][0]["job"]
    wait_until(lambda: job in namespace.look(), "the Job")
    api.request("POST", f"{run}/cancel").expect(200)
    cancelled = api.wait_for(is_settled, run)
    assert (is_stalled(cancelled), condition(cancelled)["reason"]) == (True, "Cancelled")
    namespace.wait_until(lambda state: job not in state, "the Job to go")


def test_a_watch_follows_one_dataset_and_catches_up_after_a_reconnect(api):
    with api.watch("plants") as messages:
        start = resets(messages)
        assert names(start["Dataset"]) == ["plants"]
        assert {each["spec"]["datasetRef"]["name"] for each in start["ResearchQuestion"]} == {"plants"}
        assert {each["status"]["dataset"] for each in start["AnalysisRun"]} == {"plants"}
        api.ask("watched", "plants", "How many plants are watched?", program=COUNT)
        answered = next_change(messages, "applied", "ResearchQuestion", "watched", is_settled)
        assert answered["status"]["facts"] == {"plants": 300}

    api.request("DELETE", "questions/watched").expect(200, 202, 204)
    wait_until_gone(api, "questions/watched")
    api.ask("missed", "plants", "How many plants were missed?", program=COUNT)
    # A watch starts from the API server's cache, which has the run's result once the question has it.
    api.wait_for(is_ready, "questions/missed")
    run = api.get(api.run_of("missed"))

    with api.watch("plants") as messages:
        start = resets(messages)
        assert {"watched", "missed"} & set(names(start["ResearchQuestion"])) == {"missed"}
        assert run["metadata"]["name"] in names(filter(is_ready, start["AnalysisRun"]))
        api.request("DELETE", "questions/missed").expect(200, 202, 204)
        assert next_change(messages, "deleted", "ResearchQuestion", "missed")


def test_a_dataset_is_given_questions_rebuilt_and_deleted(api):
    api.add_dataset("weather", tables.weather())
    api.wait_for(is_ready, "datasets/weather")
    changed = api.request("POST", "datasets/weather/generate", {"count": 1}).expect(200).json()
    assert changed["spec"]["questions"]["count"] == 1
    before = api.wait_for_answers("weather", 1)

    def is_checked_again(item):
        snapshot = item["status"].get("snapshot", {})
        return is_ready(item) and snapshot not in ({}, before["status"]["snapshot"])

    for body, annotation in (({}, "sonde.dev/refresh"), ({"force": True}, "sonde.dev/force")):
        asked = api.request("POST", "datasets/weather/report", body).expect(200).json()
        assert annotation in asked["metadata"]["annotations"]
    api.wait_for(is_checked_again, "datasets/weather")

    api.request("DELETE", "datasets/weather").expect(200, 202, 204)
    for path in ("datasets/weather", "datasets/weather/report", "datasets/weather/profile"):
        wait_until_gone(api, path)
    assert "weather" not in [each["dataset"] for each in api.get("findings", q="It grows warmer")["items"]]
