"""The picture models in torch. Imported only to export them, or to run them on a GPU."""

import numpy as np
import torch

from egomem.errors import ModelError, first_line
from egomem.models.catalog import CHECKPOINTS, Role
from egomem.models.download import download
from egomem.models.export.gpus import half_precision, running_on
from egomem.models.export.towers import Towers
from egomem.models.regions import export as regions
from egomem.models.runtime import gpu_has_failed
from egomem.models.scene.export import open_clip_towers, siglip_towers
from egomem.records import Floats
from egomem.system.progress import Progress


def load_towers(role: Role, name: str) -> Towers:
    """Build a model from its downloaded weights."""
    if name not in CHECKPOINTS:
        return open_clip_towers(name)
    folder = download(CHECKPOINTS[name], Progress())
    return siglip_towers(name, folder) if role == "scene" else regions.towers_of(folder)


class TorchTower:
    """The image tower that was exported, run by torch itself. On CUDA it runs in half precision."""

    def __init__(self, role: Role, name: str, device: str, progress: Progress | None = None) -> None:
        self._device, self._progress = device, progress or Progress()
        module = load_towers(role, name).image
        with running_on(device):
            self._module = module.to(device)

    def __call__(self, *inputs: np.ndarray) -> list[Floats]:
        try:
            with running_on(self._device), torch.inference_mode(), half_precision(self._device):
                return self._run(inputs)
        except ModelError as error:
            if not gpu_has_failed.is_set():
                gpu_has_failed.set()
                self._progress.message(
                    f"The GPU has failed ({first_line(error.__cause__ or error)}). egomem goes on with "
                    "the CPU."
                )
            raise

    def _run(self, inputs: tuple[np.ndarray, ...]) -> list[Floats]:
        """Apart, so that its tensors too are freed before another thread has the device."""
        outputs = self._module(*(torch.from_numpy(each).to(self._device) for each in inputs))
        outputs = outputs if isinstance(outputs, tuple) else (outputs,)
        return [each.float().cpu().numpy() for each in outputs]
