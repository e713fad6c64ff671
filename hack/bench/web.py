"""Measures the web server as a caller with a token meets it. hack/bench/run starts it in the cluster's network."""

import argparse
import contextlib
import http.client
import json
import math
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from failed_rows import exit_if_any_failed, may_fail
from websockets.sync.client import connect

SYSTEM = "sonde-system"
ORDERS = Path(__file__).parents[2] / "examples/orders.csv"
MEGABYTE = 10**6
# Only ends a hang.
PATIENCE = 600


def kubectl(*arguments: str, stdin: str = "") -> str:
    return subprocess.run(["kubectl", *arguments], input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def wait_until(holds: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        if time.monotonic() > deadline:
            sys.exit(f"waited {PATIENCE} s for {what}")
        time.sleep(1)


class Client:
    """Keeps its connection open, as a browser does."""

    def __init__(self, address: str, prefix: str, headers: dict[str, str]) -> None:
        self.address, self.prefix, self.headers = address, prefix, headers
        self.connection = http.client.HTTPConnection(address, timeout=PATIENCE)

    def send(self, method: str, path: str, body: bytes | Iterable[bytes] | None = None, **headers: str) -> bytes:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.connection.request(method, f"{self.prefix}/{path}", body, self.headers | named)
        response = self.connection.getresponse()
        content = response.read()
        if response.status >= 300:
            sys.exit(f"{method} {path} gave {response.status}: {content.decode(errors='replace')}")
        return content

    def get(self, path: str) -> Any:
        return json.loads(self.send("GET", path))


@contextlib.contextmanager
def workplace() -> Iterator[tuple[str, Client]]:
    """A new namespace and an editor's client. When it is deleted, the operator removes what it stored."""
    spec = json.loads(kubectl("-n", SYSTEM, "get", "service/sonde", "-o", "json"))["spec"]
    (port,) = [port["port"] for port in spec["ports"] if port["name"] == "http"]
    namespace = f"bench-{secrets.token_hex(3)}"
    kubectl("create", "namespace", namespace)
    try:
        create = ("-n", namespace, "create")
        kubectl(*create, "serviceaccount", "bench")
        kubectl(*create, "rolebinding", "bench", "--clusterrole=sonde-editor", f"--serviceaccount={namespace}:bench")
        headers = {"Authorization": f"Bearer {kubectl(*create, 'token', 'bench').strip()}"}
        yield namespace, Client(f"{spec['clusterIP']}:{port}", f"/api/v1/namespaces/{namespace}", headers)
    finally:
        kubectl("delete", "namespace", namespace, f"--timeout={PATIENCE}s")


def explore_orders(sonde: Client) -> dict[str, Any]:
    """Makes the Dataset `orders`, waits for its report, and gives its spec."""
    upload = json.loads(sonde.send("POST", "uploads?filename=orders.csv", ORDERS.read_bytes()))
    spec = {"source": {"upload": {"id": upload["id"]}}, "model": "none"}
    body = json.dumps({"name": "orders", "spec": spec}).encode()
    sonde.send("POST", "datasets", body, Content_Type="application/json")

    def is_ready() -> bool:
        conditions = sonde.get("datasets/orders").get("status", {}).get("conditions", [])
        true = {each["type"]: each["message"] for each in conditions if each["status"] == "True"}
        if "Stalled" in true:
            sys.exit(f"the Dataset stalled: {true['Stalled']}")
        return "Ready" in true

    wait_until(is_ready, "the report")
    return spec


def add_suspended(namespace: str, spec: dict[str, Any], count: int) -> None:
    """Datasets that cost no Job. It returns when the operator has been through them all."""
    dataset = {"apiVersion": "sonde.dev/v1alpha1", "kind": "Dataset", "spec": spec | {"suspend": True}}
    items = [dataset | {"metadata": {"name": f"suspended-{number}"}} for number in range(count)]
    if items:
        listing = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
        kubectl("-n", namespace, "create", "--validate=false", "-f", "-", stdin=listing)
    observed = ("-n", namespace, "get", "sds", "-o", "jsonpath={.items[*].status.observedGeneration}")
    wait_until(lambda: kubectl(*observed).split().count("1") > count, "the status of every Dataset")


def print_head(title: str) -> None:
    print(f"\n| {title} | Median | 95th percentile | Slowest |\n|---|--:|--:|--:|")


def print_times(name: str, seconds: list[float]) -> None:
    ranked = sorted(seconds)
    cells = (f"{ranked[math.ceil(share * len(ranked)) - 1] * 1000:.1f} ms" for share in (0.5, 0.95, 1))
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def reads(namespace: str, sonde: Client, options: argparse.Namespace) -> None:
    add_suspended(namespace, explore_orders(sonde), options.datasets - 1)
    sonde.connection.close()  # The server may have dropped it meanwhile.
    runs = (f"runs/{finding['run']}" for finding in sonde.get("datasets/orders/insights")["items"])
    run = next(run for run in runs if (answer := sonde.get(f"{run}/answer"))["chart"] and answer["table"])
    question = sonde.get(run)["spec"]["questionRef"]["name"]
    paths = {
        "Rights": "rights",
        "Datasets, a page of 50": "datasets",
        "Datasets, a page of 500": "datasets?limit=500",
        "One Dataset": "datasets/orders",
        "Its YAML": "datasets/orders/yaml",
        **{f"Its {part}": f"datasets/orders/{part}" for part in ("profile", "suggestions", "insights", "changes")},
        "Its trials": "datasets/orders/trials",
        "Its report": "datasets/orders/report/latest/report.html",
        "Its questions": "questions?dataset=orders",
        "A question's runs": f"runs?question={question}",
        "An answer": f"{run}/answer",
        "A chart": f"{run}/chart",
        "A table as CSV": f"{run}/table.csv",
        "The best findings": "findings",
        "A search by meaning": "findings?q=who+spends+the+most+in+week+{turn}",
    }

    def timed(path: str) -> float:
        start = time.perf_counter()
        sonde.send("GET", path)
        return time.perf_counter() - start

    print_head(f"Read, with {options.datasets:,} Datasets")
    for name, path in paths.items():
        print_times(name, [timed(path.format(turn=turn)) for turn in range(options.repeat)])


@contextlib.contextmanager
def api_server(namespace: str) -> Iterator[Client]:
    """Through `kubectl proxy`, since starting kubectl for each change would take longer than what is measured."""
    with subprocess.Popen(["kubectl", "proxy", "--port=0"], stdout=subprocess.PIPE, text=True) as proxy:
        try:
            assert proxy.stdout
            yield Client(proxy.stdout.readline().split()[-1], f"/apis/sonde.dev/v1alpha1/namespaces/{namespace}", {})
        finally:
            proxy.terminate()


def status(namespace: str, sonde: Client, options: argparse.Namespace) -> None:
    """The clock starts before the change is sent, so it includes the API server's write."""
    explore_orders(sonde)
    url = f"ws://{sonde.address}{sonde.prefix}/datasets/orders/watch"
    seconds = []
    with api_server(namespace) as cluster, connect(url, additional_headers=sonde.headers, proxy=None) as watch:
        while json.loads(watch.recv(PATIENCE))["kind"] != "Dataset":
            pass
        for _ in range(options.repeat):
            time.sleep(0.1)  # The operator puts the status right again.
            mark = secrets.token_hex(8)
            patch = json.dumps({"status": {"suggestions": [mark]}}).encode()
            start = time.perf_counter()
            cluster.send("PATCH", "datasets/orders/status", patch, Content_Type="application/merge-patch+json")
            while mark not in watch.recv(PATIENCE, decode=True):
                pass
            seconds.append(time.perf_counter() - start)
    print_head("Status change")
    print_times("From the API server to the WebSocket", seconds)


@contextlib.contextmanager
def memory_gauge() -> Iterator[Callable[[], float]]:
    """Reads the operator's resident memory in MiB, through one shell in its container that ends with its input."""
    loop = "while read -r _; do grep VmRSS /proc/1/status; done"
    command = ["kubectl", "-n", SYSTEM, "exec", "-i", "deployment/sonde", "-c", "operator", "--", "sh", "-c", loop]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shell:

        def read() -> float:
            assert shell.stdin and shell.stdout
            print(file=shell.stdin, flush=True)
            return int(shell.stdout.readline().split()[1]) / 1024

        yield read


def upload(_namespace: str, sonde: Client, options: argparse.Namespace) -> None:
    size = options.megabytes * MEGABYTE
    with memory_gauge() as memory:
        before, during = memory(), []

        def table() -> Iterator[bytes]:
            for number in range(options.megabytes):
                yield f"{number % 10000:04},{secrets.token_hex(47)}\n".encode() * (MEGABYTE // 100)
                if number % 10 == 0:
                    during.append(memory())

        start = time.perf_counter()
        stored = json.loads(sonde.send("POST", "uploads?filename=large.csv", table(), Content_Length=str(size)))
        seconds, after = time.perf_counter() - start, memory()
    if stored["bytes"] != size:
        sys.exit(f"the server stored {stored['bytes']} of {size} bytes")
    cells = " | ".join(f"{mebibytes:.0f} MiB" for mebibytes in (before, max(during), after))
    print("\n| Upload | Time | Operator's memory before | Most during | After |\n|---|--:|--:|--:|--:|")
    print(f"| {options.megabytes:,} MB | {seconds:.1f} s | {cells} |", flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def main() -> None:
    measures = {"reads": reads, "status": status, "upload": upload}
    parser = argparse.ArgumentParser(prog="hack/bench/run web")
    parser.add_argument("names", nargs="*", metavar="|".join(measures))
    parser.add_argument("--datasets", type=positive, default=1000)
    parser.add_argument("--repeat", type=positive, default=200)
    parser.add_argument("--megabytes", type=positive, default=1000)
    options = parser.parse_args()
    if unknown := set(options.names) - measures.keys():
        parser.error(f"there is no measure named {', '.join(sorted(unknown))}")
    # So that the namespace is deleted then too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for name in options.names or measures:
        with may_fail(name), workplace() as (namespace, sonde):
            measures[name](namespace, sonde, options)
    exit_if_any_failed()


if __name__ == "__main__":
    main()
