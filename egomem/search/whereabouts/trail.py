"""What happened to a thing over some frames of one recording, by the stored boxes alone."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np

from egomem import pictures
from egomem.records import Box, Floats, FrameViews, Recording
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.whereabouts.hands import HELD, cover_by_hands
from egomem.store import Reader

LAST_S = 60.0
LAST_STEPS = 4
HELD_VIEWS = 2  # in a single frame, a hand may only be passing over it
# Slips, in sides of the thing's box. A box jitters a little even when the thing lies still.
STIRRED, CARRIED = 0.15, 0.3
MAX_GROWTH = 2.0  # of a box's area, from one frame to the next
# The objects that show how the room moved: smaller than this share of the frame, and at least this many.
MAX_LANDMARK_AREA, MIN_LANDMARKS = 0.1, 3


class Trail:
    def __init__(self, recording: Recording, boxes: Mapping[float, Box], reader: Reader) -> None:
        self._recording, self._boxes, self._reader = recording, boxes, reader

    @staticmethod
    def of(find: Find, footage: Footage) -> "Trail":
        """The minute before the view that a sighting shows."""
        boxes = {at_s: box for at_s, box in find.trail.items() if 0 <= find.offset_s - at_s <= LAST_S}
        return Trail(find.span.recording, boxes, footage.reader)

    def was_handled(self) -> bool:
        """Hands pass over much that they never take, so it must also have moved while one covered it."""
        held_s = {each.offset_s for each in self._frames if cover_by_hands(each, self._box(each)) >= HELD}
        if len(held_s) < HELD_VIEWS:
            return False
        steps = [step for step in pairwise(self._frames) if {each.offset_s for each in step} & held_s]
        slips = [self._slip(*step) for step in steps if self._keeps_its_size(*step)]
        return any(slip is not None and slip >= CARRIED for slip in slips)

    def lay_still(self) -> bool:
        """In its last few frames. False where that is not known."""
        slips = [self._slip(earlier, later) for earlier, later in pairwise(self._frames[-LAST_STEPS - 1 :])]
        return bool(slips) and all(slip is not None and slip < STIRRED for slip in slips)

    @cached_property
    def _frames(self) -> list[FrameViews]:
        frames = self._reader.frame_views(self._recording, list(self._boxes)) if self._boxes else []
        return sorted(frames, key=lambda frame: frame.offset_s)

    def _slip(self, earlier: FrameViews, later: FrameViews) -> float | None:
        """How far it moved against the room. None if the two frames share too little to tell."""
        _, before, after = np.intersect1d(earlier.object_ids, later.object_ids, return_indices=True)
        is_landmark = pictures.areas(earlier.boxes_xyxy[before]) < MAX_LANDMARK_AREA
        if is_landmark.sum() < MIN_LANDMARKS:
            return None
        moves = (later.boxes_xyxy[after] - earlier.boxes_xyxy[before])[is_landmark]
        room = np.median(moves.reshape(-1, 2, 2).mean(axis=1), axis=0)
        corners = (self._box(later) - self._box(earlier)).reshape(2, 2) - room
        # The corner that moved less, since a hand in front of a thing shifts one edge of its box.
        size = np.array(self._recording.size)
        slip_px = np.linalg.norm(np.abs(corners).min(axis=0) * size)
        return float(slip_px / np.sqrt(pictures.areas(self._box(later)) * size.prod()).clip(1))

    def _keeps_its_size(self, earlier: FrameViews, later: FrameViews) -> bool:
        """A box around the part of a thing that a hand leaves visible moves too."""
        smaller, larger = sorted(float(pictures.areas(self._box(each))) for each in (earlier, later))
        return larger <= MAX_GROWTH * smaller

    def _box(self, frame: FrameViews) -> Floats:
        return np.array(self._boxes[frame.offset_s], np.float32)
