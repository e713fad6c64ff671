"""SQL on a Dataset with `live: true` runs on the database itself."""

import pytest

from tests import manifests
from tests.cluster.namespace import condition, is_ready, is_settled, run_of
from tests.cluster.sources import in_database, shop_database

REVENUE = {"sql": "SELECT sum(amount) AS revenue FROM orders"}


@pytest.fixture(scope="module")
def owner(cluster, tmp_path_factory):
    with shop_database(cluster, tmp_path_factory.mktemp("postgres")) as url:
        yield url


@pytest.fixture(scope="module")
def namespace(cluster, owner):
    namespace = cluster.namespace("live")
    namespace.apply(manifests.dataset("shop", in_database(namespace, owner, live=True), model="none"))
    return namespace


def ask_revenue(namespace, name):
    """The answer, and the Job that gave it."""
    namespace.apply(manifests.question(name, "shop", "What is the revenue?", program=REVENUE))
    state = namespace.wait_for(is_settled, f"researchquestion/{name}")
    question = state[f"researchquestion/{name}"]
    assert is_ready(question), condition(question)
    (attempt,) = run_of(state, name)["status"]["attempts"]
    return question["status"]["facts"]["revenue"], attempt["job"]


def test_sql_runs_in_a_source_job(namespace):
    revenue, job = ask_revenue(namespace, "revenue")
    assert revenue == 60
    assert job in [each["metadata"]["name"] for each in namespace.jobs("source")]
    assert namespace.jobs("attempt") == []


def test_an_equal_question_sees_a_row_that_changed_after_the_snapshot(cluster, owner, namespace):
    before, first_job = ask_revenue(namespace, "before")
    snapshot = namespace.get("sds", "shop")["status"]["snapshot"]
    cluster.run("psql", owner, "--command", "UPDATE orders SET amount = 120 WHERE id = 2")
    try:
        after, second_job = ask_revenue(namespace, "after")
    finally:
        cluster.run("psql", owner, "--command", "UPDATE orders SET amount = 20 WHERE id = 2")

    assert (before, after) == (60, 160)
    assert first_job != second_job
    assert namespace.get("sds", "shop")["status"]["snapshot"] == snapshot
