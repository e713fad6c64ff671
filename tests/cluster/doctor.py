"""`sonde doctor` on the cluster."""

import json

from tests.processes import wait_until


def examine(namespace, *flags):
    """Each check by its name. Nothing may be left behind."""
    cluster = namespace.cluster
    namespace.wait_for_account()
    done = cluster.run(cluster.binary, "doctor", "-n", namespace.name, "-o", "json", *flags, check=False)
    assert done.stdout, done.stderr
    checks = {check["name"]: check for check in json.loads(done.stdout)}
    assert (done.returncode == 0) == all(check["status"] != "failed" for check in checks.values())
    wait_until(lambda: "sonde-doctor" not in namespace.kubectl("get", "jobs,pods,networkpolicies").stdout, "clean-up")
    return checks


def troubles(checks):
    return {name: check["message"] for name, check in checks.items() if check["status"] != "ok"}
