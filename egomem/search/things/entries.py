"""A named thing with its views, before any picture is drawn."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

import numpy as np

from egomem import pictures
from egomem.records import Box
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.whereabouts.trail import Trail

LAST_VIEWS = 60  # in which a hand is looked for
SAME_BOX = 0.5  # the overlap at which two boxes in one frame are on one thing

FrameKey = tuple[str, float]  # a recording's id and an offset


@dataclass(frozen=True)
class Entry:
    name: str
    find: Find
    boxes: dict[FrameKey, Box]  # in each frame that shows it, newest first
    taught: bool = False

    def was_handled(self, footage: Footage) -> bool:
        boxes_in: dict[str, dict[float, Box]] = defaultdict(dict)
        for (recording_id, offset_s), box in islice(self.boxes.items(), LAST_VIEWS):
            boxes_in[recording_id][offset_s] = box
        reader = footage.reader
        return any(Trail(reader.recording(each), boxes_in[each], reader).was_handled() for each in boxes_in)

    def is_at(self, frame: FrameKey, box: Box | None) -> bool:
        if box is None or frame not in self.boxes:
            return False
        both = np.array([box, self.boxes[frame]], np.float32)
        return bool(pictures.overlaps(both[:1], both[1:])[0, 0] >= SAME_BOX)

    def is_same_as(self, other: "Entry") -> bool:
        """Two names can find one thing, which then has the same box in most frames that show both."""
        shared = self.boxes.keys() & other.boxes.keys()
        return 2 * sum(self.is_at(frame, other.boxes[frame]) for frame in shared) > len(shared)
