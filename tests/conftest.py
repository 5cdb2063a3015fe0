import os
import shlex
import shutil
import subprocess
import tarfile
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from egomem import Memory
from egomem.workspace import Workspace
from tests.forking import run_program
from tests.standin import ALSO_MEANS, sentence_vector, standin_models

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of the real models go first and to one worker, which loads them once."""
    real = [item for item in items if item.path.parent.name == "real"]
    for item in real:
        item.add_marker(pytest.mark.xdist_group("real"))
    items.sort(key=lambda item: item not in real)


@pytest.fixture(autouse=True)
def away_from_the_users_memory(tmp_path, monkeypatch):
    monkeypatch.setenv("EGOMEM_MEMORY", str(tmp_path / "memory"))
    monkeypatch.setenv("EGOMEM_SETTINGS", str(tmp_path / "config/settings.toml"))


@pytest.fixture
def memory(monkeypatch):
    """An empty memory with the stand-in models."""
    monkeypatch.setattr(Workspace, "models", standin_models)
    monkeypatch.setattr(Workspace, "embed_sentence", sentence_vector)
    return Memory()


def unpacked(name, parent):
    """The folder of a memory that a release wrote. The README beside its archive lists what is in it."""
    folder = parent / name
    folder.mkdir(mode=0o700)
    with tarfile.open(ROOT / "tests/fixtures" / name / "memory.tar.gz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        archive.extractall(folder)
    return folder


@pytest.fixture
def format1(tmp_path):
    return unpacked("format1", tmp_path)


@pytest.fixture
def format2(tmp_path):
    return unpacked("format2", tmp_path)


@pytest.fixture
def format3(tmp_path):
    return unpacked("format3", tmp_path)


@pytest.fixture
def egomem():
    """Runs the program with the stand-in models, on the same folder as `memory`."""

    def run(*arguments, input=""):
        return run_program(list(map(str, arguments)), os.environ | {"TZ": "Europe/Berlin"}, input)

    return run


@pytest.fixture(scope="session")
def data():
    if "EGOMEM_TEST_DATA" not in os.environ:
        pytest.skip("EGOMEM_TEST_DATA does not name a folder of real footage and camera files")
    return Path(os.environ["EGOMEM_TEST_DATA"])


@pytest.fixture
def ffmpeg(tmp_path):
    """Makes a file in `tmp_path`: from a test pattern of that many seconds, or from another file."""
    if not shutil.which("ffmpeg"):
        pytest.skip("the ffmpeg program makes these files")

    def make(name, source, options=""):
        pattern = ["-f", "lavfi", "-i", f"testsrc2=s=320x180:r=10:d={source}", "-pix_fmt", "yuv420p"]
        inputs = ["-i", source] if isinstance(source, Path) else pattern
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *inputs, *shlex.split(options), tmp_path / name]
        subprocess.run(command, check=True)
        return tmp_path / name

    return make


@pytest.fixture
def colour_means(monkeypatch):
    """Has the stand-in region model take the squares of one colour for a hand or a face too."""
    return partial(monkeypatch.setitem, ALSO_MEANS)
