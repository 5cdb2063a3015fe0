"""Which candidates show the thing. This knows only numbers: no store, no picture and no model.

The judge first looks at the likeliest few, which settles what the thing looks like, if it is there at all.
Every candidate gets a chance from its likeness to those. Then the newest are judged, until one holds.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from egomem.models.calibration import Evidence, Fit, Way, fits, probabilities, probability, softmax
from egomem.models.runtime import unit
from egomem.records import Floats, Mask, Rows
from egomem.records.objects import Columns
from egomem.search.findings import SIGHTING_GAP_S
from egomem.search.footage import Times
from egomem.things.identity import centre_of, log_odds_of_same

# The confidence from which a view is claimed. From these, about 8% of answers in a home box another thing.
HOLDS_JUDGED, HOLDS_UNJUDGED = 0.55, 0.6
TOLD = 0.99  # the confidence in an object that the user has picked or confirmed
FIRST_LOOKS, MAX_LOOKS, LAST_LOOKS = 4, 8, 2
MAX_DROP = 8.0  # in the judge's log-odds, from one view of a thing to another
WORTH_A_LOOK = 0.15  # the chance below which the judge hardly ever makes a view hold
ALIKE = 0.5  # the likeness from which a second view tells little that the first did not
NEIGHBOURS = 8  # whose mean shows the thing from more sides than the first looks do

Look = Callable[[int], float]  # the judge's log-odds that the view of that number shows the thing


@dataclass(frozen=True)
class Candidates(Columns):
    """Objects, each with the one view of it that would be shown."""

    views: Rows
    times: Times  # negated when the first sighting is asked for, so that later is always better
    log_odds: Floats  # by the stored vectors
    vectors: Floats  # for likeness
    searched: Floats  # the logarithm of how many objects competed with it
    are_told: Mask  # the user has said that it is the thing


class Check:
    """Without `look`, it goes by the stored vectors alone, with weights that were fitted for that."""

    def __init__(self, candidates: Candidates, way: Way, look: Look | None) -> None:
        self.candidates, self._look = candidates, look
        self.holds_from = HOLDS_JUDGED if look else HOLDS_UNJUDGED
        self.judged: dict[int, float] = {}
        first = first_looks(candidates)
        log_odds = candidates.log_odds[first]
        if look:
            self.judged = {row: look(candidates.views[row]) for row in first.tolist()}
            by_judge = np.array(list(self.judged.values()))
            log_odds = fits()["first_look"].log_odds({"stored": log_odds, "judge": by_judge})
        self._best_first = float(log_odds.max())
        self.evidence = likeness_evidence(candidates, first, log_odds)
        before_looking = fits()["link" if look else f"{way}_unjudged"].log_odds(self.evidence)
        self.confidences = probabilities(before_looking)
        for row, judged in self.judged.items():
            self.confidences[row] = self._verdict(row, judged)
        self.confidences[candidates.are_told] = TOLD

    def confidence_in(self, view: int, row: int) -> float:
        """Of another view of a candidate's object."""
        if not self._look or self.candidates.are_told[row]:
            return float(self.confidences[row])
        return self._verdict(row, self._look(view))

    def _verdict(self, row: int, by_judge: float) -> float:
        own = {name: values[[row]] for name, values in self.evidence.items()}
        own["judge"] = np.array([by_judge], np.float32)
        evidence = against_best_first(own, fits()["first_look"], self._best_first)
        return probability(fits()["verdict"].log_odds(evidence)[0])

    @property
    def is_checked(self) -> Mask:
        is_judged = np.isin(np.arange(len(self.candidates)), list(self.judged))
        return is_judged | self.candidates.are_told | (self._look is None)

    def last_that_holds(self, among: Mask) -> int | None:
        """Each look goes to the view that is likeliest to be the last sighting."""
        times, confidences = self.candidates.times, self.confidences
        while True:
            holding = np.flatnonzero(among & self.is_checked & (confidences >= self.holds_from)).tolist()
            last = max(holding, key=lambda row: (times[row], confidences[row]), default=None)
            later = among if last is None else among & (times > times[last])
            worth = np.flatnonzero(later & ~self.is_checked & (confidences >= WORTH_A_LOOK))
            if not self._look or not len(worth) or len(self.judged) >= MAX_LOOKS:
                return last
            row = int(worth[chances_of_being_last(times, confidences * among)[worth].argmax()])
            confidences[row] = self._verdict(row, self._judge(row))

    def last_of_its_thing(self, held: int, same: Mask) -> int:
        """A poor view suits no words, but is still recognised as the thing of a view that holds.

        The judge only has to rule out that it is plainly something else.
        """
        times, vectors = self.candidates.times, self.candidates.vectors
        chances = probabilities(log_odds_of_same(vectors @ centre_of(vectors[held], vectors)))
        later = np.flatnonzero(same & (times > times[held] + SIGHTING_GAP_S) & (chances > 0.5))
        if not len(later):
            return held
        newest_first = later[np.lexsort((-chances[later], moments_of(times[later])))]
        tried = newest_first[:LAST_LOOKS].tolist()
        return next((row for row in tried if self.hand_over(held, row, float(chances[row]))), held)

    def hand_over(self, held: int, row: int, chance: float = 1.0) -> bool:
        """Whether another view of the same thing can be the answer. If so it gets its confidence."""
        if self._look and self._judge(row) < self._judge(held) - MAX_DROP:
            return False
        self.confidences[row] = min(self.confidences[held], chance)
        return True

    def _judge(self, row: int) -> float:
        if row not in self.judged and self._look:
            self.judged[row] = self._look(self.candidates.views[row])
        return self.judged[row]


def first_looks(candidates: Candidates) -> Rows:
    """The best few that are unlike each other, so that they are not all spent on one mug."""
    best_first = np.argsort(-candidates.log_odds, kind="stable")
    chosen = [best_first[0]]
    for row in best_first[probabilities(candidates.log_odds[best_first]) >= WORTH_A_LOOK]:
        if (candidates.vectors[chosen] @ candidates.vectors[row]).max() < ALIKE and row not in chosen:
            chosen.append(row)
        if len(chosen) == FIRST_LOOKS:
            break
    return np.array(chosen)


def likeness_evidence(candidates: Candidates, first: Rows, log_odds: Floats) -> Evidence:
    """How like the first looks each candidate is, as far as `log_odds` say that those are the thing."""
    vectors, chances = candidates.vectors, probabilities(log_odds)
    to_first = vectors @ vectors[first].T
    to_first[first, np.arange(len(first))] = 0  # no view vouches for itself
    centre = unit(softmax(log_odds) @ vectors[first])
    neighbours = np.argsort(-(vectors @ centre), kind="stable")[:NEIGHBOURS]
    is_unlike = vectors @ vectors.T < ALIKE
    return {
        "stored": candidates.log_odds,
        "rivals": np.log1p(is_unlike @ probabilities(candidates.log_odds)),  # some words suit half the home
        "like_first": to_first @ chances,
        "like_neighbours": vectors @ vectors[neighbours].sum(axis=0) / NEIGHBOURS * chances.max(),
        "best_first": np.full(len(vectors), chances.max()),
        # Once the thing has surely been found, a view that suits the question far worse is a look-alike.
        "behind_best": (candidates.log_odds.max() - candidates.log_odds) * chances.max(),
        "searched": candidates.searched,
    }


def against_best_first(judged: Evidence, first_look: Fit, best_log_odds: float) -> Evidence:
    """For a judged view, the judge has a say in how far it is behind."""
    behind = (best_log_odds - first_look.log_odds(judged)).clip(min=0)
    return {**judged, "behind_best": behind * judged["best_first"]}


def chances_of_being_last(times: Times, confidences: Floats) -> Floats:
    """That a view is the thing, and that no later moment shows it. A moment is as likely as its best view."""
    moments = moments_of(times)
    best = np.zeros(moments.max() + 1)
    np.maximum.at(best, moments, confidences)
    none_later = np.cumprod(np.r_[1, 1 - best[:-1].clip(max=1 - WORTH_A_LOOK)])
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
