"""Times each feature on the cluster through each interface: once, one straight after another."""

import contextlib
import functools
import signal
import statistics
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

from answer import provider
from borrowed import chromium, enter_network, relay
from compare import print_head, print_row
from failed_rows import exit_if_any_failed, may_fail
from inputs import HERE
from interfaces import add_modelled, through_api, through_command, through_resources
from kube_api import Api, command
from pages import through_page
from place import STORED, Place, Times
from readings import parser_for, readings
from web import workplace
from workloads import SYSTEM, plain_jobs

CLUSTER = str(HERE.parent / "cluster")
INTERFACES = {"resource": through_resources, "command": through_command, "api": through_api, "page": through_page}
# These are held against `kubectl get`, an upload against nothing, and the rest against a plain Job.
READS = (STORED, "Fetching", "Search", "Trial export")


@contextlib.contextmanager
def volume(api: Api, namespace: str) -> Iterator[Path]:
    """The folder behind the claim `lake`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        command(CLUSTER, "volume", namespace, folder)
        try:
            spec = {"accessModes": ["ReadOnlyMany"], "resources": {"requests": {"storage": "1Gi"}}}
            claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "lake"}}
            api.create(namespace, claim | {"spec": spec | {"storageClassName": "", "volumeName": namespace}})
            command("kubectl", "-n", namespace, "wait", "pvc/lake", "--for=jsonpath={.status.phase}=Bound")
            yield Path(folder)
        finally:
            command("kubectl", "delete", "persistentvolume", namespace, "--wait=false")


def print_table(title: object, times: Times, interfaces: list[str], job: float, get: float) -> None:
    print_head(title, *interfaces, "The slowest, against its limit")
    for feature, cells in times.items():
        name, limit = ("`kubectl get`", get) if feature.startswith(READS) else ("a Job", job)
        slowest = max(cells.get(interface) or 0 for interface in interfaces)
        ratio = f"{slowest / limit:.0%} of {name}" if slowest and feature != "Upload" else ""
        shown = {interface: f"{seconds:.3f} s" if seconds else "failed" for interface, seconds in cells.items()}
        print_row(feature, *(shown.get(interface, "") for interface in interfaces), ratio)


def main() -> None:
    parser = parser_for("features")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    options = parser.parse_args()
    tables = [readings(size, options.seed) for size in options.sizes]
    # So that the namespace is deleted then too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.ExitStack() as stack:
        scratch, browser = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))), None
        if "page" in options.interfaces:
            # Inside the cluster's network, Chromium would drop its requests whenever a pod's interface comes or goes.
            service = ("kubectl", "-n", SYSTEM, "get", "service/sonde", "-o", "jsonpath={.spec.clusterIP}")
            host = command(CLUSTER, "exec", *service)
            port = stack.enter_context(relay(host, 8080, (CLUSTER, "exec")))
            browser = stack.enter_context(chromium(scratch / "chromium", {host: port}))
        enter_network()
        api = Api()
        job = plain_jobs(api, 3, 1).median_seconds
        stack.enter_context(provider("bench"))
        namespace, client = stack.enter_context(workplace())
        lake = stack.enter_context(volume(api, namespace))
        listing = ("kubectl", "-n", namespace, "get", "datasets", "-o", "json")
        get = statistics.median(timeit.repeat(lambda: command(*listing), number=1, repeat=5))
        print(f"Seed {options.seed}. The limits are a plain Job, {job:.2f} s, and `kubectl get`, {get:.3f} s.")
        for table in tables:
            times: Times = {}
            at = functools.partial(Place, api, client, browser, namespace, lake, table, times)
            with may_fail(f"the model's Dataset ({table.size})"):
                add_modelled(at("resource", scratch))
            for interface in options.interfaces:
                with tempfile.TemporaryDirectory() as folder, may_fail(f"{interface} ({table.size})"):
                    INTERFACES[interface](at(interface, Path(folder)))
            print_table(table, times, options.interfaces, job, get)
    exit_if_any_failed()


if __name__ == "__main__":
    main()
