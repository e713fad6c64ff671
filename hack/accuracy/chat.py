"""The baseline's call to the model, and a local server that keeps some of Sonde's calls from it."""

import json
import os
import threading
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Sonde's default.
MAX_TOKENS = 2048


def complete(prompt: str) -> str:
    """Like Sonde, it leaves sampling to the server."""
    cap = int(os.environ.get("SONDE_LLM_MAX_TOKENS") or MAX_TOKENS)
    field = os.environ.get("SONDE_LLM_TOKEN_CAP_FIELD") or "max_tokens"
    body = {"model": os.environ["SONDE_LLM_MODEL"], "messages": [{"role": "user", "content": prompt}], field: cap}
    status, reply = post(json.dumps(body).encode(), "baseline")
    if status != 200:
        raise ConnectionError(f"HTTP {status}: {reply[:300].decode(errors='replace')}")
    return str(json.loads(reply)["choices"][0]["message"]["content"] or "")


def post(body: bytes, step: str) -> tuple[int, bytes]:
    headers = {"Content-Type": "application/json", "X-Sonde-Step": step}
    if key := os.environ.get("SONDE_LLM_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    request = urllib.request.Request(os.environ["SONDE_LLM_URL"].rstrip("/") + "/chat/completions", body, headers)
    try:
        with urllib.request.urlopen(request, timeout=900) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()
    except OSError as error:
        return 502, str(error).encode()


@contextmanager
def refusing(is_refused: Callable[[str], bool]) -> Iterator[str]:
    """Gives the URL of a server that answers 400 to some steps, and passes the rest to the model."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body, step = self.rfile.read(int(self.headers["Content-Length"])), self.headers["X-Sonde-Step"]
            status, reply = (400, b'{"error": {"message": "not measured"}}') if is_refused(step) else post(body, step)
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
