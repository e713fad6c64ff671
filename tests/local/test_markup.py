"""Names, cells, questions and a model's words are text, whatever they look like."""

import html
import re

import pytest

from tests import manifests, tables
from tests.scripted_model import conclusion, program

TAG = "<img src=planted onerror=planted()>"
SCRIPT = "</text></svg><script id=planted></script>"
QUOTES = "\"' onfocus='planted()"
LINK = "[planted](planted) | ![planted](planted)"
FENCE = "\n```\n# planted\n<b id=planted>"


@pytest.fixture
def report(sonde, model):
    frame = tables.plants().rename(columns={"soil": TAG, "height": LINK, "water": QUOTES})
    frame[TAG] = frame[TAG].map({"clay": SCRIPT, "compost": LINK, "sand": QUOTES + FENCE})
    every = f"{TAG} {SCRIPT} {QUOTES} {LINK}"
    model.script("write", program(f"print({every!r})\nresult = df.groupby({TAG!r}).mean()"))
    model.script("conclude", conclusion(f"It is {every}", f"Mind {every}"))
    programs = {
        "recipe": {"recipe": {"compare": {"measure": LINK, "by": TAG}}},
        "fence": {"python": f"'''{FENCE}'''\nresult = {{{TAG!r}: {SCRIPT!r}}}"},
    }
    return sonde.run_manifest(
        *manifests.csv_dataset("plants", frame, description=every + FENCE),
        *(manifests.question(name, "plants", f"{name} {every}?", program=each) for name, each in programs.items()),
        manifests.question("written", "plants", f"written {every}?"),
    )


def test_markup_stays_text_in_the_page(report):
    assert len(report.findings) == 3
    assert [text for text in (TAG, SCRIPT, QUOTES, LINK) if text not in report.page.text] == []
    for tag, attributes in report.page.elements:
        assert "planted" not in [attributes.get(name) for name in ("id", "src", "href")], (tag, attributes)
        assert not {"onerror", "onfocus"} & set(attributes), (tag, attributes)


def test_markup_stays_text_in_the_markdown(report):
    prose = re.sub(r"(?ms)^(`{3,}|~{3,})[^\n]*\n.*?^ {0,3}\1[`~]* *$", "", report.markdown)
    prose = re.sub(r"\\.|(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", "_", prose)

    assert TAG in html.unescape(report.markdown.replace("\\", ""))
    assert re.findall(r"<(?:img src=planted|script|b id)|\[planted\]\(|^#+ planted", prose, re.MULTILINE) == []
    for table in re.findall(r"(?m)(?:^\|.*\n)+", prose):
        assert len({row.count("|") for row in table.splitlines()}) == 1, table
