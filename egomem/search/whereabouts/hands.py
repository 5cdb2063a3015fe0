"""Which of a frame's things the wearer has in a hand, by the stored boxes alone."""

import numpy as np

from egomem import pictures
from egomem.records import Box, Floats, FrameViews

SURE_HAND_LOGIT = -3.5
# How much of the smaller of a thing's box and a hand's lies in the other.
TOUCHED, HELD = 0.1, 0.3


def is_touched(frame: FrameViews, box: Box) -> bool:
    """By anything that may be a hand, since one that grips a thing is half hidden."""
    return cover_by_hands(frame, np.array(box, np.float32), -np.inf) >= TOUCHED


def cover_by_hands(frame: FrameViews, box_xyxy: Floats, min_logit: float = SURE_HAND_LOGIT) -> float:
    return float(pictures.containment(hands_in(frame, min_logit), box_xyxy).max(initial=0))


def hands_in(frame: FrameViews, min_logit: float = SURE_HAND_LOGIT) -> Floats:
    hands = [part.box for part in frame.scenery if part.name == "hand" and part.logit >= min_logit]
    return np.array(hands, np.float32).reshape(-1, 4)
