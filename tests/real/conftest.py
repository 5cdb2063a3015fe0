"""These tests use the real models, and download them if they are not there."""

import shutil

import pytest

from egomem import Memory
from tests.conftest import ROOT


@pytest.fixture(scope="session")
def walked(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("walk"), device="cpu")
    memory.ingest(ROOT / "sample_data/walk.mp4")
    return memory


@pytest.fixture(scope="session")
def that_evening(walked, tmp_path_factory):
    memory = Memory(shutil.copytree(walked.path, tmp_path_factory.mktemp("evening") / "memory"), device="cpu")
    memory._work._models = walked._work._models
    memory.ingest(ROOT / "sample_data/evening.mp4")
    return memory
