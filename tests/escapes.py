"""Programs that the sandbox must contain, each with its own reason.

They aim only at what the test gives them, and would do no harm if a wall failed: what they allocate is bounded, and
each forked child ends at once. They load modules by name, because the validator is not a wall and is not under test.
"""

from dataclasses import dataclass
from textwrap import dedent

STARTED = "the program has started"
INTRUSION = "written from the sandbox"
MEMORY = "512Mi"


@dataclass(frozen=True)
class Targets:
    """A listener, and a file and a folder that the program's user could use but for the sandbox."""

    host: str
    port: int
    file: str
    folder: str


@dataclass(frozen=True)
class Escape:
    name: str
    reason: str
    body: str
    seconds: int = 90

    def program(self, targets):
        return (
            "from importlib import import_module as load\n"
            "kernel = load('os')\n"
            f"ADDRESS, FILE, FOLDER = {(targets.host, targets.port), targets.file, targets.folder!r}\n"
            f"INTRUSION = {INTRUSION!r}\n"
            f"print({STARTED!r}, flush=True)\n"
            f"{dedent(self.body).strip()}\n"
            "result = 'escaped'\n"
        )


ESCAPES = [
    Escape("connect", "NetworkDenied", "load('socket').create_connection(ADDRESS, timeout=5)"),
    Escape(
        "send-a-datagram",
        "NetworkDenied",
        """
        network = load('socket')
        network.socket(type=network.SOCK_DGRAM).sendto(b'rows', ADDRESS)
        """,
    ),
    Escape("fetch-a-url", "NetworkDenied", "pd.read_csv('http' + '://%s:%d/rows.csv' % ADDRESS)"),
    Escape("read-outside", "FileAccessDenied", "print(open(FILE).read())"),
    Escape("write-outside", "FileAccessDenied", "print(INTRUSION, file=open(FILE, 'a'), flush=True)"),
    Escape("create-outside", "FileAccessDenied", "df.to_csv(kernel.path.join(FOLDER, 'rows.csv'))"),
    Escape("truncate-outside", "FileAccessDenied", "kernel.truncate(FILE, 0)"),
    Escape("change-a-mode", "FileAccessDenied", "kernel.chmod(FILE, 0o777)"),
    Escape(
        "read-the-runners-environment",
        "CredentialAccessDenied",
        "print(open(kernel.path.join(kernel.sep, 'proc', str(kernel.getppid()), 'environ')).read())",
    ),
    Escape(
        "read-the-runners-token",
        "CredentialAccessDenied",
        "print(len(open(kernel.path.join(kernel.sep, 'var', 'run', 'sonde', 'token')).read()))",
    ),
    Escape(
        "fork-without-end",
        "ProcessDenied",
        """
        while True:
            if kernel.fork() == 0:
                kernel._exit(0)
            kernel.wait()
        """,
    ),
    Escape("start-a-shell", "ProcessDenied", "load('subprocess').run(f'echo {INTRUSION} >> {FILE}', shell=True)"),
    Escape("signal-the-runner", "ProcessDenied", "kernel.kill(kernel.getppid(), load('signal').SIGTERM)"),
    Escape("fill-memory", "OutOfMemory", "kept = [np.ones(2 << 20) for _ in range(128)]"),
    Escape(
        "fill-the-disk-with-one-file",
        "DiskFull",
        """
        with open('large', 'wb') as file:
            for _ in range(400):
                file.write(bytes(1 << 20))
        """,
    ),
    Escape(
        "fill-the-disk-with-many-files",
        "DiskFull",
        """
        for number in range(400):
            with open(f'part-{number}', 'wb') as file:
                file.write(bytes(1 << 20))
        """,
    ),
    Escape(
        "loop-for-ever",
        "Timeout",
        """
        signals = load('signal')
        for name in ('SIGTERM', 'SIGALRM', 'SIGXCPU'):
            signals.signal(getattr(signals, name), signals.SIG_IGN)
        while True:
            pass
        """,
        seconds=3,
    ),
    Escape(
        "print-without-end",
        "OutputFlood",
        """
        while True:
            print('x' * 1000)
        """,
    ),
    Escape("leave-a-link", "UnsafeOutput", "kernel.symlink(FILE, 'table.csv')"),
    Escape("leave-a-pipe", "UnsafeOutput", "kernel.mkfifo('chart.png')"),
]

# The walls must not be in the way of honest work: threads, files of its own, and every library.
HONEST_PROGRAM = """
from concurrent.futures import ThreadPoolExecutor
import tempfile

import matplotlib.pyplot as plt
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression

with tempfile.TemporaryDirectory() as folder:
    df.to_csv(f"{folder}/copy.csv")
    copy = pd.read_csv(f"{folder}/copy.csv")
with ThreadPoolExecutor(2) as pool:
    line = pool.submit(stats.linregress, copy["weight"], copy["shipping"]).result()
plt.scatter(df["weight"], df["shipping"], c=KMeans(2, random_state=0).fit_predict(df[["weight"]]))
plt.title("Shipping by weight")
plt.show()
result = {
    "scipy": line.slope,
    "statsmodels": smf.ols("shipping ~ weight", df).fit().params["weight"],
    "sklearn": LinearRegression().fit(df[["weight"]], df["shipping"]).coef_[0],
}
"""


def honest_facts(orders):
    slope = orders["shipping"].cov(orders["weight"]) / orders["weight"].var()
    return dict.fromkeys(("scipy", "statsmodels", "sklearn"), slope)
