"""A client of Sonde's HTTP API, whose sockets are in the cluster's network while the test stays outside."""

import contextlib
import ctypes
import dataclasses
import http.client
import json
import os
import socket
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from websockets.sync.client import connect

from tests.cluster.cluster import ENTER
from tests.cluster.namespace import is_ready
from tests.processes import wait_until

CLONE_NEWNET = 0x40000000
# Only ends a hang.
PATIENCE = 120
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@contextlib.contextmanager
def service(cluster):
    """A client of the Service `sonde`, with no token."""
    spec = cluster.system.get("service/sonde")["spec"]
    (port,) = [port["port"] for port in spec["ports"] if port["name"] == "http"]
    # A socket stays in the network where it was made, so one thread lives there and makes them all.
    with ThreadPoolExecutor(1) as inside:
        inside.submit(_enter_network).result()

        def dial(address):
            return inside.submit(socket.create_connection, address).result()

        def is_routed():
            """kube-proxy learns of a new pod a moment after it is Ready."""
            with contextlib.suppress(OSError), dial((spec["clusterIP"], port)):
                return True

        wait_until(is_routed, "the Service")
        yield Api(dial, spec["clusterIP"], port)


def _enter_network():
    with subprocess.Popen([*ENTER, "sh", "-c", "echo; cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as guide:
        assert guide.stdout.readline(), "the cluster is not up"
        with open(f"/proc/{guide.pid}/ns/net") as network:
            failed = ctypes.CDLL(None, use_errno=True).setns(network.fileno(), CLONE_NEWNET)
        assert not failed, os.strerror(ctypes.get_errno())


def new_token(namespace, account, role):
    """Of a new ServiceAccount that has the ClusterRole in this namespace."""
    subject = f"{namespace.name}:{account}"
    namespace.kubectl("create", "serviceaccount", account)
    namespace.kubectl("create", "rolebinding", account, "--clusterrole", role, "--serviceaccount", subject)
    return namespace.kubectl("create", "token", account).stdout.strip()


@dataclasses.dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def expect(self, *statuses):
        assert self.status in statuses, f"{self.status}: {self.text[:2000]}"
        return self

    def json(self):
        return json.loads(self.text)

    def cause(self, *statuses):
        """The message of an error, which must be in the shape of a Kubernetes Status."""
        problem = self.expect(*statuses).json()
        assert problem["code"] == self.status
        return problem["message"]

    def cookie(self):
        """The header that a browser would send back."""
        return {"Cookie": "; ".join(each.split(";")[0] for each in self.headers.get_all("Set-Cookie", []))}


@dataclasses.dataclass(frozen=True)
class Api:
    """A path with no leading slash is within the namespace."""

    dial: Callable
    host: str
    port: int
    namespace: str = ""
    headers: dict = dataclasses.field(default_factory=dict)

    @property
    def origin(self):
        return f"http://{self.host}:{self.port}"

    def within(self, namespace):
        return dataclasses.replace(self, namespace=namespace.name)

    def on_loopback(self, port):
        return Api(self.dial, "127.0.0.1", port, self.namespace)

    def sending(self, headers):
        return dataclasses.replace(self, headers=self.headers | headers)

    def bearing(self, token):
        return self.sending({"Authorization": f"Bearer {token}"})

    def as_new(self, namespace, account, role):
        return self.within(namespace).bearing(new_token(namespace, account, role))

    def request(self, method, path, body=None):
        """Sends bytes as they are, and any other body as JSON."""
        headers = self.headers
        if body is not None and not isinstance(body, bytes):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"} | headers
        with contextlib.closing(http.client.HTTPConnection(self.host, self.port)) as connection:
            connection.sock = self.dial((self.host, self.port))
            connection.sock.settimeout(PATIENCE)
            # A server may refuse and hang up before it has read the body.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                connection.request(method, self._absolute(path), body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode(errors="replace"))

    def fetch(self, path, **query):
        return self.request("GET", f"{path}?{urlencode(query)}" if query else path).expect(200)

    def get(self, path, **query):
        return self.fetch(path, **query).json()

    def create(self, path, body):
        return self.request("POST", path, body).expect(201).json()

    def pages(self, path, **query):
        pages = [self.get(path, **query)]
        while pages[-1]["continue"] is not None:
            assert len(pages) < 100, "the list does not end"
            pages.append(self.get(path, **query, **{"continue": pages[-1]["continue"]}))
        return [page["items"] for page in pages]

    def upload(self, filename, frame):
        return self.create(f"uploads?filename={filename}", frame.to_csv(index=False).encode())

    def add_dataset(self, name, frame, count=0, **spec):
        source = {"upload": {"id": self.upload(f"{name}.csv", frame)["id"]}}
        spec = {"source": source, "questions": {"count": count}, "model": "none", **spec}
        return self.create("datasets", {"name": name, "spec": spec})

    def ask(self, name, dataset, text, **spec):
        spec = {"datasetRef": {"name": dataset}, "question": text, **spec}
        return self.create("questions", {"name": name, "spec": spec})

    def wait_for(self, holds, path):
        def probe():
            item = self.get(path)
            return item if holds(item) else None

        what = f"{holds.__name__} of {path}"
        return wait_until(probe, what, pause=0.2, explain=lambda: self.fetch(path).text)

    def wait_for_answers(self, dataset, count):
        def has_answers(item):
            return is_ready(item) and item["status"].get("questions", {}).get("answered") == count

        return self.wait_for(has_answers, f"datasets/{dataset}")

    def run_of(self, question):
        """The path of the run that answers it."""

        def has_a_run(item):
            return "runRef" in item.get("status", {})

        return "runs/" + self.wait_for(has_a_run, f"questions/{question}")["status"]["runRef"]["name"]

    @contextlib.contextmanager
    def watch(self, dataset):
        """The WebSocket's messages, as an iterator."""
        url = f"ws://{self.host}:{self.port}{self._absolute(f'datasets/{dataset}/watch')}"
        options = {"additional_headers": self.headers, "open_timeout": PATIENCE, "max_size": None, "max_queue": None}
        with connect(url, sock=self.dial((self.host, self.port)), **options) as connection:
            yield iter(lambda: json.loads(connection.recv(PATIENCE)), None)

    def _absolute(self, path):
        return path if path.startswith("/") else f"/api/v1/namespaces/{self.namespace}/{path}"


def names(items):
    return sorted(item["metadata"]["name"] for item in items)


def resets(messages):
    """The objects that a watch starts with, by kind."""
    found = {}
    while found.keys() != {"Dataset", "ResearchQuestion", "AnalysisRun"}:
        message = next(messages)
        if message["type"] == "reset":
            found[message["kind"]] = message["items"]
        assert message["kind"] in found, "a change came before its kind's reset"
    return found


def next_change(messages, change, kind, name, holds=bool):
    objects = (each["object"] for each in messages if (each["type"], each["kind"]) == (change, kind))
    return next(item for item in objects if item["metadata"]["name"] == name and holds(item))
