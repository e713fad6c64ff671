"""Does a Dockerfile's last step, which copies in the binary: add_binary.py LAYOUT NAME BINARY.

buildah would write every layer out again, which takes ten times as long. LAYOUT/blobs/sha256 holds the
image without its binary, as `buildah push` leaves it in a `dir:`. LAYOUT becomes an OCI image called NAME.
"""

import hashlib
import json
import sys
import tarfile
from pathlib import Path

MEDIA = "application/vnd.oci.image"


def store(file: Path, media_type: str) -> dict[str, object]:
    """Renames a file to its digest, and describes it."""
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    size = file.rename(file.with_name(digest)).stat().st_size
    return {"mediaType": f"{MEDIA}.{media_type}", "digest": f"sha256:{digest}", "size": size}


def store_json(blobs: Path, document: object, kind: str) -> dict[str, object]:
    (blobs / "new").write_text(json.dumps(document))
    return store(blobs / "new", f"{kind}.v1+json")


def store_layer(blobs: Path, binary: Path) -> dict[str, object]:
    entry = tarfile.TarInfo(f"usr/local/bin/{binary.name}")
    entry.size, entry.mode = binary.stat().st_size, 0o755
    with tarfile.open(blobs / "new", "w") as archive, binary.open("rb") as content:
        archive.addfile(entry, content)
    return store(blobs / "new", "layer.v1.tar")


def main(layout: Path, name: str, binary: Path) -> None:
    blobs = layout / "blobs/sha256"
    base = (blobs / "manifest.json").read_text()
    for blob in blobs.iterdir():
        if blob.name != "manifest.json" and f"sha256:{blob.name}" not in base:
            blob.unlink()

    manifest = json.loads(base)
    config = json.loads((blobs / manifest["config"]["digest"].removeprefix("sha256:")).read_text())
    layer = store_layer(blobs, binary)
    config["rootfs"]["diff_ids"].append(layer["digest"])
    config["history"].append({"created_by": f"COPY {binary.name} /usr/local/bin/"})
    manifest["layers"].append(layer)
    manifest["config"] = store_json(blobs, config, "config")

    image = store_json(blobs, manifest, "manifest") | {"annotations": {"org.opencontainers.image.ref.name": name}}
    (layout / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [image]}))
    (layout / "oci-layout").write_text(json.dumps({"imageLayoutVersion": "1.0.0"}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
