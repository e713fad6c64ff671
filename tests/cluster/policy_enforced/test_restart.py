from tests import manifests, tables
from tests.cluster.namespace import is_ready, run_of
from tests.scripted_model import narrative, program, proposal

FINISHED = "How many plants are there?"
UNDER_WAY = "How tall is the tallest plant?"


def test_a_restart_of_the_operator_repeats_no_job_and_no_model_call(cluster, model):
    frame, namespace = tables.plants(), cluster.namespace("restart")
    model.script("propose", proposal({FINISHED: ["height"]}))
    model.script("summarise", narrative("The soil matters."))
    # First, since the later prompt may recall the earlier question.
    model.script("write", program("import time\ntime.sleep(6)\nresult = df['height'].max()"), about=UNDER_WAY)
    model.script("write", program("result = len(df)"), about=FINISHED)

    namespace.apply(*manifests.csv_dataset("plants", frame, count=2, model="scripted"))
    before = namespace.wait_for_answers("plants", 2)
    namespace.apply(manifests.question("tallest", "plants", UNDER_WAY))

    def has_an_attempt(state):
        runs = [item for item in state.values() if item["spec"].get("questionRef") == {"name": "tallest"}]
        return any(each.get("job") for run in runs for each in run["status"].get("attempts", []))

    namespace.wait_until(has_an_attempt, "the program to start")
    cluster.restart_operator()
    after = namespace.wait_for_answers("plants", 3)

    assert is_ready(after["researchquestion/tallest"])
    assert run_of(after, "tallest")["status"]["facts"] == {"result": frame["height"].max()}
    assert (len(namespace.jobs("source")), len(namespace.jobs("attempt"))) == (1, 3)
    assert [len(model.requests(step)) for step in ("propose", "route", "write", "correct")] == [1, 2, 2, 0]
    prompts = [request["prompt"] for request in model.requests()]
    assert len(prompts) == len(set(prompts))
    for key in (key for key in before if key.startswith(("researchquestion/", "analysisrun/"))):
        assert after[key]["status"] == before[key]["status"], key
