"""What a thing lay on or in, and next to."""

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.models.calibration import softmax
from egomem.models.regions import thresholds
from egomem.models.vocabulary import surroundings, word_list
from egomem.records import Floats
from egomem.search.whereabouts.spot import Spot

SUPPORT_SHARE = 0.6
MAX_AREA = 0.2  # of the frame. Around a larger thing one sees what is behind it, and not what is beneath.
# From close by these look alike. So they count as one against the others, and the room chooses the word.
WORKTOPS = "table", "desk", "countertop"
WORKTOP_IN = {"kitchen": "countertop", "office": "desk", "bedroom": "desk"}
USUAL_ODDS = 7.0  # in favour of that word

NEIGHBOUR_SHARE = 0.5
NEIGHBOUR_GAP, MIN_GAP = 1.5, 0.1  # between the boxes: in sides of the thing, and of the frame
SAME_THING = 0.5  # of the smaller box inside the other


def is_container(name: str | None) -> bool:
    return name in word_list("containers")


def support_of(spot: Spot, place: str | None) -> str | None:
    """The surface or container that the scene model sees around the thing."""
    if not spot.models.scene.pools or pictures.areas(spot.box_xyxy) > MAX_AREA or not len(spot.ring):
        return None
    if spot.box[1] < pictures.EDGE:  # it stands tall or far off, and what is below it is only in front of it
        return None
    own_kinds = _own_kinds(spot) - set(WORKTOPS)  # a bowl does not lie in a bowl
    names = [name for name in (*word_list("surfaces"), *word_list("containers")) if name not in own_kinds]
    by_side = spot.models.listed_by_scene(spot.ring)[:, list(map(spot.models.things.index, names))]
    shares = dict(zip(names, softmax(by_side.mean(axis=0)).tolist(), strict=True))
    if sum(shares[name] for name in WORKTOPS) >= SUPPORT_SHARE:
        return _worktop(shares, place)
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= SUPPORT_SHARE else None


def _worktop(shares: dict[str, float], place: str | None) -> str:
    """A desk is a table too."""
    usual = WORKTOP_IN.get(place or "", "table")
    odds = {name: shares[name] for name in WORKTOPS}
    if usual != "desk":
        odds["table"] += odds.pop("desk")
    odds[usual] *= USUAL_ODDS if place else 1
    return max(odds, key=odds.__getitem__)


def neighbour_of(spot: Spot, support: str | None) -> str | None:
    """The nearest landmark, or else the nearest thing, that both models know."""
    models, boxes, box = spot.models, spot.squared(spot.views.boxes_xyxy), spot.squared(spot.box_xyxy)
    gaps = pictures.gaps(boxes, box[None])[:, 0]
    logits = models.listed_by_regions(spot.objects.regions)
    rows, labels = np.arange(len(boxes)), logits.argmax(axis=1)
    is_known = softmax(models.listed_by_scene(spot.objects.scenes))[rows, labels] >= NEIGHBOUR_SHARE
    is_known &= logits[rows, labels] >= thresholds.NEIGHBOUR
    landmarks = word_list("landmarks")
    unhelpful = (surroundings() - set(landmarks)) | _own_kinds(spot) | {support}
    beside = [
        row
        for row in rows[is_known & _are_beside(boxes, box, gaps)]
        if models.things[labels[row]] not in unhelpful
    ]
    best = min(beside, key=lambda row: (models.things[labels[row]] not in landmarks, gaps[row]), default=None)
    return None if best is None else models.things[labels[best]]


def _own_kinds(spot: Spot) -> set[str]:
    """The listed things that the region model may take the thing itself for."""
    logits = spot.models.listed_by_regions(spot.objects.regions[spot.own_row])
    rows = np.flatnonzero(logits >= logits.max() - thresholds.OWN_KIND_SLACK)
    return {spot.models.things[row] for row in rows}


def _are_beside(boxes: Floats, box: Floats, gaps: Floats) -> NDArray[np.bool_]:
    near = gaps <= max(NEIGHBOUR_GAP * float(pictures.long_sides(box)), MIN_GAP)
    return np.asarray(near & (pictures.containment(boxes, box) < SAME_THING))
