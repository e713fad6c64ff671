"""Each folder in cases/ holds an awkward file, and an expect.json that says what it tests."""

import json
from pathlib import Path

import pytest

CASES = {
    path.parent: json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("cases/*/expect.json"))
}


def cases(refused):
    chosen = [case for case, expected in CASES.items() if ("refuse" in expected) == refused]
    assert chosen
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case.name)


@cases(refused=False)
def test_an_awkward_file_is_read_right(sonde, case):
    expected = CASES[case]
    table = sonde.table(case / expected["file"])
    assert table.rows == expected.get("rows", table.rows)
    assert expected.get("note", "") in table.notes
    for name, facts in expected["columns"].items():
        for key, value in facts.items():
            assert table[name][key] == (pytest.approx(value, rel=1e-9) if key == "mean" else value), (name, key)


@cases(refused=True)
def test_a_broken_file_is_refused_with_its_cause(sonde, case):
    assert CASES[case]["refuse"] in sonde.refusal(case / CASES[case]["file"])
