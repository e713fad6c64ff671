"""The manual's code blocks and the files of examples/, and how each is run."""

import os
import re
import shutil
from dataclasses import dataclass

import yaml

from tests import manifests
from tests.processes import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*) ?(.*)\n((?s:.*?))^ *```$", re.MULTILINE)

# The word after a block's language.
MARKS = {
    "local": "Commands that need no cluster. A page's blocks share a folder, and run in order.",
    "cluster": "Commands for a namespace in which examples/ is applied, in order with the page's manifests.",
    "dry-run": "Commands that would replace or remove the installation which the tests share.",
    "manifest": "A resource, which must become Ready.",
    "spec": "Part of a Dataset, about examples/orders.csv unless it has a source.",
    "values": "Values of the chart.",
    "program": "A program about examples/orders.csv.",
    "grants": "SQL that makes the role with which the other examples read Postgres.",
    "experiment": "The file models.yaml, which its page's commands then use.",
}

# By how the command, block or path starts.
NOT_RUN = {
    "cargo ": "It builds or tests the binary under test.",
    "docker ": "The tests have no Docker, and no registry to push to.",
    "oauth2-proxy ": "It needs an OIDC provider that the API server trusts.",
    "hack/setup ": "It comes before the tests.",
    "hack/test": "It is the test run itself.",
    "SONDE=$PWD/target/debug/sonde pytest ": "It is the test run itself.",
    "SONDE_REGENERATE=1 cargo ": "It rewrites the repository's files.",
    "hack/manifest ": "It rewrites the repository's files. tests/release checks what it prints.",
    "hack/reference.py ": "It rewrites the repository's files. test_references.py runs all of it but the writing.",
    "hack/demo": "It replaces the cluster that the tests share.",
    "hack/accuracy/run question-set ": "It needs a copy of DAEval, which Sonde may not include.",
    '{"at": ': "It is a sample of output.",
    '{\n  "version": 1,': "It is a sample of output.",
    "examples/gitops/flux.yaml": "It needs Flux. What it points to is run.",
}

# What test_manual.py applies, each in a namespace that has what it names.
APPLIED = ["examples/gitops/checks", "examples/questions", "examples/sources"]


@dataclass
class Block:
    page: str
    line: int
    language: str
    mark: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def parts(self):
        """Each command, or else the whole."""
        return re.split(r"(?<!\\)\n", self.text.strip()) if self.language == "sh" else [self.text]

    def runnable(self):
        return "\n".join(part for part in self.parts() if not part.startswith(tuple(NOT_RUN)))


def blocks(*marks, page=None):
    found = [
        Block(path.name, text.count("\n", 0, fence.start()) + 1, *fence.groups())
        for path in PAGES
        for text in [path.read_text()]
        for fence in FENCE.finditer(text)
    ]
    return [block for block in found if (not marks or block.mark in marks) and page in (None, block.page)]


def pages_with(*marks):
    return sorted({block.page for block in blocks(*marks)})


def as_dataset(block):
    spec = yaml.safe_load(block.text)["spec"]
    return manifests.dataset("part", **{"source": manifests.in_config_map("orders")} | spec)


class Shell:
    """A reader's shell: in a clone, with `sonde` on its path and an empty home."""

    def __init__(self, binary, folder, through=()):
        self.folder, self._through = folder, through
        for name in ("examples", "charts", "deploy"):
            shutil.copytree(ROOT / name, folder / name)
        programs = folder / ".local/bin"
        programs.mkdir(parents=True)
        (programs / "sonde").symlink_to(binary)
        self.env = {"HOME": folder, "PATH": f"{programs}:{os.environ['PATH']}"}
        self.stand_ins = {}  # For the text of what only a reader has, such as their database's address.

    def localised(self, text):
        for theirs, ours in self.stand_ins.items():
            text = text.replace(theirs, ours)
        return text

    def run(self, script):
        variables = [f"{name}={value}" for name, value in self.env.items()]
        ending = "trap 'jobs -p | xargs -r kill' EXIT"
        bash = ("bash", "-euo", "pipefail", "-c", f"{ending}\n{self.localised(script)}")
        return run(*self._through, "env", "-i", *variables, *bash, cwd=self.folder, timeout=600).stdout
