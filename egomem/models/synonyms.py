"""The one rule for whether two names mean the same: both text models must find them close enough.

| Bar | Example | What follows |
|---|---|---|
| related | purse, backpack | It is no rival when the other is searched for. |
| other_name | bottle, water bottle | It is searched for too. |
| same | glasses, eyeglasses | What the user says of one holds for the other. |
| compound | cell phone, phone | Likewise, though one has a word more. |
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from egomem.models.bundle import Models
from egomem.models.regions import thresholds as regions
from egomem.models.scene import thresholds as scene
from egomem.records import Floats, Mask

Bar = Literal["related", "other_name", "same", "compound"]


@dataclass(frozen=True)
class Closeness:
    """Cosines to each listed thing, for one name or with a row for each of several."""

    by_regions: Floats
    by_scene: Floats

    @staticmethod
    def of(region_vectors: Floats, scene_vectors: Floats, models: Models) -> "Closeness":
        directions = models.regions.directions
        by_regions = directions(region_vectors) @ directions(models.things_for_regions).T
        return Closeness(by_regions, scene_vectors @ models.things_for_scene.T)

    @staticmethod
    def of_listed(rows: int | slice, models: Models) -> "Closeness":
        return Closeness.of(models.things_for_regions[rows], models.things_for_scene[rows], models)

    def reaches(self, bar: Bar) -> Mask:
        by_regions, by_scene = regions.TEXT_COSINES[bar], scene.TEXT_COSINES[bar]
        return np.asarray((self.by_regions >= by_regions) & (self.by_scene >= by_scene))
