"""With mocks in place of GPUs."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from egomem import ModelError
from egomem.models import runtime, torch_models
from egomem.models.detector import Detector
from egomem.models.export import gpus
from egomem.models.runtime import choose_device
from tests.conftest import ROOT

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def cards(monkeypatch):
    """Each card's free gigabytes, or None for one that torch lists but has no code for."""
    free_gb, real_trial = [], gpus._trial

    def free_on(device):
        return free_gb[torch.device(device).index or 0]

    def trial(device):
        if free_on(device) is None:
            raise RuntimeError(NO_KERNEL)
        real_trial("cpu")

    monkeypatch.setattr(shutil, "which", lambda program: program)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(free_gb))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (free_on(device) * 1e9, 8e9))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(gpus, "_trial", trial)
    for remembered in gpus.best, gpus.check:
        remembered.cache_clear()
    yield free_gb
    for remembered in gpus.best, gpus.check:
        remembered.cache_clear()


@pytest.mark.parametrize("device", ["tpu", "cuda:99"])
def test_a_device_that_is_not_there_is_refused(device):
    with pytest.raises(ModelError, match="cpu"):
        choose_device(device)


@pytest.mark.parametrize(
    ("free_gb", "chosen"),
    [([], "cpu"), ([8], "cuda"), ([None], "cpu"), ([0.5], "cpu"), ([None, 0.5, 8], "cuda:2")],
)
def test_auto_takes_only_a_card_that_can_run_the_models(cards, free_gb, chosen):
    cards += free_gb
    assert choose_device("auto") == chosen


def test_auto_stays_with_the_card_that_the_models_have_filled(cards):
    cards.append(2)
    first = choose_device("auto")
    cards[0] = 0.5
    assert choose_device("auto") == first == "cuda"


def test_a_named_card_that_cannot_run_them_says_why(cards):
    cards.append(None)
    with pytest.raises(ModelError, match=r"no kernel image.*--device cpu"):
        choose_device("cuda")


def tower_on(device, forward, monkeypatch):
    module = SimpleNamespace(to=lambda device: forward)
    monkeypatch.setattr(torch_models, "load_towers", lambda role, name: SimpleNamespace(image=module))
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, device: tensor)
    return torch_models.TorchTower("scene", "mine", device)


def test_after_a_gpu_has_failed_the_cpu_goes_on(cards, monkeypatch):
    def forward(pixels):
        raise RuntimeError("CUDA error: unspecified launch failure")

    cards.append(2)
    assert choose_device("auto") == "cuda"
    monkeypatch.setattr(runtime.OnnxTower, "__call__", lambda tower, batch: [batch + 1])
    model = runtime.Exported("mine", tower_on("mps", forward, monkeypatch))
    try:
        assert model._run(np.zeros((2, 1)))[0].tolist() == [[1], [1]]
        assert choose_device("auto") == choose_device("cuda") == "cpu"
    finally:
        runtime.gpu_has_failed.clear()


def test_no_other_thread_has_mps_while_a_tower_or_the_detector_runs(monkeypatch):
    others_got_it = []

    def note_whether_free(result):
        with ThreadPoolExecutor(1) as other:
            others_got_it.append(other.submit(gpus._mps.acquire, blocking=False).result())
        return result

    tower_on("mps", note_whether_free, monkeypatch)(np.zeros(1))
    nothing = SimpleNamespace(boxes=SimpleNamespace(xyxy=np.zeros((0, 4)), cls=[], conf=[]))
    nothing.cpu = nothing.numpy = lambda: nothing
    detector = Detector.__new__(Detector)
    detector._device = "mps"
    detector._model = SimpleNamespace(predict=lambda *arguments, **options: note_whether_free([nothing]))
    assert list(detector.detect(np.zeros((8, 8, 3), np.uint8))) == []
    assert others_got_it == [False, False]


_LOAD_DETECTOR = """
import os, pathlib, socket, sys
import cv2, torch
from egomem.models.detector import Detector

def counts():
    variables = {name: value for name, value in os.environ.items() if "THREADS" in name}
    return cv2.getNumThreads(), torch.get_num_threads(), variables

lookups = []
socket.getaddrinfo = lambda *arguments: lookups.append(arguments)
cv2.setNumThreads(3)
torch.set_num_threads(11)
before = counts()
Detector(pathlib.Path(sys.argv[1]), "cpu")
assert counts() == before, counts()
assert not lookups and not sys.modules["ultralytics.utils"].ONLINE
assert os.environ["YOLO_OFFLINE"] == "true"
"""


def test_a_detector_stays_offline_and_leaves_the_programs_thread_counts(tmp_path, monkeypatch):
    """In another process, since Ultralytics does both when it is first imported."""
    untrained = tmp_path / "tiny.yaml"
    untrained.write_text("nc: 1\nbackbone: [[-1, 1, Conv, [16, 3, 2]]]\nhead: [[[0], 1, Detect, [nc]]]\n")
    monkeypatch.setenv("EGOMEM_MODELS", str(tmp_path / "models"))
    command = [sys.executable, "-c", _LOAD_DETECTOR, untrained]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
