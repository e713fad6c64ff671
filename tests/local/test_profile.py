import pytest

TYPES = {
    "order_id": "integer",
    "placed": "date",
    "region": "string",
    "amount": "float",
    "weight": "float",
    "shipping": "float",
    "rating": "float",
    "gift": "boolean",
}


@pytest.mark.parametrize("file", ["orders.csv", "orders.parquet"])
def test_a_profile_agrees_with_pandas(sonde, orders, tmp_path, file):
    orders.assign(placed=orders["placed"].dt.date).to_parquet(tmp_path / "orders.parquet")
    (table,) = sonde.profile(file)
    columns = {column["name"]: column for column in table["columns"]}

    assert (table["name"], table["rows"]) == ("orders", len(orders))
    assert [(name, column["type"]) for name, column in columns.items()] == list(TYPES.items())
    for name, values in orders.items():
        assert (columns[name]["nulls"], columns[name]["distinct"]) == (values.isna().sum(), values.nunique()), name
    for name, values in orders.select_dtypes("number").items():
        for statistic in ("min", "max", "mean", "std"):
            assert columns[name][statistic] == pytest.approx(values.agg(statistic)), (name, statistic)
        assert columns[name]["quantiles"]["p50"] == pytest.approx(values.median()), name
    for end in ("min", "max"):
        assert columns["placed"][end] == orders["placed"].agg(end).date().isoformat()

    strongest = table["correlations"][0]
    assert {strongest["a"], strongest["b"]} == {"weight", "shipping"}
    assert strongest["r"] == pytest.approx(orders["weight"].corr(orders["shipping"]))


def test_the_same_file_gives_the_same_profile(sonde, orders):
    assert sonde("profile", "orders.csv", "--json").stdout == sonde("profile", "orders.csv", "--json").stdout


@pytest.mark.parametrize("command", [["profile"], ["run", "--out", "out"]], ids=["profile", "run"])
@pytest.mark.parametrize("file", ["absent.csv", "empty.csv", "cut.parquet"])
def test_a_file_that_cannot_be_read_is_named_on_standard_error(sonde, orders, tmp_path, command, file):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "cut.parquet").write_bytes(orders.to_parquet()[:2000])
    done = sonde(*command, file, check=False)
    assert done.returncode > 0
    assert file in done.stderr
    assert "panicked" not in done.stderr
