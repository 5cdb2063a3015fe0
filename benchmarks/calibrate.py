"""Fit every decision of a search for a thing.

    python -m benchmarks.calibrate DATA SCRATCH

Writes egomem/models/calibration.json, from one fit on all the examples. Into SCRATCH go four more
sets of weights, each without one home and a quarter of the photos, with which the other benchmarks score.
In each fit the dim homes weigh as much as the sharp photos.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import numpy as np

from benchmarks.evidence import Example, examples_to_fit, held_things, movable_objects
from benchmarks.home_labels import MIN_OVERLAP as ROUGH_OVERLAP
from benchmarks.labelled import FOLDS, Data
from benchmarks.regression import Bag, fit
from benchmarks.verdicts import MIN_OVERLAP
from egomem.models.calibration import Evidence, Fit, Way
from egomem.search.objects.close_look import with_close_looks
from egomem.search.objects.confidence import likeness_evidence
from egomem.search.objects.decision import FIRST_LOOKS
from egomem.things.identity import centre_of

SHIPPED = Path(__file__).parents[1] / "egomem/models/calibration.json"
KNOWN_VIEWS = 2  # of each question, from which identity is learnt

Fits = dict[str, Fit]


def fit_all(known: list[Example]) -> Fits:
    weights = {way: _fit_score([each for each in known if each.way == way]) for way in get_args(Way)}
    in_homes = [each for each in known if each.source == "homes"]
    weights["same_as_best"] = fit([bag for each in in_homes for bag in _beside_the_best(each, weights)])
    for step in "near", "same":
        weights[step] = fit([bag for each in in_homes if each.is_single for bag in _pairs(each, weights)])
    return weights


def _fit_score(asked: list[Example]) -> Fit:
    """First the order of the objects. That is then scaled to say how often a question's best one is right.

    The best is that after the close looks. It is likelier to be a fluke the more objects were searched.
    """
    order = fit([bag for each in asked for bag in _right_and_wrong(each)])
    best = []
    for example in (each for each in asked if each.verdict or each.is_single):  # not the recoloured ones
        pool = example.scored(order)
        rows = np.argsort(-pool.log_odds)[:FIRST_LOOKS].tolist()
        evidence = example.scorer.evidence(with_close_looks(pool, rows, example.scorer))
        scaled = {"order": order.log_odds(evidence), "searched": evidence["searched"]}
        first = scaled["order"].argmax()
        if not np.isnan(overlap := example.overlaps[rows[first]]):
            is_right = overlap >= (ROUGH_OVERLAP if example.source == "homes" else MIN_OVERLAP)
            best.append(Bag(scaled, np.array([first]), is_right, example.source == "homes"))
    scale = fit(best)
    slope = scale.weights["order"]
    weights = {name: slope * weight for name, weight in order.weights.items()}
    weights["searched"] += scale.weights["searched"]
    return Fit(
        {name: round(each, 3) for name, each in weights.items()}, round(slope * order.bias + scale.bias, 3)
    )


def fit_movable(homes: list[tuple[Evidence, np.ndarray]]) -> Fits:
    """Most movable things have no label, so these chances are low. Their order is what counts."""
    bags = [
        Bag(evidence, np.array([row]), overlap >= MIN_OVERLAP)
        for evidence, overlaps in homes
        for row, overlap in enumerate(overlaps)
        if not ROUGH_OVERLAP <= overlap < MIN_OVERLAP
    ]
    return {"movable": fit(bags)}


def fit_held(homes: list[list[Bag]]) -> Fits:
    return {"held": fit([bag for bags in homes for bag in bags])}


def _right_and_wrong(example: Example) -> Iterator[Bag]:
    for rows, holds_it in (example.is_right, True), (example.is_wrong, False):
        if rows.any():
            yield Bag(example.evidence, np.flatnonzero(rows), holds_it, example.source == "homes")


def _beside_the_best(example: Example, weights: Fits) -> Iterator[Bag]:
    """Where the best object is the thing: which of the other clips have it too."""
    log_odds = weights[example.way].log_odds(example.evidence)
    best = log_odds.argmax()
    if example.overlaps[best] >= ROUGH_OVERLAP:
        bags = _bags_by_clip(example, likeness_evidence(log_odds, example.pool.vectors))
        yield from (bag for bag in bags if example.clips[bag.rows[0]] != example.clips[best])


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
    vectors, log_odds = example.pool.vectors, weights[example.way].log_odds(example.evidence)
    best_first = np.argsort(-log_odds)
    for known in best_first[example.is_right[best_first]][:KNOWN_VIEWS]:
        centre = centre_of(vectors[known], vectors, weights["near"]) if "near" in weights else vectors[known]
        evidence = {"likeness": vectors @ centre}
        yield from (bag for bag in _bags_by_clip(example, evidence) if known not in bag.rows)


def save(weights: Fits, path: Path) -> None:
    path.write_text(json.dumps({name: asdict(each) for name, each in weights.items()}, indent=2) + "\n")


def calibrate(known: list[Example], homes: list[tuple[Evidence, np.ndarray]], data: Data) -> None:
    held = [list(held_things(data, home)) for home in data.homes]
    save(fit_all(known) | fit_movable(homes) | fit_held(held), SHIPPED)
    for fold in range(FOLDS):
        weights = fit_all([each for each in known if each.fold != fold])
        weights |= fit_movable(homes[:fold] + homes[fold + 1 :]) | fit_held(held[:fold] + held[fold + 1 :])
        save(weights, data.fits_without(fold))


def main() -> None:
    arguments = Data.parser(__doc__).parse_args()
    data = Data(arguments.data, arguments.scratch)
    calibrate(examples_to_fit(data), [movable_objects(data, home) for home in data.homes], data)


if __name__ == "__main__":
    main()
