import threading

import pytest

from tests import tables
from tests.local.command_line import CommandLine
from tests.processes import ROOT, run
from tests.scripted_model import ScriptedModel


@pytest.fixture
def sonde(binary, tmp_path):
    return CommandLine(binary, tmp_path)


@pytest.fixture
def orders(tmp_path):
    """The table, which is also orders.csv in the folder that `sonde` runs in."""
    frame = tables.orders()
    frame.to_csv(tmp_path / "orders.csv", index=False)
    return frame


@pytest.fixture
def model(sonde, tmp_path_factory):
    """A scripted model, which `sonde` is set to use."""
    model = ScriptedModel(tmp_path_factory.mktemp("model"))
    with model.server("127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        sonde.use_model(f"http://127.0.0.1:{server.server_port}/v1", "scripted")
        yield model
        server.shutdown()


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    """A superuser's URL."""
    folder = tmp_path_factory.mktemp("postgres")
    url = run(ROOT / "hack/postgres", "start", folder).stdout.strip()
    yield url
    run(ROOT / "hack/postgres", "stop", folder)
