"""Look for an object that has been confirmed, using its own views as the photos."""

import math

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.runtime import unit
from egomem.records import Floats, Pixels
from egomem.search.by_photo import ZOOM, identities
from egomem.search.footage import Footage
from egomem.search.views import View, as_queries, likeness
from egomem.store.reader import RegionRows


class FollowTarget:
    kind = "follow"

    def __init__(self, anchors: list[View], footage: Footage, models: Models) -> None:
        self._models, self._footage = models, footage
        self._directions = np.stack([anchor.direction for anchor in anchors])
        self._colours = np.stack([anchor.colour for anchor in anchors])
        self._anchors = anchors
        self._identities: Floats | None = None
        self.queries = as_queries(unit(self._directions.mean(axis=0, keepdims=True)))

    def screen(self, regions: RegionRows) -> Floats:
        return likeness(regions, self._directions, self._colours)

    def look(self, view: View, picture: Pixels) -> dict[str, float]:
        if self._identities is None:
            frames = [
                (self._footage.picture(each.recording, each.offset_s), each.box) for each in self._anchors
            ]
            self._identities = identities([pictures.crop(*frame, ZOOM) for frame in frames], self._models)
        identity = identities([pictures.crop(picture, view.box, ZOOM)], self._models)[0]
        last = max(anchor.time for anchor in self._anchors)
        since_anchor, since_view = self._footage.frames_after(np.array([last, view.time]))
        return {
            "identity": float((self._identities @ identity).max()),
            "gap": math.log1p(abs(since_anchor - since_view)),
        }
