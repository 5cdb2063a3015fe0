"""The fitted numbers that turn evidence into a probability. benchmarks/calibrate.py writes them."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

SEEN = 0.6  # above even odds, because a wrong room costs more than "not sure"
UNSURE = 0.25


@dataclass(frozen=True)
class Fit:
    """A logistic model of named evidence, and what to expect of it before the second look."""

    weights: dict[str, float]
    bias: float
    expected_slope: float  # log-odds per unit of the screening score
    expected_bias: float
    spread: float  # standard deviation of the log-odds about that expectation

    def log_odds(self, evidence: dict[str, float]) -> float:
        return self.bias + sum(weight * evidence[name] for name, weight in self.weights.items())


@cache
def fitted(kind: str) -> Fit:
    return Fit(**json.loads((files("egomem.search") / "calibration.json").read_text())[kind])


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def log_odds_of(chance: float) -> float:
    return math.log(chance / (1 - chance))
