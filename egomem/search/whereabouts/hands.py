"""Which of a frame's things the wearer has in a hand."""

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.records import Floats, FrameViews

HAND_LOGIT, HAND_TOUCH = -3.5, 0.3


def are_held(frame: FrameViews) -> NDArray[np.bool_]:
    """For each of the frame's views."""
    held = np.zeros(len(frame.object_ids), bool)
    for part in frame.scenery:
        if part.name == "hand" and part.logit >= HAND_LOGIT:
            held |= pictures.containment(frame.boxes_xyxy, np.array(part.box, np.float32)) >= HAND_TOUCH
    return held


def cover_by_hands(frame: FrameViews, box_xyxy: Floats) -> float:
    """How much of the box lies in a hand's, or of a hand's in it."""
    hands = [part.box for part in frame.scenery if part.name == "hand" and part.logit >= HAND_LOGIT]
    return float(pictures.containment(np.array(hands, np.float32).reshape(-1, 4), box_xyxy).max(initial=0))
