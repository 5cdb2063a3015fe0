"""A thing in one frame, with what lies around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Box, Floats, FrameViews, Objects, Pixels
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.things.holding import holds_in, marked, with_fingers

RING, MIN_RING = 0.25, 0.07  # its width in sides of the thing's box, and at least a patch of the frame


@dataclass(frozen=True)
class Spot:
    picture: Pixels
    box: Box
    views: FrameViews
    objects: Objects  # one for each view
    models: Models

    @staticmethod
    def of(find: Find, footage: Footage, models: Models) -> "Spot | None":
        recording = find.span.recording
        shown = footage.reader.in_frame(recording, find.offset_s)
        if not (find.box and shown and len(shown[1])):
            return None
        return Spot(footage.picture(recording, find.offset_s), find.box, *shown, models)

    @property
    def box_xyxy(self) -> Floats:
        return np.array(self.box, np.float32)

    @property
    def own_row(self) -> int:
        """Among the frame's views."""
        return int(pictures.overlaps(self.box_xyxy[None], self.views.boxes_xyxy).argmax())

    @cached_property
    def chance_of_being_held(self) -> float:
        """Ingest looks for a hand only in every second frame."""
        scenes = self._pooled[: len(self.objects)]
        frames = (
            [marked(self.views, self.views.boxes_xyxy, scenes, self.models)]
            if self.models.scene.pools
            else []
        )
        holds = holds_in(frames, self.objects, self.models)
        return float(holds.chances[holds.on(self.views.offset_s, self.box_xyxy)].max(initial=0))

    @property
    def ring(self) -> Floats:
        """A vector for each side of it that lies in the frame."""
        return self._pooled[len(self.objects) :]

    def squared(self, boxes_xyxy: Floats) -> Floats:
        """In shares of the frame's long side, so that across and down have one unit."""
        height, width = self.picture.shape[:2]
        return np.asarray(boxes_xyxy * np.array([width, height] * 2) / max(width, height), np.float32)

    @cached_property
    def _pooled(self) -> Floats:
        """From the whole frame. In a closer tile, one flat surface looks like any other."""
        left, top, right, bottom = self.box
        width_px = RING * pictures.sides_px(self.box_xyxy, self.picture)
        across, down = (width_px / np.array(self.picture.shape[1::-1])).clip(MIN_RING)
        sides = [
            (left - across, bottom, right + across, bottom + down),
            (left - across, top, left, bottom),
            (right, top, right + across, bottom),
            (left, top - down, right, top),
        ]
        sides_xyxy = np.array(sides, np.float32).clip(0, 1)
        boxes_xyxy = np.vstack(
            [with_fingers(self.views.boxes_xyxy), sides_xyxy[pictures.areas(sides_xyxy) > 0]]
        )
        return self.models.scene.embed_tiles([self.picture], [boxes_xyxy])[0][1]
