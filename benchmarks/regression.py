"""Logistic regression on bags. A bag's log-odds are those of its best member, as an answer's are."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from egomem.models.calibration import Evidence, Fit

RIDGE = 0.001
SOFTNESS = 0.25  # of the maximum over a bag, in log-odds


@dataclass(frozen=True)
class Bag:
    evidence: Evidence
    rows: np.ndarray
    holds_it: bool
    is_dim: bool = True  # the dim bags weigh as much in all as the others


def fit(bags: list[Bag]) -> Fit:
    names = list(bags[0].evidence)
    features = np.column_stack(
        [np.concatenate([bag.evidence[name][bag.rows] for bag in bags]) for name in names]
    )
    mean, deviation = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    scaled = np.column_stack([np.ones(len(features)), (features - mean) / deviation])
    sizes = np.array([len(bag.rows) for bag in bags])
    starts = np.cumsum(sizes) - sizes
    holds_it = np.array([bag.holds_it for bag in bags])
    is_dim = np.array([bag.is_dim for bag in bags])
    weights = 1 / np.where(is_dim, is_dim.sum(), (~is_dim).sum())
    weights /= weights.sum()

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        sharpened = scaled @ values / SOFTNESS
        peaks = np.maximum.reduceat(sharpened, starts)
        shares = np.exp(sharpened - np.repeat(peaks, sizes))
        totals = np.add.reduceat(shares, starts)
        best = SOFTNESS * (peaks + np.log(totals))
        slopes = np.r_[0, values[1:]]
        loss = weights @ np.logaddexp(0, np.where(holds_it, -best, best)) + RIDGE * slopes @ slopes
        pull = np.repeat((expit(best) - holds_it) / totals * weights, sizes) * shares
        return loss, pull @ scaled + 2 * RIDGE * slopes

    start = np.r_[-2.0, 1.0, np.zeros(len(names) - 1)]
    values = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
    slopes = values[1:] / deviation
    rounded = {name: round(float(slope), 3) for name, slope in zip(names, slopes, strict=True)}
    return Fit(rounded, round(float(values[0] - slopes @ mean), 3))
