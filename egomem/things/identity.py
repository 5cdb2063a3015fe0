"""Which objects are one physical thing. Nothing else decides that, and it never depends on a question.

Ingest leaves one thing as several objects: one for each side that it shows, each five minutes and each
recording. All vectors here are those of `likeness.py`.
"""

import numpy as np

from egomem import pictures
from egomem.models.calibration import Fit, fits, probabilities
from egomem.models.runtime import unit
from egomem.records import NO_THING, Floats, Mask
from egomem.things.viewed import Viewed

# Two objects lie apart if their boxes overlap less than this, in this share of the frames that show both.
APART_OVERLAP, APART_SHARE = 0.02, 0.6
NESTED = 0.7  # of the smaller box inside the other
PART_LIKENESS = 0.3  # a mug's handle is this like the mug, and a spoon in the mug is not
MIN_COLOUR_OVERLAP = 0.5  # of two signatures. Light and background seldom change a thing so much.
SAME_SPOT = 0.3  # the overlap from which a box is on the same thing, however it looks
TIE = 1e-3  # between two likenesses


def centre_of(vector: Floats, vectors: Floats, near: Fit | None = None) -> Floats:
    """One object shows one side, in one light. The mean of the objects that are surely it shows more."""
    weights = probabilities((near or fits()["near"]).log_odds({"likeness": vectors @ vector})) ** 2
    return unit(weights @ vectors + (weights.sum() < 1) * vector)


def log_odds_of_same(likenesses: Floats) -> Floats:
    """From the likenesses to a thing's centre."""
    return fits()["same"].log_odds({"likeness": likenesses})


def same_thing(viewed: Viewed, vector: Floats, thing_id: int, row: int | None) -> Mask:
    """Which objects are the same thing as a known one, whose `row` is None if it is not among them."""
    same = log_odds_of_same(viewed.vectors @ centre_of(vector, viewed.vectors)) > 0
    if thing_id != NO_THING:
        same |= viewed.thing_ids == thing_id
    if row is not None:
        same &= ~known_to_differ(viewed, row)
        same[row] = True
    return same


def known_to_differ(viewed: Viewed, row: int) -> Mask:
    """One thing is never in two places at once, however alike two mugs may be.

    So the objects that were seen beside the known one differ from it, and so do those that are more like one
    of them than like it, or have quite other colours.
    """
    boxes, vectors = viewed.views.boxes_xyxy, viewed.vectors
    together, apart = np.zeros((2, len(vectors)))
    for view in np.flatnonzero(viewed.rows == row).tolist():
        others = viewed.in_frame_of(view)
        together[viewed.rows[others]] += 1
        apart[viewed.rows[others]] += pictures.overlaps(boxes[others], boxes[[view]])[:, 0] < APART_OVERLAP
    beside = apart > APART_SHARE * together
    like_the_others = (vectors @ vectors[beside].T).max(axis=1, initial=-np.inf)
    other_colours = viewed.objects.colours @ viewed.objects.colours[row] < MIN_COLOUR_OVERLAP
    return np.asarray(beside | other_colours | (like_the_others > vectors @ vectors[row] + TIE))


def with_parts(viewed: Viewed, objects: Mask) -> Mask:
    """Those objects, and all that are only another box on one of them: its rim, or its handle."""
    boxes, result = viewed.views.boxes_xyxy, objects.copy()
    for view in np.flatnonzero(objects[viewed.rows]).tolist():
        others = viewed.in_frame_of(view)
        nested = viewed.rows[others[pictures.containment(boxes[others], boxes[view]) >= NESTED]]
        result[nested] |= viewed.vectors[nested] @ viewed.vectors[viewed.rows[view]] >= PART_LIKENESS
        result[viewed.rows[others[pictures.overlaps(boxes[others], boxes[[view]])[:, 0] >= SAME_SPOT]]] = True
    return result
