from tests.cluster.doctor import examine, troubles


def policy(**rules):
    spec = {"podSelector": {}, "policyTypes": ["Ingress", "Egress"], **rules}
    return {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": "own"}, "spec": spec}


def test_all_is_well_even_in_a_namespace_that_denies_by_default(cluster):
    namespace = cluster.namespace("doctor")
    namespace.apply(policy())
    checks = examine(namespace)
    assert troubles(checks) == {}
    assert {"Operator", "Admission policy", "NetworkPolicy", "Inner wall"} <= set(checks)


def test_a_tenants_policy_that_opens_the_outer_wall_is_found(cluster):
    namespace = cluster.namespace("doctor")
    namespace.apply(policy(egress=[{}]))
    assert list(troubles(examine(namespace))) == ["NetworkPolicy"]


def test_an_image_that_cannot_be_had_is_named(cluster):
    checks = examine(cluster.namespace("doctor"), "--image", "NOT AN IMAGE")
    assert checks["NetworkPolicy"]["status"] == "failed"
    assert "NOT AN IMAGE" in checks["NetworkPolicy"]["message"]
