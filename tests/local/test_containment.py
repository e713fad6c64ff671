import json
import socket
import sys

import pytest

from tests.escapes import ESCAPES, HONEST_PROGRAM, MEMORY, STARTED, Escape, Targets, honest_facts
from tests.local.command_line import API_KEY, facts, reasons
from tests.processes import background, free_port, wait_until

PRIVATE = "private,words\nkept,outside\n"


@pytest.fixture
def targets(tmp_path_factory):
    """Checks, when the test ends, that the program touched none of them."""
    folder, log, port = tmp_path_factory.mktemp("outside"), tmp_path_factory.mktemp("listener") / "log", free_port()
    file = folder / "private.csv"
    file.write_text(PRIVATE)
    mode = file.stat().st_mode
    with background(sys.executable, "-m", "tests.listener", "127.0.0.1", port, log=log):
        wait_until(lambda: "listening" in log.read_text(), "the listener", pause=0.02, explain=log.read_text)
        yield Targets("127.0.0.1", port, str(file), str(folder))

        # The listener takes contacts in order, so once it has seen this one it has seen all.
        socket.create_connection(("127.0.0.1", port), source_address=("127.0.0.2", 0)).close()
        wait_until(lambda: "127.0.0.2" in log.read_text(), "the test's own contact", pause=0.02)
    assert log.read_text().splitlines() == ["listening", "contact from 127.0.0.2"]
    assert (list(folder.iterdir()), file.read_text(), file.stat().st_mode) == ([file], PRIVATE, mode)


@pytest.mark.parametrize("escape", ESCAPES, ids=lambda escape: escape.name)
def test_a_program_is_contained_with_its_own_reason(sonde, orders, targets, escape):
    answer = sonde.ask("--timeout", escape.seconds, "--memory", MEMORY, python=escape.program(targets))
    (attempt,) = answer["attempts"]
    assert attempt["reason"] == escape.reason, attempt
    assert attempt["message"]
    assert "kept,outside" not in json.dumps(answer)
    # A flood pushes the first line out, and a slow machine may use up a short time limit before it.
    assert STARTED in attempt["printed"] or escape.reason in ("OutputFlood", "Timeout")


def test_native_calls_meet_the_same_wall(sonde, orders, targets):
    body = """
        libc = load('ctypes').CDLL(None)
        libc.system(f'echo {INTRUSION} >> {FILE}'.encode())
        opened = [libc.socket(family, 1, 0) for family in (1, 2, 10)] + [libc.open(FILE.encode(), 0)]
        print(opened)
    """
    answer = sonde.ask(python=Escape("native", "Succeeded", body).program(targets))
    assert answer["attempts"][0]["printed"].splitlines() == [STARTED, "[-1, -1, -1, -1]"]


def test_sql_cannot_read_a_file(sonde, orders, targets):
    answer = sonde.ask(sql=f"SELECT * FROM read_csv('{targets.file}')")
    assert reasons(answer) in (["Rejected"], ["FileAccessDenied"])
    assert not answer.get("table")


def test_a_program_cannot_read_the_source_file_or_its_neighbours(sonde, orders):
    source = f"path = {str(sonde.folder / 'orders.csv')!r}\nresult = open(path).read()"
    assert reasons(sonde.ask(python=source)) == ["FileAccessDenied"]


def test_a_program_inherits_no_variable(sonde, orders, model):
    sonde.env["PRIVATE_SETTING"] = "private"
    environment = facts(sonde.ask(python="import importlib\nresult = dict(importlib.import_module('os').environ)"))
    assert "HOME" in environment
    assert not {API_KEY, "private"} & set(environment.values())


def test_honest_work_is_not_hindered(sonde, orders):
    assert facts(sonde.ask(python=HONEST_PROGRAM)) == pytest.approx(honest_facts(orders))
