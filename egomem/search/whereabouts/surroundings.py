"""What a thing lay on or in, and next to."""

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.models.calibration import softmax
from egomem.models.regions import thresholds
from egomem.models.vocabulary import surroundings, word_list
from egomem.records import Floats
from egomem.search.whereabouts.spot import Spot

# A box is beneath a thing if it holds the thing's foot and most of the rest, and is larger. One that is
# nearly the whole frame holds everything, and so tells nothing.
MIN_HELD, MIN_LARGER, MAX_AREA = 0.7, 1.5, 0.9
EACH_MODELS_WEIGHT = 0.6
SUPPORT_SHARE = 0.6
# The region model cannot tell these apart, so they share its logit and count as one against the others.
WORKTOPS = ("table", "desk", "countertop")

NEIGHBOUR_SHARE = 0.5
NEIGHBOUR_GAP = 1.0  # between the boxes, in sides of the larger one
SAME_THING = 0.5  # of the smaller box inside the other


def is_container(name: str | None) -> bool:
    return name in word_list("containers")


def support_of(spot: Spot, *, was_handled: bool) -> str | None:
    """The surface or container that holds the thing.

    The region model finds worktops well, and little else that a thing lies on. So anything else is named
    when the scene model sees it both close to the thing and further around.
    """
    names = _possible_supports(spot)
    rows = [spot.models.things.index(name) for name in names]
    by_regions = _logits_beneath(spot, names, rows)
    by_scene = spot.models.things_for_scene[rows] @ spot.wide
    wide = softmax(by_scene)
    best = int(wide.argmax())
    # A cupboard behind a thing looks much like one around it.
    is_plausible = not is_container(names[best]) or was_handled or by_regions[best] > thresholds.UNDETECTED
    if names[best] not in WORKTOPS and is_plausible:
        close = softmax(spot.models.things_for_scene[rows] @ spot.close)
        if close.argmax() == best and (close[best] + wide[best]) / 2 >= SUPPORT_SHARE:
            return names[best]
    return _worktop(names, by_regions, by_scene)


def _possible_supports(spot: Spot) -> list[str]:
    """Without what the thing itself is: a bowl does not lie in a bowl."""
    names = *word_list("surfaces"), *word_list("containers")
    itself = _own_kinds(spot)
    return [name for name in names if name in WORKTOPS or name not in itself]


def _own_kinds(spot: Spot) -> set[str]:
    """The listed things that the region model may take the thing itself for."""
    if not len(spot.objects):
        return set()
    own = pictures.overlaps(spot.box_xyxy[np.newaxis], spot.views.boxes_xyxy).argmax()
    logits = spot.models.listed_by_regions(spot.objects.regions)[own]
    return {
        spot.models.things[row] for row in np.flatnonzero(logits >= logits.max() - thresholds.OWN_KIND_SLACK)
    }


def _worktop(names: list[str], by_regions: Floats, by_scene: Floats) -> str | None:
    is_worktop = np.isin(names, WORKTOPS)
    by_regions = np.where(is_worktop, by_regions[is_worktop].max(initial=thresholds.UNDETECTED), by_regions)
    shares = softmax(EACH_MODELS_WEIGHT * (by_regions + by_scene)) * is_worktop
    return names[int(shares.argmax())] if shares.sum() >= SUPPORT_SHARE else None


def neighbour_of(spot: Spot) -> str | None:
    models = spot.models
    beside = spot.objects[_are_beside(spot.squared(spot.views.boxes_xyxy), spot.squared(spot.box_xyxy))]
    logits = models.listed_by_regions(beside.regions)
    labels, peaks = logits.argmax(axis=1), logits.max(axis=1)
    unhelpful = surroundings() | _own_kinds(spot)
    peaks[[models.things[label] in unhelpful for label in labels]] = -np.inf
    if peaks.max(initial=-np.inf) < thresholds.NEIGHBOUR:
        return None
    row = peaks.argmax()
    shares = softmax(models.listed_by_scene(beside.scenes[row]))
    return models.things[labels[row]] if shares[labels[row]] >= NEIGHBOUR_SHARE else None


def _logits_beneath(spot: Spot, names: list[str], rows: list[int]) -> Floats:
    """For each name, the best logit of a region beneath the thing that suits no other of the names better."""
    best = np.full(len(names), thresholds.UNDETECTED, np.float32)
    beneath = spot.objects[_are_beneath(spot.views.boxes_xyxy, spot.box_xyxy)]
    logits = spot.models.listed_by_regions(beneath.regions)[:, rows]
    np.maximum.at(best, logits.argmax(axis=1), logits.max(axis=1))
    for part in spot.views.scenery:
        if part.name in names and _are_beneath(np.array([part.box], np.float32), spot.box_xyxy)[0]:
            row = names.index(part.name)
            best[row] = max(best[row], part.logit)
    return best


def _are_beneath(boxes: Floats, box: Floats) -> NDArray[np.bool_]:
    left, top, right, bottom = box
    foot = np.array([(left + right) / 2, (top + 3 * bottom) / 4])
    holds_it = pictures.holds_points(boxes, foot) & (pictures.containment(boxes, box) > MIN_HELD)
    areas = pictures.areas(boxes)
    return np.asarray(holds_it & (areas > MIN_LARGER * pictures.areas(box)) & (areas < MAX_AREA))


def _are_beside(boxes: Floats, box: Floats) -> NDArray[np.bool_]:
    gaps = np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:]).clip(0).max(axis=1)
    near = gaps <= NEIGHBOUR_GAP * np.maximum(pictures.long_sides(boxes), pictures.long_sides(box))
    return np.asarray(near & (pictures.containment(boxes, box) < SAME_THING))
