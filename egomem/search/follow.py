"""Look for an object that has been confirmed, using its own views as the photos."""

from functools import cached_property

import numpy as np

from egomem.models.bundle import Models
from egomem.models.runtime import unit
from egomem.records import Floats, Pixels
from egomem.search.footage import Footage
from egomem.search.views import Asked, View, as_queries, identity_of, likeness, scene_of
from egomem.store.reader import RegionRows


class FollowTarget:
    kind = "follow"

    def __init__(self, anchors: list[View], asked: Asked, footage: Footage, models: Models) -> None:
        self._anchors, self._asked, self._footage, self._models = anchors, asked, footage, models
        self._directions = np.stack([anchor.direction for anchor in anchors])
        self._colours = np.stack([anchor.colour for anchor in anchors])
        self.queries = as_queries(unit(self._directions.mean(axis=0, keepdims=True)))

    @cached_property
    def _known(self) -> tuple[Floats, float]:
        framed = [(each, self._footage.picture(each.recording, each.offset_s)) for each in self._anchors]
        identities = [identity_of(view, picture, self._models) for view, picture in framed]
        suits = [self._asked.suits(scene_of(view, picture, self._models)) for view, picture in framed]
        return np.stack(identities), max(suits)

    def screen(self, regions: RegionRows) -> Floats:
        return likeness(regions, self._directions, self._colours)

    def look(self, view: View, picture: Pixels) -> dict[str, float]:
        identities, suits = self._known
        return {
            "identity": float((identities @ identity_of(view, picture, self._models)).max()),
            # A look-alike differs most in just what was asked for, such as a pattern or a colour.
            "shortfall": max(0.0, suits - self._asked.suits(scene_of(view, picture, self._models))),
        }
