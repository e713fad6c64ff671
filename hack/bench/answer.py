"""How long a person waits for Sonde itself, when a model writes the program or the result is stored."""

import contextlib
import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from kube_api import Api, Arrivals, Object, collection, command
from model import Model, serving
from workloads import SYSTEM, Row, is_ready, prepare, question, sql

NODE = "10.244.0.1"  # The local cluster's node.
CHART = Path(__file__).parents[2] / "charts/sonde"
# About as long as a fast model takes to write a short program. The Job starts meanwhile.
WRITING_SECONDS = 3


@contextlib.contextmanager
def provider(name: str) -> Iterator[None]:
    """Adds the scripted model to the release, for the Datasets that name it."""
    with serving(NODE) as url:
        # A lone provider would be every Dataset's default.
        providers = json.dumps(dict.fromkeys((name, f"{name}-spare"), {"url": url, "model": "scripted"}))
        upgrade = ("helm", "upgrade", "sonde", str(CHART), "-n", SYSTEM, "--reuse-values", "--wait")
        command(*upgrade, "--set-json", f"models.providers={providers}", "--set", "models.default=")
        try:
            yield
        finally:
            command("helm", "rollback", "sonde", "-n", SYSTEM, "--wait")


def shows_result(run: Object) -> bool:
    return is_ready(run) or bool(run.get("status", {}).get("facts"))


def after_reply(api: Api, namespace: str, language: str, number: int) -> float:
    python = f"result = {{'mean_{number}': df.loc[df['region'] == 'west', 'price'].mean()}}"
    Model.language, Model.program = language, sql(number)["sql"] if language == "sql" else python
    name = f"{language}-{number}"

    def is_own_result(run: Object) -> bool:
        return run["spec"]["questionRef"]["name"] == name and shows_result(run)

    with Arrivals(api, collection(namespace, "analysisruns"), is_own_result) as shown:
        api.create(namespace, question(name, "modelled", None))
        return shown.wait_for_count(1) - Model.replied_at


def answer_rows(api: Api, repeat: int, pause: float) -> Iterator[Row]:
    Model.writing_seconds = WRITING_SECONDS
    with provider("bench"), api.namespace() as namespace:
        prepare(api, namespace, ["modelled"], model="bench")
        for language, label in (("sql", "SQL"), ("python", "Python")):
            times = []
            for number in range(repeat):
                time.sleep(pause)
                times.append(after_reply(api, namespace, language, number))
            yield Row(
                f"A model's reply with {label}, until the run shows its result", f"{statistics.median(times):.2f} s"
            )

        prepare(api, namespace, ["orders"])
        with Arrivals(api, collection(namespace, "researchquestions"), is_ready) as ready:
            times = []
            for name in (f"cached-{number}" for number in range(repeat + 1)):
                time.sleep(pause)
                start = api.create(namespace, question(name, "orders", sql(0)))
                times.append(ready.wait_for([name]) - start)
        yield Row("A question whose result is cached, until Ready", f"{statistics.median(times[1:]):.3f} s")
