"""A named thing with its views, before any picture is drawn."""

from dataclasses import dataclass

import numpy as np

from egomem import pictures
from egomem.records import Box
from egomem.search.findings import Find

SAME_BOX = 0.5  # the overlap at which two boxes in one frame are on one thing

FrameKey = tuple[str, float]  # a recording's id and an offset


@dataclass(frozen=True)
class Entry:
    name: str
    find: Find
    boxes: dict[FrameKey, Box]  # in each frame that shows it, newest first
    taught: bool = False

    def is_at(self, frame: FrameKey, box: Box | None) -> bool:
        if box is None or frame not in self.boxes:
            return False
        both = np.array([box, self.boxes[frame]], np.float32)
        return bool(pictures.overlaps(both[:1], both[1:])[0, 0] >= SAME_BOX)

    def is_same_as(self, other: "Entry") -> bool:
        """Two names can find one thing, which then has the same box in most frames that show both."""
        shared = self.boxes.keys() & other.boxes.keys()
        return 2 * sum(self.is_at(frame, other.boxes[frame]) for frame in shared) > len(shared)
