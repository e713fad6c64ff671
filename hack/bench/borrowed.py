"""What the benchmark borrows from the tests. They have no annotations, so mypy must not follow these imports."""

from importlib import import_module

chromium = import_module("tests.browser").chromium
found = import_module("tests.browser").found
relay = import_module("tests.cluster.relay").relay
enter_network = import_module("tests.cluster.api")._enter_network
