"""A thing in one frame, with what lies around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Box, Floats, FrameViews, Objects, Pixels
from egomem.search.findings import Find
from egomem.search.footage import Footage

# A crop's side, as a multiple of the box's and, at least, as a share of the frame's.
CLOSE, WIDE = (2.0, 0.25), (3.0, 0.45)


@dataclass(frozen=True)
class Spot:
    """The dot product of `close` or `wide` with a text's scene vector is a logit."""

    picture: Pixels
    box: Box
    views: FrameViews
    objects: Objects  # one for each view
    models: Models

    @staticmethod
    def of(find: Find, footage: Footage, models: Models) -> "Spot | None":
        recording = find.span.recording
        shown = footage.reader.in_frame(recording, find.offset_s)
        if not (find.box and shown):
            return None
        return Spot(footage.picture(recording, find.offset_s), find.box, *shown, models)

    @property
    def box_xyxy(self) -> Floats:
        return np.array(self.box, np.float32)

    @cached_property
    def close(self) -> Floats:
        """The thing, and a hand if one holds it."""
        return self._seen_with(*CLOSE)

    @cached_property
    def wide(self) -> Floats:
        """The thing, and what it lies on."""
        return self._seen_with(*WIDE)

    def squared(self, boxes_xyxy: Floats) -> Floats:
        """In shares of the frame's long side, so that across and down have one unit."""
        height, width = self.picture.shape[:2]
        return np.asarray(boxes_xyxy * np.array([width, height] * 2) / max(width, height), np.float32)

    def _seen_with(self, zoom: float, min_share: float) -> Floats:
        long_side = float(pictures.long_sides(self.squared(self.box_xyxy)).clip(1e-3))
        crop = pictures.crop(self.picture, self.box, max(zoom, min_share / long_side), square=True)
        (scene,) = self.models.scene.embed_pictures([crop])
        # Without the background, so that no word wins merely by suiting every picture.
        return np.asarray((scene - self.models.scene_background) * self.models.scene.logit_scale, np.float32)
