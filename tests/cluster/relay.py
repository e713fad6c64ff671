"""Passes connections from outside the cluster's network to an address inside it."""

import contextlib
import socket
import subprocess
import sys
import threading

from tests.processes import ROOT


@contextlib.contextmanager
def relay(host, port, through):
    """Gives a local port. A socket stays in the network that made it, so the relay is handed one from outside."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [*through, sys.executable, "-m", __name__, host, str(port)]
        with subprocess.Popen(command, stdin=listener, cwd=ROOT) as process:
            try:
                yield listener.getsockname()[1]
            finally:
                process.kill()


def _copy(source, target):
    with contextlib.suppress(OSError):
        while chunk := source.recv(1 << 16):
            target.sendall(chunk)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def _join(outer, address):
    with outer, contextlib.suppress(ConnectionRefusedError), socket.create_connection(address) as inner:
        requests = threading.Thread(target=_copy, args=(outer, inner))
        requests.start()
        _copy(inner, outer)
        requests.join()


if __name__ == "__main__":
    listener = socket.socket(fileno=sys.stdin.fileno())
    while True:
        threading.Thread(target=_join, args=(listener.accept()[0], (sys.argv[1], int(sys.argv[2])))).start()
