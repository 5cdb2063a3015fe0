"""These tests use the real models, and download them if they are not there."""

import pytest

from egomem import Memory
from tests.conftest import ROOT


@pytest.fixture(scope="session")
def walked(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("walk"), device="cpu")
    memory.ingest(ROOT / "sample_data/walk.mp4")
    return memory
