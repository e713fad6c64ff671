"""Starting the processes that tests need, and waiting for them."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
FETCH = "import sys, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(sys.argv[1], timeout=5)"


def run(*command, stdin="", check=True, timeout=300, **options):
    words = [str(word) for word in command]
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=timeout, check=False, **options)
    if check and done.returncode != 0:
        raise AssertionError(f"`{' '.join(words)}` exited with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr}")
    return done


@contextlib.contextmanager
def background(*command, log):
    with log.open("wb") as output:
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def web_server(*command, url, log, through=()):
    """Runs a server until the block ends. `through` is the command that enters its network."""

    def answers():
        assert process.poll() is None, f"the server for {url} ended:\n{log.read_text()[-3000:]}"
        return run(*through, sys.executable, "-c", FETCH, url, check=False).returncode == 0

    with background(*through, *command, log=log) as process:
        wait_until(answers, f"an answer from {url}", explain=log.read_text)
        yield


def wait_until(probe, what, timeout=180, pause=0.5, explain=str):
    """Gives the probe's first true value. The limit only ends a hang: no test depends on speed."""
    deadline = time.monotonic() + timeout
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what}\n{explain()}")
        time.sleep(pause)
    return value


def free_ports(count):
    """All are held at once, since the kernel may hand out a closed one again."""
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def free_port():
    return free_ports(1)[0]
