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
        self.findings = json.loads(self.json)["findings"]

    def finding(self, question):
        (found,) = [finding for finding in self.findings if finding["question"] == question]
        return found

    def mentions(self, text):
        return any(text in document for document in (self.page.text, self.markdown, self.json))

    def assert_agrees_with(self, frame):
        recipes = [finding for finding in self.findings if "recipe" in finding["program"]]
        assert recipes
        for finding in recipes:
            assert_agrees_with_pandas(frame, finding["program"]["recipe"], finding["facts"])
            assert finding["columns"]
        for finding in self.findings:
            assert set(finding["columns"]) <= set(frame.columns)
            assert finding["summary"].strip()
            assert finding["question"] in self.page.text
