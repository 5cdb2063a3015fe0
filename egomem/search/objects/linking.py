"""What "the same object" means.

Ingest leaves one thing as several objects: one for each side that it shows, each five minutes and each
recording. This is the one place that decides which of them belong together. All vectors here are those of
`likeness.py`.
"""

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.models.runtime import unit
from egomem.records import Floats
from egomem.search.footage import Times
from egomem.search.objects.calibration import Evidence, Fit, fits, probabilities

# Two objects lie apart if their boxes overlap less than this, in this share of the frames that show both.
APART_OVERLAP, APART_SHARE = 0.02, 0.6


def is_same(known: int, vectors: Floats, log_odds: Floats) -> NDArray[np.bool_]:
    """For each object, whether it is the same thing as the known one.

    `log_odds` are how well they suit the question. A look-alike differs most in just what was asked for.
    """
    evidence = against_all_its_sides(known, vectors, log_odds, fits()["near"])
    same = fits()["same"].log_odds(evidence) > 0
    same[known] = True
    return same


def against_one_side(known: int, vectors: Floats, log_odds: Floats) -> Evidence:
    return {"likeness": vectors @ vectors[known], "difference": np.abs(log_odds - log_odds[known])}


def against_all_its_sides(known: int, vectors: Floats, log_odds: Floats, near: Fit) -> Evidence:
    """One crop shows one side, in one light. The mean of the objects that are surely it shows more."""
    evidence = against_one_side(known, vectors, log_odds)
    weights = probabilities(near.log_odds(evidence)) ** 2
    return {**evidence, "likeness": vectors @ unit(weights @ vectors)}


def known_to_differ(
    known: int, vectors: Floats, rows: NDArray[np.int64], times: Times, boxes_xyxy: Floats
) -> NDArray[np.bool_]:
    """One thing is never in two places at once, however alike two mugs may be.

    So the objects that were seen beside the known one differ from it, and so do those that are more like one
    of them than like it. `rows`, `times` and `boxes_xyxy` are of the objects' views.
    """
    together, apart = np.zeros((2, len(vectors)))
    for time, box in zip(times[rows == known], boxes_xyxy[rows == known], strict=True):
        views = np.flatnonzero(times == time)
        together[rows[views]] += 1
        apart[rows[views]] += pictures.overlaps(boxes_xyxy[views], box[None])[:, 0] < APART_OVERLAP
    beside = apart > APART_SHARE * together
    like_the_others = (vectors @ vectors[beside].T).max(axis=1, initial=-np.inf)
    return np.asarray(beside | (like_the_others > vectors @ vectors[known] + 1e-3))
