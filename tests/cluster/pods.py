"""Plain pods of the tests' own: listeners, and pods to make connections from."""

from pathlib import Path

from tests import listener
from tests.manifests import resource
from tests.processes import wait_until

PORT = 7000
ATTEMPT_LABELS = {"app.kubernetes.io/managed-by": "sonde", "sonde.dev/class": "attempt"}
CONNECT = """
import socket, sys
try:
    socket.create_connection((sys.argv[1], int(sys.argv[2])), timeout=2).close()
    print("connected")
except TimeoutError:
    print("dropped")
"""


class Pod:
    """It listens on PORT."""

    def __init__(self, namespace, name, address):
        self.namespace, self.name, self.address = namespace, name, address

    def contacts(self):
        lines = self.namespace.kubectl("logs", self.name).stdout.splitlines()
        return [line.removeprefix("contact from ") for line in lines if line != "listening"]

    def reaches(self, address, port=PORT):
        """A refused connection raises, so that a closed port is never taken for a policy at work."""
        done = self.namespace.kubectl("exec", self.name, "--", "python3", "-c", CONNECT, address, port)
        return done.stdout.strip() == "connected"


def start_pods(namespace, **labels_by_name):
    image = namespace.cluster.sandbox_image()
    namespace.wait_for_account()
    namespace.apply(*(_manifest(name, labels, image) for name, labels in labels_by_name.items()))

    def started(name):
        def listens():
            return "listening" in namespace.kubectl("logs", name, check=False).stdout

        wait_until(listens, f"the pod {name}", explain=namespace.describe)
        return Pod(
            namespace, name, wait_until(lambda: namespace.get("pod", name)["status"].get("podIP"), "its address")
        )

    return [started(name) for name in labels_by_name]


def _manifest(name, labels, image):
    container = {
        "name": "listener",
        "image": image,
        "imagePullPolicy": "Never",
        "command": ["python3", "-c", Path(listener.__file__).read_text(), "0.0.0.0", str(PORT)],
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    security = {"runAsNonRoot": True, "runAsUser": 65532, "seccompProfile": {"type": "RuntimeDefault"}}
    spec = {"containers": [container], "securityContext": security, "terminationGracePeriodSeconds": 0}
    pod = resource("v1", "Pod", name, spec=spec)
    pod["metadata"]["labels"] = labels
    return pod
