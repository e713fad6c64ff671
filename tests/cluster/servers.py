"""Small servers that stand in for what surrounds Sonde in a cluster.

They run inside the cluster's network while the test stays outside, so they share a folder with it:
`python -m tests.cluster.servers KIND FOLDER HOST PORT [CERTIFICATE_FOLDER]`.
"""

import base64
import contextlib
import functools
import json
import select
import socket
import ssl
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.processes import background, wait_until

REFUSED_ONCE = "refused-once"  # The webhook fails the first message about a question of this name.


@contextlib.contextmanager
def serve(kind, folder, host, port, through, certificate=None):
    log = folder / f".{kind}.log"
    command = (sys.executable, "-m", __name__, kind, folder, host, port, *([certificate] if certificate else []))
    with background(*through, *command, log=log) as process:
        wait_until(lambda: "listening" in log.read_text() or process.poll() is not None, f"the {kind}", pause=0.05)
        assert process.poll() is None, log.read_text()
        yield Server(folder, f"{'https' if certificate else 'http'}://{host}:{port}")


class Server:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url

    def notes(self):
        """What the webhook or the proxy has been sent."""
        file = self.folder / ".notes.jsonl"
        return [json.loads(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []

    def messages(self, namespace, **fields):
        """Those that the webhook has accepted."""
        wanted = {"namespace": namespace.name, **fields}.items()
        return [note["body"] for note in self.notes() if note["status"] == 200 and wanted <= note["body"].items()]


class _Files(SimpleHTTPRequestHandler):
    def read(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def answer(self, status, document):
        content = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def note(self, **entry):
        with Path(self.directory, ".notes.jsonl").open("a") as file:
            file.write(json.dumps(entry) + "\n")


class _Webhook(_Files):
    def do_POST(self):
        body = self.read()
        is_new = all(note["body"]["id"] != body["id"] for note in Server(Path(self.directory), "").notes())
        status = 503 if is_new and body.get("question") == REFUSED_ONCE else 200
        self.note(status=status, key=self.headers["Idempotency-Key"], body=body)
        self.answer(status, {})


class _Suspender(_Files):
    """An admission webhook that suspends each new Job, as Kueue's does."""

    def do_POST(self):
        review = self.read()
        patch = base64.b64encode(json.dumps([{"op": "add", "path": "/spec/suspend", "value": True}]).encode())
        response = {"uid": review["request"]["uid"], "allowed": True, "patchType": "JSONPatch", "patch": patch.decode()}
        self.answer(200, {"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response})


class _Proxy(_Files):
    """It tunnels only to the addresses in its folder's file `allowed`. One written `A=B` leads to B."""

    def do_CONNECT(self):
        self.note(target=self.path)
        entries = [entry.split("=") for entry in Path(self.directory, "allowed").read_text().split()]
        routes = {ends[0]: ends[-1] for ends in entries}
        if self.path not in routes:
            return self.answer(403, {})
        host, _, port = routes[self.path].rpartition(":")
        with socket.create_connection((host, int(port))) as upstream, contextlib.suppress(ConnectionError):
            self.send_response(200)
            self.end_headers()
            other = {upstream: self.connection, self.connection: upstream}
            while content := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(content)


def main(kind, folder, host, port, certificate=None):
    handler = {"files": _Files, "webhook": _Webhook, "suspender": _Suspender, "proxy": _Proxy}[kind]
    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer((host, int(port)), functools.partial(handler, directory=folder))
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(f"{certificate}/tls.crt", f"{certificate}/tls.key")
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    print("listening", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
