"""Which candidates show the thing. This knows only numbers: no store, no picture and no model.

The best score says whether the thing is there at all. Its last view is seldom its best, and often a smudge
that hardly suits the words. But it still resembles the good views, so the others go by likeness.
"""

from dataclasses import dataclass

import numpy as np

from egomem.models.calibration import Evidence, fits, probabilities, softmax
from egomem.records import Floats, Mask, Rows
from egomem.search.findings import SIGHTING_GAP_S
from egomem.search.footage import Times

THERE = 0.55  # the chance that the best object must have, for the thing to count as seen
SAME = 0.6  # the chance of being the same thing, from which another object then holds
PLAIN = 0.85  # an object with this chance holds by itself: "my mug" may mean either of two
SURELY_IT = 0.55  # its own chance, which another object needs beside one that the user has picked
TOLD = 0.99  # the chance of an object that the user has picked or confirmed
SHARPNESS = 2.0  # of the softmax that says how much each of the best objects shows what the thing looks like
SAME_MOMENT_S = 2.5  # of views this close to the newest, the surest is shown


@dataclass(frozen=True)
class Verdict:
    """On each candidate."""

    confidences: Floats  # that it is the thing
    holds: Mask  # surely enough for an answer
    same: Floats  # that it is the same thing as the best, by likeness

    @staticmethod
    def on(log_odds: Floats, vectors: Floats, best: int, are_told: Mask, differ: Mask) -> "Verdict":
        """`vectors` are for likeness. `differ` marks those that the best cannot vouch for."""
        own = np.where(are_told, TOLD, probabilities(log_odds))
        same = probabilities(fits()["same_as_best"].log_odds(likeness_evidence(log_odds, vectors)))
        same[differ] = 0
        same[best] = same[are_told] = 1
        holds = (same >= SAME) | ((own >= PLAIN) & ~differ)
        if are_told.any():  # only a view that is surely of it takes the place of the user's own
            holds &= are_told | (own >= SURELY_IT)
        return Verdict(np.maximum(own.max() * same, own), holds & (own.max() >= THERE), same)

    def newest_that_holds(self, times: Times) -> int | None:
        if not self.holds.any():
            return None
        is_newest = self.holds & (times >= times[self.holds].max() - SAME_MOMENT_S)
        sureness = np.where(is_newest, self.confidences.round(4), -1)  # so that noise does not break a tie
        return int(np.lexsort((times, sureness))[-1])


def likeness_evidence(log_odds: Floats, vectors: Floats) -> Evidence:
    return {
        "like_the_best": vectors @ (softmax(SHARPNESS * log_odds) @ vectors),
        "behind_the_best": log_odds.max() - log_odds,
    }


def chances_of_being_last(times: Times, confidences: Floats) -> Floats:
    """That a view is the thing, and that no later moment shows it. A moment is as likely as its best view."""
    moments = moments_of(times)
    best = np.zeros(moments.max() + 1)
    np.maximum.at(best, moments, confidences)
    none_later = np.cumprod(np.r_[1, 1 - best[:-1]])
    return np.asarray(confidences * none_later[moments], np.float32)


def moments_of(times: Times) -> Rows:
    """Numbers each view by its stretch of a few seconds, from 0 for the latest."""
    moments = np.zeros(len(times), np.int64)
    number, ends = -1, np.inf
    for row in np.argsort(-times):
        if times[row] < ends - SIGHTING_GAP_S:
            number, ends = number + 1, times[row]
        moments[row] = number
    return moments
