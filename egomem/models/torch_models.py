"""The picture models in torch: for a GPU, and for a `--model` of which no graphs ship."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from egomem.errors import ModelError, first_line
from egomem.models.background import dead_leaves
from egomem.models.cache import model_folder
from egomem.models.devices import gpu_has_failed
from egomem.models.gpus import half_precision, running_on
from egomem.models.regions.model import RegionModel
from egomem.models.regions.modules import image_module
from egomem.models.regions.thresholds import PHOTO_TOKENS
from egomem.models.runtime import Tower, Towers, unit
from egomem.models.scene import modules as open_clip
from egomem.models.scene.model import SceneModel
from egomem.records import Floats, ModelNames
from egomem.system.progress import Progress

# The mean cosine between a GPU's vectors and the CPU's. Rounding to int8 alone leaves about 0.99.
MIN_AGREEMENT = 0.95
_PROBE_PX = 320


class TorchTower:
    """On CUDA it runs in half precision. `encode` turns the caller's input into the module's."""

    def __init__(
        self, module: torch.nn.Module, device: str = "cpu", encode: Callable[[Any], np.ndarray] = np.asarray
    ) -> None:
        self._device, self._encode = device, encode
        with running_on(device):
            self._module = module.to(device)

    def preload(self) -> None:
        """It is loaded already."""

    def __call__(self, *inputs: Any) -> list[Floats]:
        with running_on(self._device), torch.inference_mode(), half_precision(self._device):
            outputs = self._run(inputs)
        if not all(np.isfinite(each).all() for each in outputs):  # some cards give NaN in half precision
            raise ModelError(f"The model gave values that are not finite on the device {self._device}.")
        return outputs

    def _run(self, inputs: tuple[Any, ...]) -> list[Floats]:
        """Apart, so that its tensors too are freed before another thread has the device."""
        outputs = self._module(*(torch.from_numpy(self._encode(each)).to(self._device) for each in inputs))
        outputs = outputs if isinstance(outputs, tuple) else (outputs,)
        return [each.float().cpu().numpy() for each in outputs]


class GpuTower:
    """It runs on the GPU until that fails, as after a suspend, and on the CPU from then on."""

    def __init__(self, on_gpu: Tower, on_cpu: Tower, progress: Progress) -> None:
        self._on_gpu, self._on_cpu, self._progress = on_gpu, on_cpu, progress

    def preload(self) -> None:
        """It is loaded already."""

    def __call__(self, *inputs: Any) -> list[Floats]:
        if not gpu_has_failed.is_set():
            try:
                return self._on_gpu(*inputs)
            except ModelError as error:
                _give_up_the_gpu(error, self._progress)
        return self._on_cpu(*inputs)


def scene_model(name: str, progress: Progress) -> SceneModel:
    loaded = open_clip.load_open_clip(name, progress)
    image = TorchTower(open_clip.ImageModule(loaded.model))
    text = TorchTower(open_clip.TextModule(loaded.model), encode=loaded.token_ids)
    head = TorchTower(open_clip.HeadModule(loaded.model)) if loaded.pools else None
    return SceneModel(Towers(image, text), head, loaded.settings)


def on_gpu(
    scene: SceneModel, regions: RegionModel, names: ModelNames, device: str, progress: Progress
) -> tuple[SceneModel, RegionModel]:
    """These models with their image towers on the device. If it fails or disagrees, they stay as they are."""
    try:
        towers = _image_towers(names, device, progress)
        theirs = _probed(scene.with_image_tower(towers[0]), regions.with_image_tower(towers[1]))
        for on_device, on_cpu in zip(theirs, _probed(scene, regions), strict=True):
            if (agreement := (unit(on_device) * unit(on_cpu)).sum(axis=-1).mean()) < MIN_AGREEMENT:
                raise ModelError(f"its vectors differ from the CPU's, with a cosine of {agreement:.2f}")
    except Exception as error:  # of torch, a driver, or a lack of memory
        _give_up_the_gpu(error, progress)
        return scene, regions
    return (
        scene.with_image_tower(GpuTower(towers[0], scene.towers.image, progress)),
        regions.with_image_tower(GpuTower(towers[1], regions.towers.image, progress)),
    )


def _image_towers(names: ModelNames, device: str, progress: Progress) -> tuple[Tower, Tower]:
    """The text towers would take more of the device's memory than these do."""
    scene = open_clip.ImageModule(open_clip.load_open_clip(names.scene, progress).model)
    scene.model.text = None
    regions = image_module(model_folder(names.regions))
    return TorchTower(scene, device), TorchTower(regions, device)


def _probed(scene: SceneModel, regions: RegionModel) -> tuple[Floats, Floats]:
    probe = dead_leaves(np.random.RandomState(0), _PROBE_PX)
    (found,) = regions.detect([probe], PHOTO_TOKENS)
    return scene.embed_pictures([probe]), regions.directions(found.vectors)


def _give_up_the_gpu(error: Exception, progress: Progress) -> None:
    if not gpu_has_failed.is_set():
        gpu_has_failed.set()
        cause = first_line(error.__cause__ or error)
        progress.message(f"The GPU has failed ({cause}). egomem goes on with the CPU.")
