"""Fit the confidence, and plot how reliable it is on clips that the fit has not seen.

    python -m benchmarks.calibrate DATA SCRATCH

Writes egomem/search/objects/calibration.json, from one fit on all the data, and docs/reliability.png. The
weights that were there before play no part. A bag's log-odds are those of its best member, as an answer's
are, so the fit allows for a search having many tries.
"""

import json
from dataclasses import asdict
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.evidence import Bag, Example, examples
from benchmarks.labelled import Data
from egomem.search.objects.calibration import Fit

ROOT = Path(__file__).parents[1]
RIDGE = 0.002
SOFTNESS = 0.25  # of the maximum over a bag, in log-odds


def fit_all(known: list[Example]) -> dict[str, Fit]:
    fits = {
        decision: fit([bag for each in known if each.decision == decision for bag in each.object_bags()])
        for decision in ("words", "photo")
    }
    for step in "kin", "same":
        fits[step] = fit(
            [bag for each in known for bag in each.link_bags(fits[each.decision], fits.get("kin"))]
        )
    return fits


def held_out_fits(known: list[Example]) -> dict[str, dict[str, Fit]]:
    """For each group, the fits on all the others."""
    groups = dict.fromkeys(each.group for each in known)
    return {group: fit_all([each for each in known if each.group != group]) for group in groups}


def fit(bags: list[Bag]) -> Fit:
    names = list(bags[0].evidence)
    features = np.concatenate([np.column_stack([bag.evidence[name] for name in names]) for bag in bags])
    mean, deviation = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    scaled = np.column_stack([np.ones(len(features)), (features - mean) / deviation])
    sizes = np.array([len(bag.evidence[names[0]]) for bag in bags])
    starts = np.cumsum(sizes) - sizes
    present = np.array([bag.present for bag in bags])
    weights = np.array([bag.weight for bag in bags]) / sum(bag.weight for bag in bags)

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        sharpened = scaled @ values / SOFTNESS
        peaks = np.maximum.reduceat(sharpened, starts)
        shares = np.exp(sharpened - np.repeat(peaks, sizes))
        totals = np.add.reduceat(shares, starts)
        best = SOFTNESS * (peaks + np.log(totals))
        slopes = np.r_[0, values[1:]]
        loss = weights @ np.logaddexp(0, np.where(present, -best, best)) + RIDGE * slopes @ slopes
        pull = np.repeat(weights * (expit(best) - present) / totals, sizes) * shares
        return loss, pull @ scaled + 2 * RIDGE * slopes

    start = np.r_[-2.0, 1.0, np.zeros(len(names) - 1)]
    values = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
    slopes = values[1:] / deviation
    rounded = {name: round(float(slope), 3) for name, slope in zip(names, slopes, strict=True)}
    return Fit(rounded, round(float(values[0] - slopes @ mean), 3))


def plot(axes: plt.Axes, decision: str, known: list[Example], fits: dict[str, dict[str, Fit]]) -> None:
    asked = [each for each in known if each.decision == decision and "recoloured" not in each.case]
    present = np.array([each.case["accept_s"] is not None for each in asked])
    chances = expit([fits[each.group][decision].log_odds(each.evidence).max() for each in asked])
    bins = [np.digitize(chances, [0.08, 0.2, 0.5, 0.8]) == each for each in range(5)]
    points = [(chances[each].mean(), present[each].mean(), each.sum()) for each in bins if each.any()]
    said, right, counts = zip(*points, strict=True)
    axes.plot([0, 1], [0, 1], color="lightgrey")
    axes.plot(said, right)
    axes.scatter(said, right, 8 * np.sqrt(counts))
    axes.set(title=f"{decision} ({len(asked)} questions)", xlabel="confidence", aspect="equal")
    print(decision, [f"{a:.2f}: {b:.2f} of {count}" for a, b, count in points])


def main() -> None:
    arguments = Data.parser(__doc__).parse_args()
    known = list(examples(Data(arguments.data, arguments.scratch)))
    fits = {decision: asdict(each) for decision, each in fit_all(known).items()}
    (ROOT / "egomem/search/objects/calibration.json").write_text(json.dumps(fits, indent=2) + "\n")

    figure, panels = plt.subplots(1, 2, figsize=(8, 4), sharey=True, layout="constrained")
    held_out = held_out_fits(known)
    for panel, decision in zip(panels, ("words", "photo"), strict=True):
        plot(panel, decision, known, held_out)
    panels[0].set_ylabel("share in which the thing was there")
    figure.savefig(ROOT / "docs/reliability.png", dpi=80)


if __name__ == "__main__":
    main()
