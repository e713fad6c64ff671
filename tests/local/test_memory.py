"""Insights that are remembered across datasets, with pgvector and the real embedding model."""

import pytest

from tests import tables
from tests.processes import run


@pytest.fixture
def learned(sonde, model, postgres):
    """An insight about plants.csv. Its twin, garden.csv, has not been read yet."""
    run("psql", postgres, "--command", "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    sonde.env["DATABASE_URL"] = postgres
    tables.plants().to_csv(sonde.folder / "plants.csv", index=False)
    tables.plants(200).to_csv(sonde.folder / "garden.csv", index=False)
    model.script("propose", "Nothing comes to mind.")
    return sonde.run("plants.csv", "--questions", 1, out="first").findings[0]["summary"]


def test_another_datasets_insight_is_recalled_and_its_own_is_not(sonde, model, learned):
    own = sonde.run("garden.csv", "--questions", 1).findings[0]["summary"]
    assert learned in model.prompt("propose")
    sonde.run("plants.csv", "--questions", 1, out="again")
    assert own in model.prompt("propose")
    assert learned not in model.prompt("propose")


def test_no_memory_takes_out_the_insights_and_nothing_else(sonde, model, learned):
    sonde.run("garden.csv", "--questions", 1)
    recalling = model.prompt("propose").splitlines()
    sonde.run("garden.csv", "--questions", 1, "--no-memory", out="without")
    assert [line for line in recalling if learned in line]
    assert model.prompt("propose").splitlines() == [
        line for line in recalling if learned not in line and "similar data" not in line
    ]


def test_schema_only_recalls_no_value(sonde, model, learned):
    sonde.env["SONDE_LLM_SCHEMA_ONLY"] = "true"
    sonde.run("garden.csv", "--questions", 1)
    assert "compost" in learned
    assert "compost" not in model.prompt("propose")


def test_nothing_is_recalled_from_unlike_data(sonde, model, learned, orders):
    sonde.run("orders.csv", "--questions", 1)
    assert "similar data" not in model.prompt("propose")


def test_data_is_alike_whatever_the_order_and_case_of_its_columns(sonde, model, learned):
    garden = tables.plants(200)
    garden[garden.columns[::-1]].rename(columns=str.title).to_csv(sonde.folder / "garden.csv", index=False)
    sonde.run("garden.csv", "--questions", 1)
    assert learned in model.prompt("propose")
