"""What the manual lists is what the code has."""

import re
import runpy

from tests.docs.manual import FENCE, PAGES
from tests.processes import ROOT


def first_column(heading):
    """The names there, in the tables of one section of the page on operations."""
    section = (ROOT / "docs/operations.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return sorted(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|([^|]*)", section, re.MULTILINE))))


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_generated_references_are_fresh(binary):
    for page, fresh in runpy.run_path(str(ROOT / "hack/reference.py"))["pages"](binary).items():
        assert page.read_text() == fresh, f"{page.name} is stale: run hack/reference.py {binary}"


def test_each_reason_has_its_advice():
    source = (ROOT / "sandbox/protocol/src/failure.rs").read_text()
    variants = re.findall(r"^    (\w+),$", source.split("pub enum Reason {")[1].split("\n}")[0], re.MULTILINE)
    assert first_column("Troubleshooting by reason") == sorted(variants)


def test_each_metric_is_listed():
    source = (ROOT / "operator/controller/src/metrics.rs").read_text()
    counters = re.findall(r"(\w+): .*\bCounter>?,", source)
    names = re.findall(r'(?:new\(\s*all,|register\()\s*"(\w+)"', source)
    assert first_column("Metrics") == sorted(f"sonde_{name}{'_total' * (name in counters)}" for name in names)


def test_each_relative_link_and_anchor_resolves():
    broken = []
    for page in PAGES:
        for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme, *pages = PAGES
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme.read_text()] == []
