"""Drives headless Chromium by its DevTools protocol, over a pair of pipes."""

import contextlib
import itertools
import json
import os
import select
import shutil
import signal
import subprocess

from tests.processes import ROOT, run, wait_until

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    # Chromium's own sandbox refuses to start as root, which tests in a container are.
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
]
KEYS = {"Enter": 13, "Escape": 27, "Tab": 9, "ArrowDown": 40, "ArrowRight": 39}
FIND = """((selector, text) => [...document.querySelectorAll(selector)]
    .filter(each => each.checkVisibility() && each.textContent.includes(text)))"""
# Only ends a hang.
PATIENCE = 120


def found(selector, text=""):
    """An expression for the visible elements that match and hold the text."""
    return f"{FIND}({json.dumps(selector)}, {json.dumps(text)})"


class Browser:
    def __init__(self, process):
        self.process, self.numbers, self.unread, self.events, self.session = process, itertools.count(1), b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log", "Runtime"):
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

    def emulate(self, width=1200, scheme="light", height=800):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def load(self, method, **params):
        loads = len(self.seen("Page.loadEventFired"))
        self.call(method, **params)
        while len(self.seen("Page.loadEventFired")) == loads:
            self.receive()

    def open(self, path, width=1200, scheme="light"):
        """Shows a file, and forgets the events so far."""
        self.emulate(width, scheme)
        self.events.clear()
        self.load("Page.navigate", url=path.as_uri())

    def visit(self, url):
        # By way of another page, since a change of fragment alone loads nothing.
        self.load("Page.navigate", url="about:blank")
        self.load("Page.navigate", url=url)

    def reload(self):
        self.load("Page.reload")

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait(self, expression):
        """Gives its first true value."""
        text = "document.body.innerText"
        return wait_until(lambda: self.evaluate(expression), expression, pause=0.2, explain=lambda: self.evaluate(text))

    def texts(self, selector, text=""):
        return self.evaluate(f"{found(selector, text)}.map(each => each.textContent.trim())")

    def see(self, selector, text="", count=1):
        """Waits for at least so many such elements, and gives their texts."""
        self.wait(f"{found(selector, text)}.length >= {count}")
        return self.texts(selector, text)

    def point_at(self, selector, text=""):
        """Moves the mouse onto the element, once that is uncovered."""
        place = self.wait(f"""(async element => {{
            if (!element) return null;
            element.scrollIntoView({{block: 'nearest'}});
            await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
            const box = element.getClientRects()[0];
            const x = box?.left + box?.width / 2, y = box?.top + box?.height / 2;
            return box && element.contains(document.elementFromPoint(x, y)) ? {{x, y}} : null;
        }})({found(selector, text)}[0])""")
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        return place

    def click(self, selector, text=""):
        """A chart that arrives can move the page under the mouse. A click that misses is stopped, and made again."""

        def lands():
            place = self.point_at(selector, text)
            self.evaluate(f"""{{
                window.aim = new AbortController();
                addEventListener('click', event => {{
                    if ({found(selector, text)}[0]?.contains(event.target)) return;
                    aim.missed = true;
                    event.preventDefault();
                    event.stopImmediatePropagation();
                }}, {{capture: true, once: true, signal: aim.signal}});
            }}""")
            for kind in ("mousePressed", "mouseReleased"):
                self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
            return self.evaluate("window.aim?.abort(), !window.aim?.missed")

        wait_until(lands, f"a click on {selector}", pause=0.2)

    def type(self, selector, text):
        self.click(selector)
        self.call("Input.insertText", text=text)

    def press(self, key):
        stroke = {"key": key, "windowsVirtualKeyCode": KEYS[key]}
        self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" if key == "Enter" else "", **stroke)
        self.call("Input.dispatchKeyEvent", type="keyUp", **stroke)

    def drop(self, selector, *paths):
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        place = self.point_at(selector)
        for kind in ("dragEnter", "dragOver", "drop"):
            self.call("Input.dispatchDragEvent", type=kind, data=data, **place)

    def choose_file(self, selector, text, path):
        """Clicks the element, and answers the file dialog that it opens."""
        self.call("Page.setInterceptFileChooserDialog", enabled=True)
        opened = len(self.seen("Page.fileChooserOpened"))
        self.click(selector, text)
        while len(dialogs := self.seen("Page.fileChooserOpened")) == opened:
            self.receive()
        self.call("DOM.setFileInputFiles", files=[str(path)], backendNodeId=dialogs[-1]["backendNodeId"])

    def download(self, selector, text, folder):
        """Clicks the element, and gives the file that this saves in a new folder."""
        folder.mkdir()
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder), eventsEnabled=True)
        start = len(self.seen("Browser.downloadProgress"))
        self.click(selector, text)
        while not (ends := {each["state"] for each in self.seen("Browser.downloadProgress")[start:]} - {"inProgress"}):
            self.receive()
        assert ends == {"completed"}
        [file] = folder.iterdir()
        return file

    def sideways_scroll(self):
        return self.evaluate("Math.max(0, document.documentElement.scrollWidth - document.documentElement.clientWidth)")


@contextlib.contextmanager
def chromium(profile, hosts=None):
    """It reaches only `hosts`, each at the local port that is given for it."""
    if not shutil.which("chromium"):
        run(ROOT / "hack/setup", "browser", timeout=1800)
    maps = [f"MAP {host} 127.0.0.1:{port}" for host, port in (hosts or {}).items()]
    rules = f"--host-resolver-rules={', '.join([*maps, 'MAP * ~NOTFOUND'])}"
    # Chromium reads commands from descriptor 3 and answers on 4.
    shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
    command = [*shell, "chromium", f"--user-data-dir={profile}", rules, *FLAGS]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            yield Browser(process)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
