"""A small run of the measurements in hack/truth, held to the project's targets."""

import json
import sys

from tests.processes import ROOT, run


def measure(binary, measurement, tables, *flags):
    script = ROOT / "hack/truth/measure.py"
    done = run(sys.executable, script, measurement, "--sonde", binary, "--tables", tables, "--json", *flags)
    outcomes = json.loads(done.stdout)
    return outcomes, [outcome for outcome in outcomes if outcome["fault"]]


def test_nine_in_ten_planted_effects_are_in_the_top_ten(binary):
    effects, missed = measure(binary, "planted", 12)
    assert len({effect["kind"] for effect in effects}) == 36
    assert len(missed) <= 0.1 * len(effects), missed


def test_at_most_one_in_ten_tables_of_independent_columns_has_a_link(binary):
    tables, linked = measure(binary, "null", 20)
    assert len(linked) <= 0.1 * len(tables), linked
