"""Reading a report's folder, and checking it against the table that it is about."""

import json
from html.parser import HTMLParser

from tests.recipe_facts import assert_agrees_with_pandas


class Page(HTMLParser):
    """What a browser would take as elements, and what as text."""

    def __init__(self, source):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


class Report:
    def __init__(self, folder):
        self.folder = folder
        self.html, self.markdown, self.json = (
            (folder / f"report.{kind}").read_text() for kind in ("html", "md", "json")
        )
        self.page = Page(self.html)
        self.document = json.loads(self.json)
        self.findings = self.document["findings"]

    def finding(self, question):
        (found,) = [finding for finding in self.findings if finding["question"] == question]
        return found

    def about(self, *columns):
        """The findings that name all these columns, and are not put down to chance."""
        named = [finding for finding in self.findings if set(columns) <= set(finding["columns"])]
        return [finding for finding in named if finding["significant"] is not False]

    def recipes(self):
        """Each recipe with its facts: those of the headline figures, then those of the findings."""
        figures = [(each["recipe"], each["facts"]) for each in self.document["headline"] if each.get("recipe")]
        programs = [(finding["program"], finding["facts"]) for finding in self.findings]
        return figures + [(program["recipe"], facts) for program, facts in programs if "recipe" in program]

    def mentions(self, text):
        return any(text in document for document in (self.page.text, self.markdown, self.json))

    def assert_agrees_with(self, tables):
        """Takes a frame, or several by name."""
        assert any("recipe" in finding["program"] for finding in self.findings)
        for recipe, facts in self.recipes():
            assert_agrees_with_pandas(tables, recipe, facts)
        frames = tables.values() if isinstance(tables, dict) else [tables]
        for finding in self.findings:
            assert finding["columns"] or finding["program"].keys() != {"recipe"} or "repeats" in finding["facts"]
            assert set(finding["columns"]) <= {column for frame in frames for column in frame.columns}
            assert finding["summary"].strip()
            assert finding["question"] in self.page.text
