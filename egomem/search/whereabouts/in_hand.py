"""The things that the wearer's hands cover, frame by frame."""

from dataclasses import dataclass, replace

import numpy as np

from egomem import pictures
from egomem.records import Columns, Floats, FrameViews, Ids, Objects, Seconds, Span
from egomem.search.whereabouts.hands import TOUCHED, hands_in
from egomem.store import Reader

THE_HAND_ITSELF = 0.6  # the overlap from which a box is just another one around the hand
MAX_AREA = 0.35  # of the frame


@dataclass(frozen=True)
class Touches(Columns):
    rows: Ids  # of each view's object
    offsets_s: Seconds
    boxes_xyxy: Floats


def touched_in(span: Span, reader: Reader) -> tuple[Objects, Touches]:
    none = Touches(np.empty(0, np.int64), np.empty(0), np.empty((0, 4), np.float32))
    by_id = Touches.joined([none, *map(_touches, reader.views_in(span))])
    objects = reader.objects([span])
    objects = objects[np.isin(objects.ids, by_id.rows)]
    objects = objects[np.argsort(objects.ids)]
    by_id = by_id[np.isin(by_id.rows, objects.ids)]
    return objects, replace(by_id, rows=np.searchsorted(objects.ids, by_id.rows))


def _touches(frame: FrameViews) -> Touches:
    """With ids in place of rows."""
    boxes, hands = frame.boxes_xyxy, hands_in(frame)
    covers = np.zeros(len(boxes), np.float32)
    for hand in hands:
        covers = np.maximum(covers, pictures.containment(boxes, hand))
    is_hand = pictures.overlaps(boxes, hands).max(axis=1, initial=0) >= THE_HAND_ITSELF
    kept = (covers >= TOUCHED) & ~is_hand & (pictures.areas(boxes) <= MAX_AREA)
    return Touches(frame.object_ids[kept], np.full(kept.sum(), frame.offset_s), boxes[kept])
