from tests.cluster.containment import Containment
from tests.cluster.doctor import examine, troubles
from tests.cluster.pods import ATTEMPT_LABELS, start_pods


class TestBehindTheInnerWallAlone(Containment):
    def test_the_policy_is_there_and_stops_nothing(self, trial):
        (labelled,) = start_pods(trial.namespace, labelled=ATTEMPT_LABELS)
        assert trial.namespace.get("networkpolicies")["items"]
        assert labelled.reaches(trial.bystander.address)


def test_doctor_finds_that_policy_is_ignored(cluster):
    found = troubles(examine(cluster.namespace("doctor")))
    assert list(found) == ["NetworkPolicy"]
    assert "not enforced" in found["NetworkPolicy"]
