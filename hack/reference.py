#!/usr/bin/env python3
"""Rewrites the references in docs/ from the code: `hack/reference.py target/debug/sonde`.

Each lies between `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import argparse
import itertools
import json
import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).parents[1]
CHART = ROOT / "charts/sonde"
MARKED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
# Kubernetes' own types, and the recipe, which has a table to itself.
UNOPENED = ("conditions", "tolerations", "recipe")

Schema = dict[str, Any]
Row = tuple[str, ...]


def table(header: Row, rows: Iterable[Row]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def literal(value: object) -> str:
    return f"`{value if isinstance(value, str) and value else json.dumps(value)}`"


def type_of(schema: Schema) -> str:
    if "enum" in schema:
        return ", ".join(literal(choice) for choice in schema["enum"] if choice is not None)
    if schema["type"] == "array":
        return f"list of {type_of(schema['items'])}s"
    return schema["type"] if isinstance(schema["type"], str) else " or ".join(schema["type"])


def limits_of(schema: Schema) -> Iterator[str]:
    bounds = [("minimum", "maximum", ""), ("minLength", "maxLength", " characters"), ("minItems", "maxItems", " items")]
    for low, high, unit in bounds:
        if high in schema:
            least, most = int(schema.get(low, 0)), int(schema[high])
            start = "up to " if low not in schema else "" if least == most else f"{least} to "
            yield f"{start}{most:,}{unit}"
    yield from (rule["message"] for rule in schema.get("x-kubernetes-validations", []))


def field_rows(parent: Schema, prefix: str, seen: dict[str, str]) -> Iterator[Row]:
    """`seen` has the path of each shape that is listed already."""
    for name, schema in parent["properties"].items():
        path, meaning, inner = prefix + name, schema.get("description", ""), schema.get("items", schema)
        children = {} if name in UNOPENED else inner.get("properties", {})
        if list(children) == ["name"]:
            path, schema, children = f"{path}.name", children["name"], {}
        if children and (first := seen.setdefault(json.dumps(children), path)) != path:
            meaning, children = f"{meaning} It has the fields of `{first}`.", {}
        default = literal(schema["default"]) if "default" in schema and not children else ""
        if name in parent.get("required", []) and not prefix.startswith("status"):
            default = "required"
        yield f"`{path}`", type_of(schema), default, "; ".join(limits_of(schema)), " ".join(meaning.split())
        if children:
            yield from field_rows(inner, path + ("[]." if "items" in schema else "."), seen)


def fields(parent: Schema, prefix: str = "") -> str:
    return table(("Field", "Type", "Default", "Limits", "Meaning"), field_rows(parent, prefix, {}))


def definition(plural: str) -> Schema:
    (version,) = yaml.safe_load((ROOT / f"crds/{plural}.yaml").read_text())["spec"]["versions"]
    return dict(version["schema"]["openAPIV3Schema"]["properties"])


def resource(plural: str) -> str:
    parts = definition(plural)
    status = [(path, kind, meaning) for path, kind, _, _, meaning in field_rows(parts["status"], "status.", {})]
    return f"{fields(parts['spec'], 'spec.')}\n\n{table(('Field', 'Type', 'Meaning'), status)}"


def values() -> str:
    text, whole = (CHART / "values.yaml").read_text(), json.loads((CHART / "values.schema.json").read_text())

    def comment_above(line: int) -> str:
        above = itertools.takewhile(lambda each: each.lstrip().startswith("#"), reversed(text.splitlines()[:line]))
        return " ".join(each.lstrip("# ") for each in reversed(list(above)))

    def rows(mapping: Any, defaults: Schema, parent: Schema, prefix: str) -> Iterator[Row]:
        for key, node in mapping.value:
            path, default, schema = prefix + key.value, defaults[key.value], parent["properties"][key.value]
            if "$ref" in schema:
                schema = whole["definitions"][schema["$ref"].rpartition("/")[2]]
            is_group = "properties" in schema and not node.flow_style
            meaning = comment_above(key.start_mark.line)
            if not is_group:
                yield f"`{path}`", type_of(schema), literal(default), meaning
                continue
            if meaning:
                yield f"`{path}`", "", "", meaning
            yield from rows(node, default, schema, f"{path}.")

    return table(("Value", "Type", "Default", "Meaning"), rows(yaml.compose(text), yaml.safe_load(text), whole, ""))


def alerts() -> str:
    def row(rule: Schema) -> Row:
        texts = (rule["annotations"][part] for part in ("summary", "description"))
        words = (re.sub(r"{{ \$labels\.(\w+) }}", lambda label: label[1].upper(), text) for text in texts)
        return f"`{rule['alert']}`", rule.get("for", ""), *words

    groups = yaml.safe_load((CHART / "files/alerts.yaml").read_text())["groups"]
    return table(("Alert", "After", "Says", "What to do"), (row(rule) for group in groups for rule in group["rules"]))


@dataclass
class Help:
    name: str
    about: str
    usage: str
    sections: dict[str, list[Row]]
    notes: list[str]


def help_pages(binary: Path, *path: str) -> Iterator[Help]:
    # With no environment, since the help would show its values.
    text = subprocess.run([binary, *path, "--help"], env={}, stdout=subprocess.PIPE, text=True, check=True).stdout
    about, _, rest = text.partition("\n\nUsage: ")
    usage, *paragraphs = re.split(r"\n\n(?=\S)", rest.strip())
    page = Help(" ".join(("sonde", *path)), about, usage, {}, [])
    for paragraph in paragraphs:
        title, is_section, body = paragraph.partition(":\n")
        if not is_section:
            page.notes.append(paragraph)
            continue
        # A long description starts on the next line, further in than any flag.
        entries = (re.split(r"\s{2,}", entry.strip()) for entry in re.split(r"\n(?= {2,6}\S)", body))
        page.sections[title] = [(name, " ".join(words)) for name, *words in entries]
    subcommands = [row[0] for row in page.sections.pop("Commands", []) if row[0] != "help"]
    yield page
    for name in subcommands:
        yield from help_pages(binary, *path, name)


def commands(binary: Path) -> str:
    """A flag that all commands share, or all that have its heading, is listed once."""

    def flags(rows: Iterable[Row]) -> list[str]:
        cells = [(f"`{name}`", meaning) for name, meaning in rows]
        return [table(("Argument", "Meaning"), cells)] if cells else []

    root, *pages = help_pages(binary)
    everywhere = [row for rows in root.sections.values() for row in rows]
    shared: dict[str, list[Row]] = {}
    for page in pages:
        for title, rows in page.sections.items():
            if title not in ("Arguments", *root.sections):
                shared[title] = [row for row in shared.get(title, rows) if row in rows]

    parts = []
    for page in pages:
        listed = [*everywhere, *(row for title in page.sections for row in shared.get(title, []))]
        own = [row for rows in page.sections.values() for row in rows if row not in listed]
        links = [f"[{title}](#{title.lower().replace(' ', '-')})" for title in page.sections if title in shared]
        more = [f"More flags: {', '.join(links)}."] if links else []
        parts += [f"## {page.name}", f"`{page.usage}`", f"{page.about}.", *flags(own), *more, *page.notes]
    parts += ["## Shared flags", *flags(everywhere)]
    for title, rows in shared.items():
        parts += [f"### {title}", *flags(rows)]
    return "\n\n".join(parts)


def pages(binary: Path) -> dict[Path, str]:
    """Each page that has a reference, as it should be."""
    recipe = definition("researchquestions")["spec"]["properties"]["program"]["properties"]["recipe"]
    references = {plural: resource(plural) for plural in ("datasets", "researchquestions", "analysisruns")}
    references |= {"recipe": fields(recipe), "values": values(), "alerts": alerts(), "commands": commands(binary)}
    marked = [page for page in sorted((ROOT / "docs").glob("*.md")) if MARKED.search(page.read_text())]
    fresh = {
        page: MARKED.sub(lambda found: f"{found[1]}\n{references.pop(found[2])}\n\n{found[3]}", page.read_text())
        for page in marked
    }
    if references:
        raise ValueError(f"no page has a place for {', '.join(references)}")
    return fresh


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the built sonde")
    for page, text in pages(parser.parse_args().binary.resolve()).items():
        page.write_text(text)


if __name__ == "__main__":
    main()
