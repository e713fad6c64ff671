"""Turns the output of `cargo metadata` into the notices that the crates' licences ask a binary to carry."""

import json
import sys
from collections import defaultdict
from pathlib import Path

users: dict[str, list[str]] = defaultdict(list)
for package in json.load(sys.stdin)["packages"]:
    if package["source"]:
        files = sorted(Path(package["manifest_path"]).parent.iterdir())
        notices = [own for own in files if own.is_file() and own.name.upper().startswith(("LICEN", "COPY", "NOTICE"))]
        for text in [own.read_text(errors="replace") for own in notices] or [package["license"]]:
            users[text].append(f"{package['name']} {package['version']}")

for text, names in users.items():
    print("=" * 80, ", ".join(names), "", text, sep="\n")
