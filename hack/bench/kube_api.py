"""The API server over plain HTTPS, so that no time includes the start of kubectl or the pause of a poll."""

import base64
import contextlib
import http.client
import json
import secrets
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Object = dict[str, Any]
GROUPS = {"configmaps": "/api/v1", "persistentvolumeclaims": "/api/v1", "pods": "/api/v1", "jobs": "/apis/batch/v1"}
PATIENCE = 1800


def command(*words: str) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def collection(namespace: str, plural: str) -> str:
    return f"{GROUPS.get(plural, '/apis/sonde.dev/v1alpha1')}/namespaces/{namespace}/{plural}"


class Api:
    """The kubeconfig's cluster, with one connection for each thread."""

    def __init__(self) -> None:
        config = json.loads(command("kubectl", "config", "view", "--minify", "--flatten", "-o", "json"))
        cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        self._host, self._threads = urlsplit(cluster["server"]).netloc, threading.local()
        self._tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        self._tls.verify_flags &= ~ssl.VERIFY_X509_STRICT  # The local cluster's authority states no key usage.
        self._headers = {"Content-Type": "application/json"}
        if "token" in user:
            self._headers["Authorization"] = f"Bearer {user['token']}"
        else:
            with tempfile.TemporaryDirectory() as folder:
                pair = Path(folder, "client.pem")
                pair.write_bytes(
                    b"".join(base64.b64decode(user[f"client-{part}-data"]) for part in ("certificate", "key"))
                )
                self._tls.load_cert_chain(pair)

    def _connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(self._host, context=self._tls)

    def call(self, method: str, path: str, body: Object | None = None, *, may_be_absent: bool = False) -> str:
        # The server closes a connection that has idled for long.
        if time.monotonic() > getattr(self._threads, "fresh_until", 0):
            self._threads.connection = self._connect()
        connection: http.client.HTTPSConnection = self._threads.connection
        connection.request(method, path, json.dumps(body).encode() if body else None, self._headers)
        response = connection.getresponse()
        text = response.read().decode()
        self._threads.fresh_until = time.monotonic() + 30
        if may_be_absent and response.status == 404:
            return ""
        if response.status >= 300:
            sys.exit(f"{method} {path}: {response.status} {text[:1000]}")
        return text

    def get(self, path: str) -> Object:
        found: Object = json.loads(self.call("GET", path))
        return found

    def create(self, namespace: str, item: Object) -> float:
        """Returns when the request began."""
        start = time.monotonic()
        self.call("POST", collection(namespace, f"{item['kind'].lower()}s"), item)
        return start

    def changes(self, path: str, version: str) -> Iterator[Object]:
        with contextlib.closing(self._connect()) as connection:
            connection.request("GET", f"{path}?watch=1&resourceVersion={version}", headers=self._headers)
            for line in connection.getresponse():
                yield json.loads(line)

    @contextlib.contextmanager
    def namespace(self) -> Iterator[str]:
        """It waits for the removal, which would otherwise slow whatever is timed next."""
        name = f"bench-{secrets.token_hex(3)}"
        self.call("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        try:
            while not self.call("GET", f"/api/v1/namespaces/{name}/serviceaccounts/default", may_be_absent=True):
                time.sleep(0.1)
            yield name
        finally:
            self.call("DELETE", f"/api/v1/namespaces/{name}")
            while self.call("GET", f"/api/v1/namespaces/{name}", may_be_absent=True):
                time.sleep(1)


class Arrivals:
    """When each object of a collection was first seen, by a watch, to satisfy `holds`, which may raise to give up."""

    def __init__(self, api: Api, path: str, holds: Callable[[Object], bool], patience: int = PATIENCE) -> None:
        self.times: dict[str, float] = {}
        self._patience = patience
        self._news, self._is_closed = threading.Condition(), False
        self._error: BaseException | None = None
        version = api.get(f"{path}?limit=1")["metadata"]["resourceVersion"]
        threading.Thread(target=self._follow, args=(api, path, version, holds), daemon=True).start()

    def _follow(self, api: Api, path: str, version: str, holds: Callable[[Object], bool]) -> None:
        try:
            # The server ends a watch that is old or falls behind.
            while True:
                for change in api.changes(path, version):
                    now, item = time.monotonic(), change["object"]
                    if self._is_closed:
                        return
                    if change["type"] == "ERROR":
                        raise RuntimeError(item["message"])
                    name, version = item["metadata"]["name"], item["metadata"]["resourceVersion"]
                    if name not in self.times and holds(item):
                        with self._news:
                            self.times[name] = now
                            self._news.notify_all()
        except Exception as error:
            with self._news:
                self._error = error
                self._news.notify_all()

    def _wait(self, is_over: Callable[[], bool]) -> None:
        with self._news:
            self._news.wait_for(lambda: self._error is not None or is_over(), self._patience)
            if not is_over():
                sys.exit(f"gave up after {len(self.times)} objects: {self._error or 'it took too long'}")

    def wait_for(self, names: Collection[str]) -> float:
        """Returns when the last of them arrived."""
        self._wait(lambda: all(name in self.times for name in names))
        return max(self.times[name] for name in names)

    def wait_for_count(self, count: int) -> float:
        """Returns when that many had arrived."""
        self._wait(lambda: len(self.times) >= count)
        with self._news:
            return list(self.times.values())[count - 1]

    def __enter__(self) -> "Arrivals":
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
