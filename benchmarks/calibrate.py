"""Fit the confidence, and plot how reliable it is on clips that the fit has not seen.

    python -m benchmarks.calibrate DATA SCRATCH

Writes egomem/search/calibration.json and docs/reliability.png. A bag's log-odds are those of its best view,
as an answer's are, so the fit allows for a search having many tries.
"""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from benchmarks import evidence
from benchmarks.evidence import Bag
from benchmarks.labelled import Data
from egomem.search.calibration import Fit, fitted

ROOT = Path(__file__).parents[1]
# Footage is what egomem is for; the photos keep the fit from suiting only these clips.
SHARES = {"footage": 0.6, "photos": 0.1, "belongings": 0.1, "instances": 0.2}
# The labelled footage has too few look-alikes, in colour or in pattern, to fit these weights. They are set.
FIXED = {"wrong_colour": -2.0, "shortfall": -0.4}
RIDGE = 0.002
SOFTNESS = 0.25  # of the maximum over a bag, in log-odds


def fit(bags: list[Bag], names: list[str]) -> Fit:
    free = [name for name in names if name not in FIXED]
    fixed = {name: FIXED[name] for name in names if name in FIXED}
    views = [view for bag in bags for view in bag.views]
    features = np.array([[view.evidence[name] for name in free] for view in views])
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    longest = max(len(bag.views) for bag in bags)
    filled = np.arange(longest) < np.array([len(bag.views) for bag in bags])[:, None]
    settled = np.array(
        [sum(weight * view.evidence[name] for name, weight in fixed.items()) for view in views]
    )
    present = np.array([bag.present for bag in bags])
    weights = _bag_weights(bags)

    def loss(values: np.ndarray) -> float:
        table = np.full(filled.shape, -1e3)
        table[filled] = (features - mean) / deviation @ values[1:] + values[0] + settled
        best = SOFTNESS * logsumexp(table / SOFTNESS, axis=1)
        return weights @ np.logaddexp(0, np.where(present, -best, best)) + RIDGE * values[1:] @ values[1:]

    values = minimize(loss, np.r_[0.0, 1.0, np.zeros(len(free) - 1)]).x
    slopes = values[1:] / deviation
    bias = values[0] - slopes @ mean
    unknown = [name not in ("detail", "searched") for name in free]
    screens, log_odds = (
        np.array([view.evidence["screen"] for view in views]),
        features @ (slopes * unknown) + bias,
    )
    line = np.polyfit(screens, log_odds, 1)
    spread = (log_odds - np.polyval(line, screens)).std()
    rounded = [round(float(value), 3) for value in (bias, *line, spread)]
    return Fit(
        {name: round(float(slope), 3) for name, slope in zip(free, slopes, strict=True)} | fixed, *rounded
    )


def held_out(bags: list[Bag], names: list[str], folds: int = 9) -> np.ndarray:
    """Each bag's probability under a fit that saw nothing of its clip, class or object."""
    groups = list(dict.fromkeys((bag.data_set, bag.group) for bag in bags))
    fold_of = np.array([groups.index((bag.data_set, bag.group)) % folds for bag in bags])
    chances = np.zeros(len(bags))
    for fold in np.unique(fold_of):
        model = fit([bag for bag, each in zip(bags, fold_of, strict=True) if each != fold], names)
        for index in np.flatnonzero(fold_of == fold):
            chances[index] = expit(max(model.log_odds(view.evidence) for view in bags[index].views))
    return chances


def halfway(old: Any, new: Any) -> Any:
    """The old numbers chose the views that the new ones were fitted on, and whole steps make them swing."""
    return (
        {key: halfway(old[key], new[key]) for key in new}
        if isinstance(new, dict)
        else round((old + new) / 2, 3)
    )


def _bag_weights(bags: list[Bag]) -> np.ndarray:
    sizes = Counter(bag.data_set for bag in bags)
    weights = np.array([SHARES[bag.data_set] / sizes[bag.data_set] for bag in bags])
    return weights / weights.sum()


def plot(axes: plt.Axes, title: str, bags: list[Bag], chances: np.ndarray) -> None:
    present = np.array([bag.present for bag in bags])
    axes.plot([0, 1], [0, 1], color="lightgrey")
    for name in dict.fromkeys(bag.data_set for bag in bags):
        chosen = np.array([bag.data_set == name for bag in bags])
        bins = [chosen & (np.digitize(chances, [0.08, 0.2, 0.5, 0.8]) == each) for each in range(5)]
        points = [(chances[each].mean(), present[each].mean(), each.sum()) for each in bins if each.any()]
        said, right, counts = zip(*points, strict=True)
        (line,) = axes.plot(said, right, label=f"{name} ({chosen.sum()})")
        axes.scatter(said, right, 8 * np.sqrt(counts), color=line.get_color())
        print(title, name, [f"{a:.2f}: {b:.2f} of {count}" for a, b, count in points])
    axes.set(title=title, xlabel="confidence", aspect="equal")
    axes.legend(loc="upper left", frameon=False)


def main() -> None:
    arguments = Data.parser(__doc__).parse_args()
    data = Data(arguments.data, arguments.scratch)
    kinds = {
        "text": [
            *evidence.clip_bags(data, "footage", by_photo=False),
            *evidence.clip_bags(data, "belongings", by_photo=False),
            *evidence.photo_bags(data),
        ],
        "photo": [*evidence.clip_bags(data, "footage", by_photo=True), *evidence.instance_bags(data)],
        "follow": list(evidence.follow_bags(data)),
    }
    figure, panels = plt.subplots(1, len(kinds), figsize=(11, 4), sharey=True, layout="constrained")
    fits = {}
    for panel, (kind, bags) in zip(panels, kinds.items(), strict=True):
        names = list(fitted(kind).weights)
        fits[kind] = halfway(asdict(fitted(kind)), asdict(fit(bags, names)))
        plot(panel, kind, bags, held_out(bags, names))
    panels[0].set_ylabel("share in which the thing was there")
    figure.savefig(ROOT / "docs/reliability.png", dpi=80)
    (ROOT / "egomem/search/calibration.json").write_text(json.dumps(fits, indent=2) + "\n")


if __name__ == "__main__":
    main()
