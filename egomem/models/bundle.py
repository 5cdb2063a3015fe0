"""The models of one memory. Nothing is loaded until it is used."""

from functools import cached_property

import numpy as np

from egomem.models import catalog
from egomem.models.background import DRAWING, blurry_nothings
from egomem.models.cache import cached_vectors, prepare
from egomem.models.encoders import IdentityModel, RegionModel, SceneModel
from egomem.models.runtime import TorchTower
from egomem.models.vocabulary import caption, word_list
from egomem.progress import Progress
from egomem.records import Floats, ModelNames


class Models:
    def __init__(self, names: ModelNames, progress: Progress, device: str = "cpu") -> None:
        self.names = names
        self.device = device
        # The notes' model comes along, so that the first download is also the last.
        prepare(
            {
                "regions": names.regions,
                "scene": names.scene,
                "identity": names.identity,
                "notes": names.notes,
            },
            progress,
        )
        on_gpu = self.device != "cpu"
        self.scene = SceneModel(
            names.scene, TorchTower("scene", names.scene, self.device) if on_gpu else None
        )
        self.regions = RegionModel(
            names.regions, TorchTower("regions", names.regions, self.device) if on_gpu else None
        )
        self.identity = IdentityModel(names.identity)
        self.things = word_list("things")
        self._fixed: dict[tuple[str, ...], Floats] = {}

    def preload(self, *, text: bool) -> None:
        """Start loading, side by side, the towers that a question by words or by photo needs."""
        self.regions.preload("text" if text else "image")
        self.scene.preload(*(["text", "image"] if text else ["image"]))
        if not text:
            self.identity.preload("image")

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

    @cached_property
    def scene_background(self) -> Floats:
        return _background(self.scene)

    @cached_property
    def identity_background(self) -> Floats:
        return _background(self.identity)


def _background(model: SceneModel | IdentityModel) -> Floats:
    def embed(_: list[str]) -> Floats:
        return model.embed_crops(blurry_nothings())

    return np.asarray(cached_vectors(model.name, [DRAWING], embed).mean(axis=0), np.float32)
