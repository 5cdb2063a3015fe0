"""With mocks in place of GPUs."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from egomem import ModelError, Progress
from egomem.models import catalog, devices, gpus, torch_models
from egomem.models.detector import Detector
from egomem.models.devices import choose_device
from egomem.models.regions.model import RegionModel
from egomem.models.runtime import Towers
from egomem.models.scene.model import SceneModel, Settings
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
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, device: tensor)
    return torch_models.TorchTower(SimpleNamespace(to=lambda device: forward), device)


def seeing(pixels, *cells):
    """As either model's image tower."""
    return (pixels[..., :8], torch.ones(*pixels.shape[:2], 4)) if cells else (pixels[:, 0, 0],)


def out_of_memory(*inputs):
    raise RuntimeError("CUDA out of memory")


@pytest.fixture
def moved(cards, monkeypatch):
    """Moves both models to a GPU that runs `forward`. Gives the scene model, and what the user is told."""
    cards.append(2)

    def move(forward, load=None):
        said, progress = [], Progress()
        progress.message = said.append
        on_cpu, on_gpu = (
            Towers(tower_on("cpu", seeing, monkeypatch), None),
            tower_on("mps", forward, monkeypatch),
        )
        monkeypatch.setattr(torch_models, "_image_towers", load or (lambda *arguments: (on_gpu, on_gpu)))
        models = SceneModel(on_cpu, None, Settings(8, [0.5] * 3, [0.5] * 3, 1)), RegionModel(on_cpu)
        return torch_models.on_gpu(*models, catalog.default_names(), "mps", progress)[0], said

    yield move
    devices.gpu_has_failed.clear()


def assert_goes_on_with_the_cpu(scene, said, cause):
    assert scene.embed_pictures([np.full((8, 8, 3), 255, np.uint8)]) == pytest.approx(8**-0.5)
    assert len(said) == 1 and cause in said[0] and said[0].endswith("goes on with the CPU.")
    assert choose_device("auto") == choose_device("cuda") == "cpu"


BAD_GPUS = {
    "differ from the CPU's": lambda *inputs: tuple(-each for each in seeing(*inputs)),
    "not finite": lambda *inputs: tuple(each * torch.nan for each in seeing(*inputs)),
    "out of memory": out_of_memory,
}


@pytest.mark.parametrize("cause", BAD_GPUS)
def test_a_gpu_that_does_not_agree_with_the_cpu_is_not_used(moved, cause):
    assert_goes_on_with_the_cpu(*moved(BAD_GPUS[cause]), cause)


def test_any_failure_to_load_on_a_gpu_leaves_the_cpu(moved):
    assert_goes_on_with_the_cpu(*moved(seeing, load=lambda *arguments: {}["no such layer"]), "no such layer")


@pytest.mark.parametrize("cause", ["not finite", "out of memory"])
def test_after_a_gpu_has_failed_the_cpu_goes_on(moved, cause):
    forwards = [seeing]
    scene, said = moved(lambda *inputs: forwards[-1](*inputs))
    assert not said and choose_device("auto") == "cuda"
    forwards.append(BAD_GPUS[cause])
    assert_goes_on_with_the_cpu(scene, said, cause)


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
from egomem.models.devices import choose_device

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
