"""Which thing a frame shows in the wearer's hand.

The region model's boxes of hands are loose, and it misses many. So the scene model decides: it pools each
view with a margin that takes in the fingers, and sets words for holding against words for lying. Ingest
stores that lead with the frame. One small fitted model weighs it with where in the frame the view lies.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import Evidence, fits, probabilities
from egomem.models.scene.thresholds import NOT_HOLDING
from egomem.records import Columns, Floats, FrameViews, Mask, Objects, Rows, Scenery, Seconds
from egomem.things.kinds import MIN_MOVABLE, movable_log_odds
from egomem.things.viewed import rows_of

HELD = 0.33  # the chance from which a frame's likeliest view counts as one in the hand
MARK = "held"  # the name under which a frame's scenery has the leads
MAX_MARKS = 12
FINGERS = 0.15  # of a box's width and height, on each side
WORKING_POINT_XY = 0.5, 0.65  # where a wearer holds things in front of them
SAME_THING = 0.4  # the overlap from which two boxes are on one thing
HIDDEN_BY_FINGERS = 1.0  # log-odds of being a movable thing, which a held one may lack
_BODY = "hand", "finger", "arm", "sleeve"


@dataclass(frozen=True)
class Holds(Columns):
    """Views of things that a hand can hold."""

    rows: Rows  # of each view's object
    offsets_s: Seconds
    boxes_xyxy: Floats
    leads: Floats

    @property
    def evidence(self) -> Evidence:
        off_centre = np.abs(pictures.centres(self.boxes_xyxy) - WORKING_POINT_XY).sum(axis=1)
        return {"holding": self.leads, "off_centre": off_centre}

    @property
    def chances(self) -> Floats:
        return probabilities(fits()["held"].log_odds(self.evidence))

    def held(self) -> "Holds":
        """In each frame only the likeliest, since what lies behind a held thing has the fingers on it too."""
        best_first = np.argsort(-self.chances, kind="stable")
        best = self[best_first[np.unique(self.offsets_s[best_first], return_index=True)[1]]]
        return best[best.chances >= HELD]

    def on(self, offset_s: float, box_xyxy: Floats) -> Mask:
        """Which are of the thing in that box."""
        is_on_it = pictures.overlaps(self.boxes_xyxy, box_xyxy[None])[:, 0] >= SAME_THING
        return np.asarray(is_on_it & (self.offsets_s == offset_s))


def with_fingers(boxes_xyxy: Floats) -> Floats:
    margins = FINGERS * (boxes_xyxy[:, 2:] - boxes_xyxy[:, :2])
    return np.asarray((boxes_xyxy + np.hstack([-margins, margins])).clip(0, 1), np.float32)


def marked(views: FrameViews, boxes_xyxy: Floats, scenes: Floats, models: Models) -> FrameViews:
    """With the best leads among those of its boxes. `scenes` are pooled from them `with_fingers`."""
    leads = models.scene_scores(scenes, models.holding_direction)
    best = [row for row in np.argsort(-leads, kind="stable")[:MAX_MARKS] if leads[row] > NOT_HOLDING]
    marks = (Scenery(MARK, float(leads[row]), pictures.as_box(boxes_xyxy[row])) for row in best)
    return replace(views, scenery=(*(each for each in views.scenery if each.name != MARK), *marks))


def holds_in(frames: Sequence[FrameViews], objects: Objects, models: Models) -> Holds:
    """The frames are of one recording."""
    can_be_held = objects.ids[_can_be_held(objects, models)]
    parts = [Holds(objects.ids[:0], objects.offsets_s[:0], objects.boxes_xyxy[:0], objects.sides_px[:0])]
    for frame in frames:
        if marks := {each.box: each.logit for each in frame.scenery if each.name == MARK}:
            views = frame.only(np.isin(frame.object_ids, can_be_held))
            leads = np.array([marks.get(pictures.as_box(box), NOT_HOLDING) for box in views.boxes_xyxy])
            offsets_s = np.full(len(leads), frame.offset_s)
            parts.append(Holds(rows_of(views.object_ids, objects.ids), offsets_s, views.boxes_xyxy, leads))
    return Holds.joined(parts)


def _can_be_held(objects: Objects, models: Models) -> Mask:
    logits, is_body = models.listed_by_regions(objects.regions), np.isin(models.things, _BODY)
    is_a_thing = logits[:, ~is_body].max(axis=1) > logits[:, is_body].max(axis=1)
    return np.asarray(is_a_thing & (movable_log_odds(objects, models) >= MIN_MOVABLE - HIDDEN_BY_FINGERS))
