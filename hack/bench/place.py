"""What one interface works with while it is timed on one table."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from failed_rows import may_fail
from kube_api import Api, Arrivals, Object, collection
from readings import MODEL_FEATURES, QUESTIONS, SQL, Question, Readings, for_model
from web import Client
from workloads import is_ready

# Seconds by feature and interface. None is a failure.
Times = dict[str, dict[str, float | None]]
# Only ends a hang.
PATIENCE = 180
STORED = "A question whose result is stored"


@dataclasses.dataclass
class Place:
    api: Api
    client: Client
    browser: Any
    namespace: str
    lake: Path
    table: Readings
    times: Times
    interface: str
    folder: Path

    @property
    def dataset(self) -> str:
        """The interface's own, so that it finds no result that another has stored."""
        return f"{self.table.size}-{self.interface}"

    @property
    def modelled(self) -> str:
        """The Dataset that has a model. All interfaces share it."""
        return f"{self.table.size}-modelled"

    @contextlib.contextmanager
    def timing(self, feature: str) -> Iterator[None]:
        self.client.connection.close()  # The server may have dropped it meanwhile.
        cells = self.times.setdefault(feature, {})
        cells[self.interface] = None
        with may_fail(f"{feature} ({self.interface}, {self.table.size})"):
            start = time.perf_counter()
            yield
            cells[self.interface] = time.perf_counter() - start

    def get(self, plural: str, name: str) -> Object:
        return self.api.get(f"{collection(self.namespace, plural)}/{name}")

    def wait(self, plural: str, name: str, holds: Callable[[Object], bool] = is_ready) -> Object:
        def is_awaited(item: Object) -> bool:
            return item["metadata"]["name"] == name and holds(item)

        with Arrivals(self.api, collection(self.namespace, plural), is_awaited, PATIENCE) as arrivals:
            # The watch shows only what changes from now on.
            if not holds(self.get(plural, name)):
                arrivals.wait_for([name])
        return self.get(plural, name)

    def questions(self, dataset: str) -> Iterator[tuple[str, str, Question, bool]]:
        """Each feature with its Dataset and question, and whether that follows on from the one before."""
        for feature, question in (QUESTIONS | {STORED: SQL}).items():
            yield feature, dataset, question, False
        humidity = {"resource": 50, "command": 51, "api": 52, "page": 53}[self.interface]
        for feature, is_follow_up in MODEL_FEATURES.items():
            yield feature, self.modelled, for_model(humidity, is_follow_up=is_follow_up), is_follow_up
