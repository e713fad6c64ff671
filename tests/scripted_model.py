"""An OpenAI-compatible server that says what a test tells it to.

Its script and its log are files, so that it can serve from inside the cluster's network while the test stays outside:
`python -m tests.scripted_model FOLDER HOST PORT`.
"""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def program(source):
    return f"Here is the program.\n\n```python\n{source}\n```"


def query(sql):
    return f"```sql\n{sql}\n```"


def route(way, plot=False):
    return json.dumps({"way": way, "plot": plot})


def proposal(questions):
    return json.dumps({"questions": [{"question": text, "columns": columns} for text, columns in questions.items()]})


def conclusion(summary, *takeaways):
    return json.dumps({"summary": summary, "takeaways": takeaways})


def narrative(summary):
    return json.dumps({"summary": summary})


def costing(tokens, text):
    """A reply whose prompt is reported to have had that many tokens."""
    return {"text": text, "tokens": tokens}


class ScriptedModel:
    def __init__(self, folder):
        self._script, self._log = folder / "script.jsonl", folder / "requests.jsonl"
        self._script.touch()
        self._log.touch()
        self._lock = threading.Lock()

    def script(self, step, *replies, about=""):
        """Answers a step's requests that mention `about` with each reply in turn, and then with the last.

        A reply is the model's text, the same from `costing`, or an HTTP status to fail with.
        """
        _append(self._script, {"step": step, "about": about, "replies": replies})

    def requests(self, step=None, about=""):
        return [each for each in _read(self._log) if step in (None, each["step"]) and about in each["prompt"]]

    def steps(self, about=""):
        return [request["step"] for request in self.requests(about=about)]

    def prompt(self, step, about=""):
        """Of the step's last request."""
        return self.requests(step, about)[-1]["prompt"]

    def reply(self, request):
        with self._lock:
            _append(self._log, request)
            for rule in _read(self._script):
                if rule["step"] == request["step"] and rule["about"] in request["prompt"]:
                    turn = len(self.requests(rule["step"], rule["about"]))
                    return rule["replies"][:turn][-1]
        # Most tests do not care which way is taken, or how an insight is worded.
        usual = {"route": route("python"), "conclude": conclusion("The program has found the answer.")}
        return usual.get(request["step"], 400)

    def server(self, host, port):
        server = ThreadingHTTPServer((host, port), _Handler)
        server.model = self
        return server


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"object": "list", "data": [{"id": "scripted", "object": "model"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self._send(404, {"error": {"message": f"there is no {self.path}"}})
        reply = self.server.model.reply(
            {
                "step": self.headers["X-Sonde-Step"],
                "authorization": self.headers["Authorization"],
                "model": body["model"],
                "caps": {name: value for name, value in body.items() if name.startswith("max_")},
                "prompt": "\n".join(message["content"] for message in body["messages"]),
            }
        )
        if isinstance(reply, int):
            return self._send(reply, {"error": {"message": "the script has no answer"}})
        text, tokens = (reply["text"], reply["tokens"]) if isinstance(reply, dict) else (reply, 100)
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": tokens, "completion_tokens": 20, "total_tokens": tokens + 20}
        return self._send(
            200, {"object": "chat.completion", "model": body["model"], "choices": [choice], "usage": usage}
        )

    def _send(self, status, document):
        content = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


def _append(path, entry):
    with path.open("a") as file:
        file.write(json.dumps(entry) + "\n")


def _read(path):
    # What follows the last newline is still being written.
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]]


if __name__ == "__main__":
    ScriptedModel(Path(sys.argv[1])).server(sys.argv[2], int(sys.argv[3])).serve_forever()
