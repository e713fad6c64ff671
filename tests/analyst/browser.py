"""Drives headless Chromium by its DevTools protocol, over a pair of pipes."""

import contextlib
import itertools
import json
import os
import select
import signal
import subprocess

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    # Chromium's own sandbox refuses to start as root, which tests in a container are.
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
# Only ends a hang.
PATIENCE = 120


class Browser:
    def __init__(self, process):
        self.process, self.numbers, self.unread, self.events, self.session = process, itertools.count(1), b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium does not answer"
            chunk = os.read(self.process.stdout.fileno(), 1 << 16)
            assert chunk, "Chromium ended"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        number = next(self.numbers)
        self.process.stdin.write(json.dumps({"id": number, "method": method, "params": params} | self.session).encode())
        self.process.stdin.write(b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != number:
            pass
        assert "result" in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, width=1200, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")


@contextlib.contextmanager
def chromium(profile):
    # Chromium reads commands from descriptor 3 and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", "chromium", f"--user-data-dir={profile}", *FLAGS]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            yield Browser(process)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
