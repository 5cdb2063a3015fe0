"""Look for an object that has been confirmed, using its own views as the photos."""

from functools import cached_property

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.runtime import unit
from egomem.records import Floats, Pixels
from egomem.search.footage import Footage
from egomem.search.views import TIGHT_ZOOM, Asked, View, as_queries, identities, likeness, scenes
from egomem.store.reader import RegionRows


class FollowTarget:
    kind = "follow"

    def __init__(self, anchors: list[View], asked: Asked, footage: Footage, models: Models) -> None:
        self._anchors, self._asked, self._footage, self._models = anchors, asked, footage, models
        self._directions = np.stack([anchor.direction for anchor in anchors])
        self._colours = np.stack([anchor.colour for anchor in anchors])
        self.queries = as_queries(unit(self._directions.mean(axis=0, keepdims=True)))

    @cached_property
    def _known(self) -> tuple[Floats, Floats]:
        frames = [(self._footage.picture(each.recording, each.offset_s), each.box) for each in self._anchors]
        crops = [pictures.crop(picture, box, TIGHT_ZOOM) for picture, box in frames]
        return identities(crops, self._models), scenes(crops, self._models)

    def screen(self, regions: RegionRows) -> Floats:
        return likeness(regions, self._directions, self._colours)

    def look(self, view: View, picture: Pixels) -> dict[str, float]:
        crop = [pictures.crop(picture, view.box, TIGHT_ZOOM)]
        known_identities, known_scenes = self._known
        scene = scenes(crop, self._models)[0]
        return {
            "identity": float((known_identities @ identities(crop, self._models)[0]).max()),
            # A look-alike differs most in just what was asked for, such as a pattern or a colour.
            "shortfall": max(0.0, max(map(self._asked.suits, known_scenes)) - self._asked.suits(scene)),
        }
