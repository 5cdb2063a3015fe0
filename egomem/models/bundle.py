"""The models of one memory. Nothing is loaded until it is used."""

import os
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from egomem import pictures
from egomem.models import catalog
from egomem.models.background import DRAWING, blurry_nothings
from egomem.models.cache import cached_vectors, is_prepared, prepare
from egomem.models.devices import gpu_has_failed
from egomem.models.interfaces import Describer, Proposer
from egomem.models.regions.model import region_model
from egomem.models.runtime import ImageTower
from egomem.models.scene.model import scene_model
from egomem.models.vocabulary import caption, word_list
from egomem.records import Floats, ModelNames, Regions
from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress

if TYPE_CHECKING:
    from egomem.models import torch_models
else:
    torch_models = lazy_import("egomem.models.torch_models")

ON_THE_BOX = 0.7  # of the best overlap that any region has with it
_HOLDING = (
    "a hand gripping a utensil",
    "hands holding an object",
    "an object held in a hand",
    "something being picked up",
    "fingers gripping something",
)
_LYING = "an object lying untouched on a table", "something on a shelf", "an object standing on a counter"
_MIDDLE = np.array([[0.35, 0.35, 0.65, 0.65]], np.float32)


class Models:
    def __init__(self, names: ModelNames, progress: Progress, device: str = "cpu") -> None:
        if not (is_prepared(names.regions) and is_prepared(names.scene)):
            prepare(catalog.needed_by(names), progress)
        has_graphs = names.scene in catalog.GRAPHS
        scene = scene_model(names.scene) if has_graphs else torch_models.scene_model(names.scene, progress)
        regions = region_model(names.regions)
        if device != "cpu":
            scene, regions = torch_models.on_gpu(scene, regions, names, device, progress)
        self.names, self.device = names, "cpu" if gpu_has_failed.is_set() else device
        self.scene: Describer = scene
        self.regions: Proposer = regions
        self._whole = scene, regions
        self.things = word_list("things")
        self._fixed: dict[tuple[str, ...], Floats] = {}

    def preload(self, *, text: bool) -> None:
        """Start loading, side by side, the towers that a question by words or by photo needs."""
        self.regions.preload(text=text, image=not text)
        self.scene.preload(text=text, image=True)

    @cached_property
    def side_by_side(self) -> "Models":
        """For two threads at once. On half the cores each, they are an eighth faster than on all."""
        if self.device != "cpu" or self.names.scene not in catalog.GRAPHS:
            return self
        halved, threads = copy(self), max(1, (os.cpu_count() or 1) // 2)
        scene, regions = self._whole
        halved.scene = scene.with_image_tower(ImageTower(self.names.scene, threads))
        halved.regions = regions.with_image_tower(ImageTower(self.names.regions, threads))
        return halved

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

    @property
    def holding_direction(self) -> Floats:
        """From words for lying to words for holding."""
        vectors = self.fixed_scene_texts([*_HOLDING, *_LYING])
        return np.asarray(vectors[: len(_HOLDING)].mean(axis=0) - vectors[len(_HOLDING) :].mean(axis=0))

    def fixed_scene_texts(self, texts: list[str]) -> Floats:
        """Vectors of egomem's own texts, kept in the model cache. A user's words never go there."""
        key = tuple(texts)
        if key not in self._fixed:
            self._fixed[key] = cached_vectors(self.names.scene, texts, self.scene.embed_texts)
        return self._fixed[key]

    def embed_captions(self, things: list[str]) -> tuple[Floats, Floats]:
        """By the region model and by the scene model. Neither has to run for listed things."""
        if all(each in self.things for each in things):
            rows = list(map(self.things.index, things))
            return self.things_for_regions[rows], self.things_for_scene[rows]
        captions = list(map(caption, things))
        return self.regions.embed_texts(captions), self.scene.embed_texts(captions)

    def listed_by_regions(self, regions: Floats) -> Floats:
        """The region model's logits, with a column for each listed thing."""
        return self.regions.scores(regions, self.things_for_regions)

    def listed_by_scene(self, scenes: Floats) -> Floats:
        """The scene model's logits, with a column for each listed thing."""
        return self.scene_scores(scenes, self.things_for_scene)

    def scene_scores(self, scenes: Floats, texts: Floats) -> Floats:
        return np.asarray(scenes @ (texts.T * self.scene.logit_scale), np.float32)

    def region_vectors_on(self, boxes_xyxy: Floats, regions: Regions) -> Floats:
        """For each box, of the regions that lie on it, the vector of the likeliest to be a thing."""
        overlaps = pictures.overlaps(boxes_xyxy, regions.boxes_xyxy)
        lies_on_it = overlaps >= ON_THE_BOX * overlaps.max(axis=1, keepdims=True)
        objectness = self.listed_by_regions(regions.vectors).max(axis=1)
        return np.asarray(regions.vectors[np.where(lies_on_it, objectness, -np.inf).argmax(axis=1)])

    @property
    def scene_background(self) -> Floats:
        """What the vectors of any two pictures share."""
        return np.asarray(self._backgrounds[0])

    @property
    def box_background(self) -> Floats:
        """What the vectors of any two boxes share."""
        return np.asarray(self._backgrounds[1])

    @cached_property
    def _backgrounds(self) -> Floats:
        def embed(_: list[str]) -> Floats:
            drawn = blurry_nothings()
            embedded = self.scene.embed_tiles(drawn, [_MIDDLE] * len(drawn))
            return np.asarray(np.mean([(whole, box) for whole, (box,) in embedded], axis=0))

        return cached_vectors(self.names.scene, [DRAWING], embed)
