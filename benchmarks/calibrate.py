"""Fit every decision of a search for a thing.

    python -m benchmarks.calibrate DATA SCRATCH

Writes egomem/models/calibration.json, from one fit on all the examples. Into SCRATCH go four more
sets of weights, each without one home and a quarter of the photos, with which the other benchmarks score.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.evidence import Example, examples, movable_objects
from benchmarks.home_labels import MIN_OVERLAP as ROUGH_OVERLAP
from benchmarks.labelled import FOLDS, MIN_OVERLAP, Data
from benchmarks.regression import Bag, fit
from egomem.models.calibration import Evidence, Fit, fits
from egomem.search.objects.checking import Check, against_best_first, first_looks, likeness_evidence
from egomem.things.identity import centre_of

SHIPPED = Path(__file__).parents[1] / "egomem/models/calibration.json"
KNOWN_VIEWS = 2  # of each question, from which identity is learnt

Fits = dict[str, Fit]


@dataclass(frozen=True)
class Judged:
    """An example, with the judge's log-odds for the rows that a search would show it."""

    example: Example
    first: np.ndarray
    log_odds: dict[int, float]

    def evidence(self, evidence: Evidence, rows: np.ndarray) -> Evidence:
        own = {name: values[rows] for name, values in evidence.items()}
        return own | {"judge": np.array([self.log_odds[row] for row in rows])}

    def at_first_looks(self, weights: Fits) -> Evidence:
        return self.evidence({"stored": weights["words"].log_odds(self.example.evidence)}, self.first)

    def after_first_looks(self, weights: Fits) -> Evidence:
        log_odds = weights["first_look"].log_odds(self.at_first_looks(weights))
        return likeness_evidence(self.example.candidates(weights["words"]), self.first, log_odds)

    def at_all_looks(self, weights: Fits) -> Evidence:
        best = weights["first_look"].log_odds(self.at_first_looks(weights)).max()
        own = self.evidence(self.after_first_looks(weights), np.array(list(self.log_odds)))
        return against_best_first(own, weights["first_look"], best)

    def bags(self, evidence: Evidence, rows: Iterable[int]) -> Iterator[Bag]:
        """`evidence` is of those rows alone."""
        for place, row in enumerate(rows):
            if not np.isnan(self.example.overlaps[row]):
                yield Bag(evidence, np.array([place]), not self.example.is_wrong[row])


def fit_without_judge(known: list[Example]) -> Fits:
    weights = {}
    for way in "words", "photo":
        asked = [each for each in known if each.way == way]
        weights[way] = fit([bag for each in asked for bag in _bags(each, each.evidence, np.True_)])
        bags = []
        for each in asked:
            candidates = each.candidates(weights[way])
            first = first_looks(candidates)
            bags += _bags_by_clip(each, likeness_evidence(candidates, first, candidates.log_odds[first]))
        weights[f"{way}_unjudged"] = fit(bags)
    for step in "near", "same":
        weights[step] = fit([bag for each in known if each.is_single for bag in _pairs(each, weights)])
    return weights


def fit_first_looks(judged: list[Judged], weights: Fits) -> Fits:
    bags = []
    for each in judged:
        bags += each.bags(each.at_first_looks(weights), each.first)
    weights = weights | {"first_look": fit(bags)}
    bags = [bag for each in judged for bag in _bags_by_clip(each.example, each.after_first_looks(weights))]
    return weights | {"link": fit(bags)}


def fit_all(known: list[Example], judged: list[Judged]) -> Fits:
    weights = fit_first_looks(judged, fit_without_judge(known))
    bags = []
    for each in judged:
        bags += each.bags(each.at_all_looks(weights), each.log_odds)
    return weights | {"verdict": fit(bags)}


def fit_movable(homes: list[tuple[Evidence, np.ndarray]]) -> Fits:
    """Most movable things have no label, so these chances are low. Their order is what counts."""
    bags = [
        Bag(evidence, np.array([row]), overlap >= MIN_OVERLAP)
        for evidence, overlaps in homes
        for row, overlap in enumerate(overlaps)
        if not ROUGH_OVERLAP <= overlap < MIN_OVERLAP
    ]
    return {"movable": fit(bags)}


def judge_all(known: list[Example]) -> list[Judged]:
    """The views are chosen as a search would choose them, with the first look's weights for its verdict."""
    weights, judged = fit_without_judge(known), []
    for example in (each for each in known if each.look):
        first = first_looks(example.candidates(weights["words"]))
        judged.append(
            Judged(example, first, {row: example.look(example.views[row]) for row in first.tolist()})
        )
    weights = fit_first_looks(judged, weights)
    with patch.dict(fits(), weights | {"verdict": weights["first_look"]}):
        for each in judged:
            check = Check(each.example.candidates(weights["words"]), "words", each.example.look)
            check.last_that_holds(np.ones(len(each.example.times), bool))
            each.log_odds.update(check.judged)
    return judged


def _bags(example: Example, evidence: Evidence, among: np.ndarray) -> Iterator[Bag]:
    for rows, holds_it in (example.is_right, True), (example.is_wrong, False):
        if (rows & among).any():
            yield Bag(evidence, np.flatnonzero(rows & among), holds_it)


def _bags_by_clip(example: Example, evidence: Evidence) -> Iterator[Bag]:
    """A clip has many boxes on and around the thing, and it is enough that one of them stands out."""
    for clip in np.unique(example.clips):
        in_clip = example.clips == clip
        if (in_clip & example.is_right).any():
            yield Bag(evidence, np.flatnonzero(in_clip & example.is_right), True)
        elif (in_clip & example.is_wrong).any():
            yield Bag(evidence, np.flatnonzero(in_clip & example.is_wrong), False)


def _pairs(example: Example, weights: Fits) -> Iterator[Bag]:
    """From the best views of one physical thing, to the views in each clip."""
    log_odds = weights[example.way].log_odds(example.evidence)
    best_first = np.argsort(-log_odds)
    for known in best_first[example.is_right[best_first]][:KNOWN_VIEWS]:
        vector = example.vectors[known]
        centre = centre_of(vector, example.vectors, weights["near"]) if "near" in weights else vector
        evidence = {"likeness": example.vectors @ centre}
        yield from (bag for bag in _bags_by_clip(example, evidence) if known not in bag.rows)


def save(weights: Fits, path: Path) -> None:
    path.write_text(json.dumps({name: asdict(each) for name, each in weights.items()}, indent=2) + "\n")


def main() -> None:
    arguments = Data.parser(__doc__).parse_args()
    data = Data(arguments.data, arguments.scratch)
    known = examples(data)
    judged = judge_all(known)
    homes = [movable_objects(data, home) for home in data.homes]
    save(fit_all(known, judged) | fit_movable(homes), SHIPPED)
    for fold in range(FOLDS):
        others = [each for each in known if each.fold != fold]
        weights = fit_all(others, [each for each in judged if each.example.fold != fold])
        save(weights | fit_movable(homes[:fold] + homes[fold + 1 :]), data.fits_without(fold))


if __name__ == "__main__":
    main()
