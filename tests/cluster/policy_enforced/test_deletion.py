import re
import secrets

from tests import manifests, tables
from tests.cluster.namespace import is_ready, is_settled
from tests.processes import wait_until

EMBEDDING = re.compile(r"\[(?:[-.\de]+,){383}[-.\de]+\]")


def test_deleting_a_dataset_removes_what_it_stored_and_nothing_of_its_twin(cluster):
    # Whatever the schema and the layout are, all that is stored names the namespace or this column.
    namespace, column = cluster.namespace("deletion"), f"height_{secrets.token_hex(4)}"
    frame = tables.plants().rename(columns={"height": column})
    source = manifests.in_config_map("plants")

    def rows():
        return [row for row in cluster.database_dump().splitlines() if column in row or namespace.name in row]

    def files():
        return cluster.stored_files(column, namespace.name)

    namespace.apply(
        *manifests.csv_dataset("plants", frame, count=1, model="none"),
        manifests.dataset("twin", source, count=1, model="none"),
    )
    namespace.wait_for(is_ready, "dataset/plants", "dataset/twin")
    assert files()
    wait_until(lambda: any(EMBEDDING.search(row) for row in rows()), "an insight's embedding")

    namespace.kubectl("delete", "sds/plants", "--timeout", "2m")
    count = {"sql": "SELECT count(*) AS plants FROM data"}
    namespace.apply(manifests.question("count", "twin", "How many are there?", program=count))
    question = namespace.wait_for(is_settled, "researchquestion/count")["researchquestion/count"]
    assert question["status"].get("facts") == {"plants": len(frame)}, question["status"]
    namespace.wait_for_answers("twin", 2)
    namespace.report("twin").assert_agrees_with(frame)

    namespace.kubectl("delete", "sds/twin", "srq/count", "--ignore-not-found", "--timeout", "2m")
    namespace.wait_until(lambda state: not state, "the questions, runs and Jobs to go")
    wait_until(
        lambda: not rows() and not files(), "the records to go", 60, explain=lambda: str(files() + rows())[:6000]
    )


def test_a_deletion_while_postgres_is_down_outlives_a_restart_of_the_operator(cluster):
    namespace = cluster.namespace("deletion")
    dataset = manifests.csv_dataset("plants", tables.plants(), model="none")

    def record():
        return cluster.query(f"SELECT id FROM datasets WHERE namespace = '{namespace.name}'")

    namespace.apply(*dataset)
    namespace.wait_for(is_ready, "dataset/plants")
    deleted = record()
    try:
        cluster.stop("statefulset/sonde-postgres")
        namespace.kubectl("delete", "sds/plants", "--timeout", "1m")
        cluster.stop("deployment/sonde")
        namespace.apply(*dataset)
    finally:
        for workload in ("statefulset/sonde-postgres", "deployment/sonde"):
            cluster.start(workload)

    namespace.wait_for(is_ready, "dataset/plants")
    assert deleted and record() not in ("", deleted)
    wait_until(lambda: not cluster.stored_files(deleted), "the deleted Dataset's files to go")
