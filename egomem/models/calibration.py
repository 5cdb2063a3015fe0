"""The fitted models that turn evidence into probabilities. benchmarks/calibrate.py writes their weights."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
from scipy import special

from egomem.records import Floats

SEEN = 0.5  # for a detector's class, an activity or a place
UNSURE = 0.4

Way = Literal["words", "photo", "name"]  # of asking; a taught name has both words and photos
Evidence = Mapping[str, Floats]  # by name, one number for each object


@dataclass(frozen=True)
class Fit:
    """A logistic regression."""

    weights: dict[str, float]
    bias: float

    def log_odds(self, evidence: Evidence) -> Floats:
        terms = (weight * evidence[name] for name, weight in self.weights.items())
        return np.asarray(sum(terms, self.bias), np.float32)


@cache
def fits() -> dict[str, Fit]:
    """docs/design.md says what each of them decides."""
    stored = json.loads((files("egomem.models") / "calibration.json").read_text())
    return {decision: Fit(**fit) for decision, fit in stored.items()}


def probabilities(log_odds: Floats) -> Floats:
    return np.asarray(special.expit(log_odds), np.float32)


def probability(log_odds: float) -> float:
    return float(special.expit(log_odds))


def log_sum_exp(logits: Floats) -> Floats:
    """Along the last axis, as is `softmax`."""
    return np.asarray(special.logsumexp(logits, axis=-1))


def softmax(logits: Floats) -> Floats:
    return np.asarray(special.softmax(logits, axis=-1), np.float32)
