"""The version of this checkout."""

import tomllib

from tests.processes import ROOT

VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
