"""The local cluster, with Sonde installed on it."""

import contextlib
import functools
import json
import os
import re
import secrets
import sys
from pathlib import Path

import yaml

from tests.cluster.namespace import Namespace
from tests.cluster.watch import watching
from tests.processes import ROOT, run, wait_until, web_server

SCRIPT = ROOT / "hack/cluster"
CHART = ROOT / "charts/sonde"
ENTER = (SCRIPT, "exec")
NODE = "10.244.0.1"  # Pods reach servers that the tests start at this address.
SYSTEM = "sonde-system"
KEEP = os.environ.get("SONDE_KEEP_CLUSTER") == "1"
OPERATOR = "app.kubernetes.io/name=sonde,app.kubernetes.io/component=operator"
PODS_OF = {"deployment/sonde": OPERATOR, "statefulset/sonde-postgres": "app.kubernetes.io/component=postgres"}
GET = """
import http.client, json, ssl, sys
host, path, token, authority = json.load(sys.stdin)
if authority:
    connection = http.client.HTTPSConnection(host, timeout=30, context=ssl.create_default_context(cadata=authority))
else:
    connection = http.client.HTTPConnection(host, timeout=30)
connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
response = connection.getresponse()
print(json.dumps([response.status, response.read().decode(errors="replace")]))
"""


def running_cluster_enforces_policy():
    """None when no cluster is up."""
    state = run(SCRIPT, "state", check=False)
    return Path(state.stdout.strip(), "log/network-policy").exists() if state.returncode == 0 else None


@contextlib.contextmanager
def started(binary, folder, *, enforce_policy):
    """A cluster that has the images. Only a kept one may have Sonde on it."""
    cluster = Cluster(binary, folder)
    try:
        if not KEEP or running_cluster_enforces_policy() != enforce_policy:
            run(SCRIPT, "up", *([] if enforce_policy else ["--no-network-policy"]), timeout=1800)
        run(ROOT / "hack/images", env=os.environ | {"SONDE_BINARIES": str(binary.parent)}, timeout=1800)
        with cluster.watch("/apis/batch/v1/jobs") as cluster.jobs:
            yield cluster
    finally:
        if KEEP:
            cluster.delete_namespaces()
        else:
            run(SCRIPT, "down")


@contextlib.contextmanager
def installed(binary, folder, values, *, enforce_policy):
    with started(binary, folder, enforce_policy=enforce_policy) as cluster:
        cluster.begin(values)
        yield cluster


class Cluster:
    def __init__(self, binary, folder):
        self.binary, self.folder = binary, folder
        self.system = Namespace(self, SYSTEM)
        self._namespaces = []
        self.jobs = None  # A watch on every Job, once the cluster is up.

    def run(self, *command, **options):
        return run(*ENTER, *command, **options)

    def kubectl(self, *arguments, **options):
        return self.run("kubectl", *arguments, **options)

    def serve(self, name, *command, url):
        return web_server(*command, url=url, log=self.folder / f"{name}.log", through=ENTER)

    def watch(self, path):
        return watching(self, path, ENTER)

    def namespace(self, name):
        # A kept cluster may still hold one from the last run.
        namespace = Namespace(self, f"{name}-{secrets.token_hex(3)}")
        namespace.create()
        self._namespaces.append(namespace.name)
        return namespace

    def delete_namespaces(self):
        if self._namespaces:
            self.kubectl("delete", "namespaces", *self._namespaces, "--wait=false", check=False)

    @functools.cached_property
    def packaged_chart(self):
        run(ROOT / "hack/release", "chart", cwd=self.folder, env=os.environ | {"SONDE_REGISTRY": ""})
        (package,) = self.folder.glob("dist/*.tgz")
        return package

    def begin(self, values):
        """The first install."""
        self.system.create()
        was_running = self.operator_pods()
        self.install(values)
        if was_running:
            self.restart_operator()  # It may be running an older binary.

    def install(self, values, chart=None):
        command = ("helm", "upgrade", "--install", "sonde", chart or self.packaged_chart, "-n", SYSTEM, "-f", "-")
        # Tests scale the workloads by hand, which takes that field from Helm.
        command += ("--reset-values", "--force-conflicts")
        done = self.run(*command, "--wait", "--timeout", "3m", stdin=json.dumps(values), check=False)
        assert done.returncode == 0, f"{done.stderr}\n{self.system.describe()}"

    def uninstall(self):
        self.run("helm", "uninstall", "sonde", "-n", SYSTEM, "--wait", "--cascade", "foreground")

    def restart_operator(self):
        self.system.kubectl("rollout", "restart", "deployment/sonde")
        self.system.kubectl("rollout", "status", "deployment/sonde", "--timeout", "3m")

    def operator_pods(self):
        """The names of those that are not being deleted."""
        pods = self.system.get("pods", "-l", OPERATOR)["items"]
        return [pod["metadata"]["name"] for pod in pods if "deletionTimestamp" not in pod["metadata"]]

    def metric(self, name, pod=None, **labels):
        """The sum of the series that have these labels, on one replica or all. A pod that does not answer has none."""
        total = 0
        for each in [pod] if pod else self.operator_pods():
            path = f"/api/v1/namespaces/{SYSTEM}/pods/{each}:8082/proxy/metrics"
            text = self.kubectl("get", "--raw", path, check=False).stdout
            for own, value in re.findall(rf"^{name}(\{{.*\}})? (\S+)$", text, re.MULTILINE):
                if labels.items() <= dict(re.findall(r'(\w+)="([^"]*)"', own)).items():
                    total += float(value)
        return total

    def web_address(self):
        return self.system.get("service/sonde")["spec"]["clusterIP"]

    def web_get(self, address, path, token, authority=None):
        """The status and the body. With an authority's certificate, it is over TLS."""
        request = json.dumps([f"{address}:8080", path, token, authority])
        return tuple(json.loads(self.run(sys.executable, "-c", GET, stdin=request).stdout))

    def operator_log(self):
        return self.system.kubectl("logs", "deployment/sonde", "--tail", 60, check=False).stdout

    def sandbox_image(self):
        return yaml.safe_load(self.system.get("configmap/sonde")["data"]["settings.yaml"])["jobs"]["image"]

    def postgres(self, *command, stdin=""):
        """What a client prints, when it runs in the bundled Postgres's pod."""
        login = ("sh", "-c", 'PGHOST=127.0.0.1 PGUSER=sonde PGPASSWORD=$PASSWORD "$@"', "sh")
        pod = ("exec", "--stdin", "sonde-postgres-0", "-c", "postgres")
        return self.system.kubectl(*pod, "--", *login, *command, stdin=stdin).stdout

    def stop(self, workload):
        self.system.kubectl("scale", workload, "--replicas", 0)
        wait_until(lambda: not self.system.get("pods", "-l", PODS_OF[workload])["items"], f"{workload} to stop")

    def start(self, workload):
        self.system.kubectl("scale", workload, "--replicas", 1)
        self.system.kubectl("rollout", "status", workload, "--timeout", "3m")

    def database_dump(self):
        return self.postgres("pg_dump", "--data-only")

    def query(self, sql):
        return self.postgres("psql", "-tA", "-c", sql).strip()

    def stored_files(self, *words):
        """The files on the operator's volume that have one of the words in their path or content."""
        find = 'for word; do grep -rlF "$word" /var/lib/sonde; find /var/lib/sonde -type f -path "*$word*"; done; true'
        found = self.system.kubectl("exec", "deployment/sonde", "--", "sh", "-c", find, "sh", *words)
        return sorted(set(found.stdout.splitlines()))
