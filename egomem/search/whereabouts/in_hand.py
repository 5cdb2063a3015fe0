"""The things that the wearer's hands cover, frame by frame."""

from dataclasses import dataclass

import numpy as np

from egomem import pictures
from egomem.records import Columns, Floats, Ids, Objects, Seconds, Span
from egomem.search.whereabouts.hands import SURE_HAND_LOGIT, TOUCHED
from egomem.store import Reader

THE_HAND_ITSELF = 0.6  # the overlap from which a box is just another one around the hand
MAX_AREA = 0.35  # of the frame


@dataclass(frozen=True)
class Touches(Columns):
    rows: Ids  # of each view's object
    offsets_s: Seconds
    boxes_xyxy: Floats
    covers: Floats  # how much of the smaller of its box and the hand's lies in the other
    ranks: Ids


def touched_in(span: Span, reader: Reader) -> tuple[Objects, Touches]:
    parts = [
        Touches(
            np.empty(0, np.int64),
            np.empty(0),
            np.empty((0, 4), np.float32),
            np.empty(0, np.float32),
            np.empty(0, np.int64),
        )
    ]
    for frame in reader.views_in(span):
        hands = [part.box for part in frame.scenery if part.name == "hand" and part.logit >= SURE_HAND_LOGIT]
        if hands and len(frame.object_ids):
            boxes, hands_xyxy = frame.boxes_xyxy, np.array(hands, np.float32)
            covers = np.max([pictures.containment(boxes, hand) for hand in hands_xyxy], axis=0)
            is_hand = pictures.overlaps(boxes, hands_xyxy).max(axis=1) >= THE_HAND_ITSELF
            kept = np.flatnonzero((covers >= TOUCHED) & ~is_hand & (pictures.areas(boxes) <= MAX_AREA))
            at_s = np.full(len(kept), frame.offset_s)
            parts.append(Touches(frame.object_ids[kept], at_s, boxes[kept], covers[kept], kept))
    touches, objects = Touches.joined(parts), reader.objects([span])
    objects = objects[np.isin(objects.ids, touches.rows)]
    objects = objects[np.argsort(objects.ids)]
    touches = touches[np.isin(touches.rows, objects.ids)]
    return objects, Touches(**vars(touches) | {"rows": np.searchsorted(objects.ids, touches.rows)})
