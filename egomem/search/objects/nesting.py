"""A box around a part of a thing, or around a heap that holds it, suits the question too."""

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.records import Floats
from egomem.search.objects.pool import Pool

INSIDE = 0.9  # of the smaller box's area


def merits(pool: Pool, views: NDArray[np.int64]) -> Floats:
    """In one frame the best view suits the question and is a whole thing."""
    return np.asarray(pool.log_odds[pool.rows[views]] - np.log1p(pool.views.ranks[views]), np.float32)


def is_part_or_heap(pool: Pool, row: int) -> bool:
    """Whether an object owes its score to a surer one, which its clearest view holds or lies in."""
    own = np.flatnonzero((pool.rows == row) & (pool.views.offsets_s == pool.objects.offsets_s[row]))
    if not len(own):
        return False
    views = _nested_with(pool, own[0])
    is_surer = pool.log_odds[pool.rows[views]] > pool.log_odds[row]
    return bool((is_surer & (merits(pool, views) > merits(pool, own))).any())


def whole_of(pool: Pool, view: int) -> int:
    """That view, or a better one of the same spot that is the thing too."""
    views = _nested_with(pool, view)
    views = views[(pool.log_odds[pool.rows[views]] > 0) | (views == view)]
    return int(views[merits(pool, views).argmax()])


def _nested_with(pool: Pool, view: int) -> NDArray[np.int64]:
    """The views of its frame that hold it or lie in it, with itself."""
    recording_ids, boxes = pool.objects.recording_ids[pool.rows], pool.views.boxes_xyxy
    in_frame = (pool.times == pool.times[view]) & (recording_ids == recording_ids[view])
    nested = in_frame & (pictures.containment(boxes, boxes[view]) >= INSIDE)
    return np.union1d(np.flatnonzero(nested), [view])
