import subprocess
from pathlib import Path

import pytest

from egomem import ModelError, Progress
from egomem.models import cache
from egomem.models.runtime import choose_device


@pytest.mark.parametrize("ending", [KeyboardInterrupt, ModelError])
def test_an_export_that_is_interrupted_or_fails_leaves_nothing(tmp_path, monkeypatch, ending):
    def half_an_export(command, **options):
        Path(command[-1], "image.onnx").write_bytes(b"half")
        if ending is KeyboardInterrupt:
            raise KeyboardInterrupt
        return subprocess.CompletedProcess(command, -9, "", "")

    monkeypatch.setenv("EGOMEM_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(subprocess, "run", half_an_export)
    with pytest.raises(ending):
        cache.prepare({"scene": str(tmp_path / "mine")}, Progress())
    assert {path.name for path in (tmp_path / "models").iterdir()} <= {"lock"}


@pytest.mark.parametrize("device", ["tpu", "cuda:99"])
def test_a_device_that_is_not_there_is_refused(device):
    with pytest.raises(ModelError, match="cpu"):
        choose_device(device)
