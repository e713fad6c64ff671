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
    assert any(EMBEDDING.search(row) for row in rows()), "each insight has an embedding"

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
