"""Which of a video's new objects are worth keeping. Each takes room on disk, and asks for tiles.

Over half of the regions that found an object are a second box on a thing, a part of one, a smudge, or a
glimpse in the turn of a head. Each such doubt counts against a region, and a clear one outweighs them.
"""

import numpy as np

from egomem import pictures
from egomem.models.regions import thresholds
from egomem.records import Floats, Mask

ALWAYS_WORTH = 2  # a frame's best regions, however faint
SECOND_BOX_OVERLAP = 0.35
PART_INSIDE, MAX_WHOLE = 0.8, 6.0  # a part lies this far inside a box of at most this many times its area
SMUDGE_PX = 24


def are_worth_describing(boxes_xyxy: Floats, objectness: Floats, sides_px: Floats, glimpsed: Mask) -> Mask:
    """For the regions of one frame, the likeliest to be a thing first."""
    count, areas = len(boxes_xyxy), pictures.areas(boxes_xyxy)
    is_better = np.tri(count, k=-1, dtype=bool)  # the column's region than the row's
    is_second_box = (is_better & (pictures.overlaps(boxes_xyxy, boxes_xyxy) >= SECOND_BOX_OVERLAP)).any(
        axis=1
    )

    inside = np.array([pictures.containment(boxes_xyxy, box) for box in boxes_xyxy]).reshape(count, count)
    may_be_its_whole = is_better & (areas > areas[:, None]) & (areas < MAX_WHOLE * areas[:, None])
    is_part = (may_be_its_whole & (inside > PART_INSIDE)).any(axis=1)

    doubts = np.sum([is_second_box, sides_px < SMUDGE_PX, glimpsed], axis=0)
    worth = objectness - thresholds.DOUBT * (doubts + is_part / 2)
    return np.asarray((worth > thresholds.WORTH_DESCRIBING) | (np.arange(count) < ALWAYS_WORTH))
