"""A scripted chat model, so that what is timed is Sonde's own work."""

import contextlib
import json
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Model(BaseHTTPRequestHandler):
    """Takes `writing_seconds` to write `program`, and notes when it has."""

    language, program, writing_seconds, replied_at = "", "", 0.0, 0.0

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        step = self.headers["X-Sonde-Step"]
        replies = {
            "route": json.dumps({"way": Model.language, "plot": False}),
            "write": f"```{Model.language}\n{Model.program}\n```",
        }
        text = replies.get(step, json.dumps({"summary": "It is {mean}.", "takeaways": []}))
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        content = json.dumps({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}).encode()
        if step == "write":
            time.sleep(Model.writing_seconds)
            Model.replied_at = time.monotonic()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextlib.contextmanager
def serving(host: str) -> Iterator[str]:
    """Gives the API's base URL."""
    with ThreadingHTTPServer((host, 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{host}:{server.server_port}/v1"
        finally:
            server.shutdown()
