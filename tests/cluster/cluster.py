"""The local cluster, with Sonde installed on it."""

import contextlib
import json
import os
import secrets
from pathlib import Path

import yaml

from tests.cluster.namespace import Namespace
from tests.processes import ROOT, run, web_server

SCRIPT = ROOT / "hack/cluster"
CHART = ROOT / "charts/sonde"
ENTER = (SCRIPT, "exec")
NODE = "10.244.0.1"  # Pods reach servers that the tests start at this address.
SYSTEM = "sonde-system"
KEEP = os.environ.get("SONDE_KEEP_CLUSTER") == "1"


def running_cluster_enforces_policy():
    """None when no cluster is up."""
    state = run(SCRIPT, "state", check=False)
    return Path(state.stdout.strip(), "log/network-policy").exists() if state.returncode == 0 else None


@contextlib.contextmanager
def installed(binary, folder, values, *, enforce_policy):
    is_reused = KEEP and running_cluster_enforces_policy() == enforce_policy
    cluster = Cluster(binary, folder)
    try:
        if not is_reused:
            run(SCRIPT, "up", *([] if enforce_policy else ["--no-network-policy"]), timeout=1800)
        run(ROOT / "hack/images", env=os.environ | {"SONDE_BINARIES": str(binary.parent)}, timeout=1800)
        cluster.system.create()
        cluster.install(values)
        if is_reused:
            cluster.restart_operator()  # It may be running an older binary.
        yield cluster
    finally:
        if KEEP:
            cluster.delete_namespaces()
        else:
            run(SCRIPT, "down")


class Cluster:
    def __init__(self, binary, folder):
        self.binary, self.folder = binary, folder
        self.system = Namespace(self, SYSTEM)
        self._namespaces = []

    def run(self, *command, **options):
        return run(*ENTER, *command, **options)

    def kubectl(self, *arguments, **options):
        return self.run("kubectl", *arguments, **options)

    def serve(self, name, *command, url):
        return web_server(*command, url=url, log=self.folder / f"{name}.log", through=ENTER)

    def namespace(self, name):
        # A kept cluster may still hold one from the last run.
        namespace = Namespace(self, f"{name}-{secrets.token_hex(3)}")
        namespace.create()
        self._namespaces.append(namespace.name)
        return namespace

    def delete_namespaces(self):
        if self._namespaces:
            self.kubectl("delete", "namespaces", *self._namespaces, "--wait=false", check=False)

    def install(self, values):
        command = ("helm", "upgrade", "--install", "sonde", CHART, "-n", SYSTEM, "--reset-values", "-f", "-")
        done = self.run(*command, "--wait", "--timeout", "3m", stdin=json.dumps(values), check=False)
        assert done.returncode == 0, f"{done.stderr}\n{self.system.describe()}"

    def uninstall(self):
        self.run("helm", "uninstall", "sonde", "-n", SYSTEM, "--wait", "--cascade", "foreground")

    def restart_operator(self):
        self.system.kubectl("rollout", "restart", "deployment/sonde")
        self.system.kubectl("rollout", "status", "deployment/sonde", "--timeout", "3m")

    def operator_log(self):
        return self.system.kubectl("logs", "deployment/sonde", "--tail", 60, check=False).stdout

    def sandbox_image(self):
        return yaml.safe_load(self.system.get("configmap/sonde")["data"]["settings.yaml"])["jobs"]["image"]

    def database_dump(self):
        dump = "PGPASSWORD=$PASSWORD pg_dump --data-only -h 127.0.0.1 -U sonde sonde"
        return self.system.kubectl("exec", "sonde-postgres-0", "-c", "postgres", "--", "sh", "-c", dump).stdout

    def query(self, sql):
        psql = 'PGPASSWORD=$PASSWORD psql -tA -h 127.0.0.1 -U sonde -c "$1" sonde'
        command = ("exec", "sonde-postgres-0", "-c", "postgres", "--", "sh", "-c", psql, "sh", sql)
        return self.system.kubectl(*command).stdout.strip()

    def stored_files(self, *words):
        """The files on the operator's volume that have one of the words in their path or content."""
        find = 'for word; do grep -rlF "$word" /var/lib/sonde; find /var/lib/sonde -type f -path "*$word*"; done; true'
        found = self.system.kubectl("exec", "deployment/sonde", "--", "sh", "-c", find, "sh", *words)
        return sorted(set(found.stdout.splitlines()))
