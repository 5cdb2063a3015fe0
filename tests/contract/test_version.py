"""Each release has a version of its own."""

import tomllib

from tests.conftest import ROOT

# The commit of each release that this folder pins, and the version that it gives.
RELEASES = {"db92aa3": "0.1.0", "ec475ee": "0.1.0", "ea9609d": "0.3.0"}

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def numbers(version):
    return [int(each) for each in version.split(".")]


def test_the_version_is_above_every_released_one():
    assert numbers(VERSION) > max(map(numbers, RELEASES.values()))


def test_the_program_gives_that_version(run):
    """It reads the installed package's, so install again after changing the version."""
    assert run("--version").stdout == f"egomem {VERSION}\n"
