"""Runs `sonde` in a folder, with none of the developer's own settings."""

import json
import os
import sys

import yaml

from tests.processes import run
from tests.reports import Report

API_KEY = "key-of-the-test-model"


class CommandLine:
    def __init__(self, binary, folder):
        self.binary, self.folder = binary, folder
        kept = ("PATH", "HOME", "SONDE_PYTHON", "SONDE_EMBEDDING_MODEL", "ORT_DYLIB_PATH")
        self.env = {"SONDE_PYTHON": sys.executable} | {name: os.environ[name] for name in kept if name in os.environ}

    def use_model(self, url, name):
        self.env |= {"SONDE_LLM_URL": url, "SONDE_LLM_MODEL": name, "SONDE_LLM_API_KEY": API_KEY}

    def __call__(self, *arguments, check=True):
        return run(self.binary, *arguments, check=check, cwd=self.folder, env=self.env, timeout=600)

    def profile(self, file):
        return json.loads(self("profile", file, "--json").stdout)["tables"]

    def run(self, *arguments, out="out"):
        self("run", *arguments, "--out", out)
        return Report(self.folder / out)

    def run_manifest(self, *objects, path="manifest.yaml", flags=()):
        (self.folder / path).write_text(yaml.safe_dump_all(objects))
        return self.run("-f", path, *flags)

    def ask(self, *flags, question="What is the answer?", file="orders.csv", **program):
        """Takes at most one of python, sql and recipe, and holds the exit code to the printed status."""
        for language, source in program.items():
            name = {"python": "program.py", "sql": "program.sql", "recipe": "program.json"}[language]
            (self.folder / name).write_text(json.dumps(source) if language == "recipe" else source)
            flags = (*flags, "--program", name)
        done = self("ask", file, question, "--json", *flags, check=False)
        assert done.stdout, done.stderr
        answer = json.loads(done.stdout)
        assert answer["status"] == ("succeeded" if done.returncode == 0 else "failed"), done.stderr
        assert done.returncode == 0 or done.stderr.strip(), "a failure gives its cause on standard error"
        return answer


def reasons(answer):
    return [attempt["reason"] for attempt in answer["attempts"]]


def facts(answer):
    assert answer["status"] == "succeeded", json.dumps(answer["attempts"], indent=2)
    return answer["facts"]


def languages(answer):
    return [attempt["language"] for attempt in answer["attempts"]]
