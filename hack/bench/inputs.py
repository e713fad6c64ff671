"""Where hack/bench/run has put the binary and the peers, and the generated tables."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent


def sonde(*arguments: object) -> list[str]:
    return [os.environ["SONDE"], *map(str, arguments)]


def peers_python(*arguments: object) -> list[str]:
    return [f"{os.environ['SONDE_BENCH']}/peers/bin/python", *map(str, arguments)]


def make_table(shape: str, target: Path | str, seed: int, scale: float) -> None:
    command = peers_python(HERE / "make_table.py", f"--seed={seed}", f"--scale={scale}", shape, target)
    subprocess.run(command, check=True)


def table_file(name: str, seed: int, scale: float) -> Path:
    """The name is a shape and a format, as in tall.csv. The file is kept for the next run."""
    path = Path(os.environ["SONDE_BENCH"], "tables", f"seed-{seed}-scale-{scale:g}", name).resolve()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        make_table(path.stem, path, seed, scale)
    return path
