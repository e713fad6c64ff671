"""Fetches what `sonde` cannot carry in its binary. The binary, hack/setup and the operator's image all run this.

provision.py python DIR REQUIREMENT...   an environment for Python programs
provision.py embedding DIR               DIR/model and DIR/onnxruntime
provision.py check                       only whether this Python can do those
"""

import hashlib
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RUNTIME = "onnxruntime==1.32.0"
CLIENT = "huggingface_hub==2.9.0"
MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = ["onnx/model.onnx", "tokenizer.json", "config.json", "special_tokens_map.json", "tokenizer_config.json"]
# Other weights would give vectors that cannot be compared with the stored ones.
WEIGHTS = "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"
# Progress bars are for a terminal.
QUIET = [] if sys.stderr.isatty() else ["--quiet"]


def step(doing: str, *command: object) -> None:
    print(f"  {doing}", file=sys.stderr, flush=True)
    if subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        sys.exit(f"{doing} failed. Behind a firewall, set HTTPS_PROXY, or PIP_INDEX_URL and HF_ENDPOINT to mirrors.")


def environment(folder: Path) -> Path:
    step("Making a Python environment", sys.executable, "-I", "-m", "venv", "--clear", folder)
    return folder / "bin/python"


def install(what: str, python: Path, *arguments: object) -> None:
    options = ["--no-compile", "--only-binary", ":all:", "--disable-pip-version-check", "--retries", "2"]
    step(f"Installing {what}", python, "-I", "-m", "pip", "install", *options, *QUIET, *arguments)


def libraries(folder: Path, requirements: list[str]) -> None:
    python = environment(folder)
    install("the libraries", python, *requirements)
    # A program may write nowhere but in its own folder, so it would compile them again each time.
    step("Compiling them", python, "-I", "-m", "compileall", "-q", "-j", "0", "-x", "site-packages/.*/tests/", folder)


def embedding(folder: Path, work: Path) -> None:
    python, wheel = environment(work / "python"), work / "wheel/onnxruntime"
    install("ONNX Runtime", python, "--no-deps", "--target", wheel.parent, RUNTIME)
    install("the Hugging Face client", python, CLIENT)
    step(f"Downloading {MODEL}", python.with_name("hf"), "download", *QUIET, "--local-dir", work, MODEL, *FILES)
    if hashlib.sha256((work / FILES[0]).read_bytes()).hexdigest() != WEIGHTS:
        sys.exit(f"The weights of {MODEL} are not the ones that Sonde knows.")
    (library,) = wheel.glob("capi/libonnxruntime.*")
    copies = {f"model/{Path(name).name}": work / name for name in FILES}
    copies |= {f"onnxruntime/{name}": wheel / name for name in ("LICENSE", "ThirdPartyNotices.txt")}
    for name, source in (copies | {"onnxruntime/libonnxruntime.so": library}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)


def main(part: str, *arguments: str) -> None:
    # The pinned libraries have wheels only for these.
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        sys.exit(f"{sys.executable} is {sys.version.split()[0]}. Put a python3 of 3.11 to 3.14 first on your PATH.")
    if not importlib.util.find_spec("ensurepip"):
        sys.exit(f"{sys.executable} lacks venv. On Debian and Ubuntu, install python3-venv.")
    if part == "python":
        libraries(Path(arguments[0]), list(arguments[1:]))
    elif part == "embedding":
        with tempfile.TemporaryDirectory() as work:
            embedding(Path(arguments[0]), Path(work))


if __name__ == "__main__":
    main(*sys.argv[1:])
