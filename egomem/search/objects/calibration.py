"""The fitted model that turns evidence into a probability. benchmarks/calibrate.py writes its weights."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np

from egomem.records import Floats

SEEN = 0.5
UNSURE = 0.4  # an absent thing often has a look-alike just below this

# Whether an object is what the words name, or what the photo shows. "kin" and "same" are linking's two steps.
Decision = Literal["words", "photo", "kin", "same"]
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
    stored = json.loads((files("egomem.search.objects") / "calibration.json").read_text())
    return {decision: Fit(**fit) for decision, fit in stored.items()}


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
