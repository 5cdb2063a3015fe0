"""The models of one memory. Nothing is loaded until it is used."""

import os
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from egomem.models import catalog
from egomem.models.background import DRAWING, blurry_nothings
from egomem.models.cache import cached_vectors, prepare
from egomem.models.identity.model import IdentityModel
from egomem.models.judge.model import Judge
from egomem.models.regions.model import RegionModel
from egomem.models.runtime import OnnxTower, Tower
from egomem.models.scene.model import SceneModel
from egomem.models.vocabulary import caption, word_list
from egomem.records import Floats, ModelNames
from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress

if TYPE_CHECKING:
    from egomem.models import torch_models
else:
    torch_models = lazy_import("egomem.models.torch_models")


class Models:
    def __init__(self, names: ModelNames, progress: Progress, device: str = "cpu", *, judged: bool) -> None:
        self.names = names
        self.device = device
        self.is_judged, self._progress = judged, progress
        every_model = catalog.names_by_role(names, judged=judged)
        prepare({role: every_model[role] for role in catalog.FOR_INGEST}, progress, every_model.values())
        self.scene = SceneModel(names.scene, _on_gpu("scene", names.scene, device, progress))
        self.regions = RegionModel(names.regions, _on_gpu("regions", names.regions, device, progress))
        self.identity = IdentityModel(names.identity, _on_gpu("identity", names.identity, device, progress))
        self.things = word_list("things")
        self._fixed: dict[tuple[str, ...], Floats] = {}

    @cached_property
    def judge(self) -> Judge | None:
        """It takes the longest to prepare, so that waits for the first question in words."""
        return Judge(self._progress) if self.is_judged else None

    def preload(self, *, text: bool) -> None:
        """Start loading, side by side, the towers that a question by words or by photo needs."""
        self.regions.preload(text=text, image=not text)
        self.scene.preload(text=text, image=True)
        self.identity.preload(image=not text)
        if text and self.judge:
            self.judge.preload()

    @cached_property
    def side_by_side(self) -> "Models":
        """For two threads at once. On half the cores each, they are an eighth faster than on all."""
        if self.device != "cpu":
            return self
        halved, threads = copy(self), max(1, (os.cpu_count() or 1) // 2)
        halved.scene = SceneModel(self.names.scene, OnnxTower(self.names.scene, "image.onnx", threads))
        halved.regions = RegionModel(self.names.regions, OnnxTower(self.names.regions, "image.onnx", threads))
        halved.identity = IdentityModel(
            self.names.identity, OnnxTower(self.names.identity, "image.onnx", threads)
        )
        return halved

    def without_judge(self) -> "Models":
        quick = copy(self)
        quick.is_judged, quick.judge = False, None
        return quick

    @property
    def calibrated(self) -> bool:
        """Whether the confidences were fitted for these models."""
        return self.names == catalog.default_names()

    @cached_property
    def things_for_regions(self) -> Floats:
        return cached_vectors(self.names.regions, list(map(caption, self.things)), self.regions.embed_texts)

    @cached_property
    def things_for_scene(self) -> Floats:
        return self.fixed_scene_texts(list(map(caption, self.things)))

    def fixed_scene_texts(self, texts: list[str]) -> Floats:
        """Vectors of egomem's own texts, kept in the model cache. A user's words never go there."""
        key = tuple(texts)
        if key not in self._fixed:
            self._fixed[key] = cached_vectors(self.names.scene, texts, self.scene.embed_texts)
        return self._fixed[key]

    def for_logits(self, scenes: Floats) -> Floats:
        """Scene vectors of pictures, such that a dot product with a text's is a logit.

        Without the background, so that no word wins merely by suiting every picture.
        """
        return np.asarray((scenes - self.scene_background) * self.scene.logit_scale, np.float32)

    @cached_property
    def scene_background(self) -> Floats:
        return _background(self.scene)

    @cached_property
    def identity_background(self) -> Floats:
        return _background(self.identity)


def _on_gpu(role: catalog.Role, name: str, device: str, progress: Progress) -> Tower | None:
    return None if device == "cpu" else torch_models.TorchTower(role, name, device, progress)


def _background(model: SceneModel | IdentityModel) -> Floats:
    vectors = cached_vectors(model.name, [DRAWING], lambda _: model.embed_crops(blurry_nothings()))
    return np.asarray(vectors.mean(axis=0), np.float32)
