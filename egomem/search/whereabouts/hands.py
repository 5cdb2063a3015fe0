"""Which of a frame's things the wearer has in a hand, by the stored boxes alone."""

import numpy as np

from egomem import pictures
from egomem.models.regions import thresholds
from egomem.records import Box, Floats, FrameViews

# How much of the smaller of a thing's box and a hand's lies in the other.
TOUCHED, HELD = 0.1, 0.3


def is_touched(frame: FrameViews, box: Box) -> bool:
    return cover_by_hands(frame, np.array(box, np.float32)) >= TOUCHED


def cover_by_hands(frame: FrameViews, box_xyxy: Floats) -> float:
    return float(pictures.containment(hands_in(frame), box_xyxy).max(initial=0))


def hands_in(frame: FrameViews) -> Floats:
    hands = [part.box for part in frame.scenery if part.name == "hand" and part.logit >= thresholds.HAND]
    return np.array(hands, np.float32).reshape(-1, 4)
