import sys
from pathlib import Path

# The harness is a folder of scripts that the runner embeds, not a package.
sys.path.insert(0, str(Path(__file__).parents[1] / "harness"))
