"""The fitted numbers that turn evidence into a probability. benchmarks/calibrate.py writes them."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from egomem.records import Floats

# The fit takes a thing to be absent about twice as often as present, which already leans towards "not sure".
SEEN = 0.5
UNSURE = 0.2


@dataclass(frozen=True)
class Fit:
    """A logistic model of named evidence, and what to expect of it before the second look."""

    weights: dict[str, float]
    bias: float
    expected_slope: float  # per unit of the screening score, beside the evidence that is known in advance
    expected_bias: float
    spread: float  # standard deviation of the log-odds about that expectation

    def log_odds(self, evidence: dict[str, float]) -> float:
        return self.bias + sum(weight * evidence[name] for name, weight in self.weights.items())

    def expected(self, screens: Floats, details: Floats, searched: float) -> Floats:
        known = self.weights.get("detail", 0) * details + self.weights.get("searched", 0) * searched
        return np.asarray(self.expected_slope * screens + known + self.expected_bias, np.float32)


@cache
def fitted(kind: str) -> Fit:
    return Fit(**json.loads((files("egomem.search") / "calibration.json").read_text())[kind])


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def log_odds_of(chance: float) -> float:
    return math.log(chance / (1 - chance))
