"""The archive, as someone gets it who has no checkout."""

import os
import pwd
import tarfile
import tempfile
from pathlib import Path

import pytest

from tests import tables
from tests.processes import ROOT, run
from tests.reports import Report
from tests.versions import VERSION


@pytest.fixture(scope="module")
def dist(binary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    run(ROOT / "hack/release", cwd=folder, env=os.environ | {"SONDE_BINARIES": str(binary.parent)})
    return folder / "dist"


@pytest.fixture(scope="module")
def archive(dist):
    (archive,) = dist.glob(f"sonde-{VERSION}-*.tar.gz")
    return archive


class Newcomer:
    """An ordinary user with an empty home, who has unpacked the archive there and put it on the path."""

    def __init__(self, home, archive):
        self.home, self.identity = home, {}
        (home / archive.name).write_bytes(archive.read_bytes())
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(home, nobody.pw_uid, nobody.pw_gid)
            self.identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self.env = {"HOME": str(home), "PATH": f"{home / archive.name.removesuffix('.tar.gz')}:{os.defpath}"}
        self.run("tar", "-xzf", archive.name)

    def run(self, *command):
        return run(*command, cwd=self.home, env=self.env, **self.identity).stdout


@pytest.fixture(scope="module")
def newcomer(archive):
    # Only their owner may enter pytest's folders.
    with tempfile.TemporaryDirectory() as home:
        yield Newcomer(Path(home), archive)


def test_it_holds_one_folder_with_the_binary_its_links_and_its_papers(archive):
    with tarfile.open(archive) as opened:
        links = {Path(member.name).parts[:2]: member.linkname for member in opened if not member.isdir()}
    assert {folder for folder, _ in links} == {archive.name.removesuffix(".tar.gz")}
    assert {name: link for (_, name), link in links.items()} == {
        "sonde": "",
        "kubectl-sonde": "sonde",
        "kubectl_complete-sonde": "sonde",
        "LICENSE": "",
        "README.md": "",
        "CHANGELOG.md": "",
        "docs": "",
        "examples": "",
        "THIRD-PARTY-LICENSES.txt": "",
    }


def test_a_newcomer_turns_a_table_into_a_report(newcomer):
    tables.plants().to_csv(newcomer.home / "plants.csv", index=False)
    newcomer.run("sonde", "run", "plants.csv")
    Report(newcomer.home / "sonde-report").assert_agrees_with(tables.plants())


def test_the_binary_has_the_version_of_its_name_and_is_a_plugin_too(newcomer):
    assert newcomer.run("sonde", "--version").split() == ["sonde", VERSION]
    assert "Usage: kubectl sonde" in newcomer.run("kubectl-sonde", "--help")


def test_the_sums_cover_every_file(dist, archive):
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=dist).stdout.splitlines()
    files = (archive.name, f"sonde-{VERSION}.tgz", f"sonde-{VERSION}.yaml")
    assert sorted(checked) == sorted(f"{file}: OK" for file in files)
