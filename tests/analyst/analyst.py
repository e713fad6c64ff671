"""Hands frames to `sonde`. Wherever it takes `tables`, that is a frame, or several by name."""

from tests import manifests
from tests.local.command_line import facts
from tests.recipe_facts import kind_of


class Analyst:
    def __init__(self, sonde):
        self.sonde = sonde

    def write(self, tables):
        (self.sonde.folder / "data").mkdir(exist_ok=True)
        for name, frame in (tables if isinstance(tables, dict) else {"records": tables}).items():
            frame.to_csv(self.sonde.folder / "data" / f"{name}.csv", index=False)
        return "data" if isinstance(tables, dict) else "data/records.csv"

    def facts(self, tables, recipe):
        return facts(self.sonde.ask(file=self.write(tables), recipe=recipe))

    def report(self, tables, *flags):
        return self.sonde.run(self.write(tables), *flags)

    def report_with(self, tables, **spec):
        source = {"volume": {"claimName": "lake", "path": self.write(tables)}}
        return self.sonde.run_manifest(manifests.dataset("records", source, **({"count": 10} | spec)))


def meaning(report, table="records"):
    (own,) = [each for each in report.document["meanings"] if each["table"] == table]
    return own


def kinds(report):
    return {measure["column"]: measure["kind"] for measure in meaning(report)["measures"]}


def facts_of(report, kind, **arguments):
    """Of each headline figure and finding whose recipe is of this kind, and has these arguments."""
    return [own for recipe, own in report.recipes() if kind in recipe and arguments.items() <= recipe[kind].items()]


def summed(report):
    """The columns whose sum the report states."""
    figures = [each for each in report.document["headline"] if each["label"].startswith("Total")]
    names = {each["recipe"]["describe"]["column"] for each in figures if "describe" in each["recipe"]}
    for recipe, _ in report.recipes():
        kind = kind_of(recipe)
        if kind == "share" or recipe[kind].get("total"):
            names.add(recipe[kind].get("measure"))
    return names - {None}
