"""Model-Free Episodic Control (Blundell et al., 2016)."""

import numpy as np

from egomem.learning.neighbours import Neighbours, Rows
from egomem.records import Floats

DISCOUNT = 0.99


class ActionValues:
    """The best return that one action has brought in each state."""

    def __init__(self, states: Rows) -> None:
        self._states, self._neighbours = states, Neighbours(states)
        self._best = Rows(np.float64)
        self._place_of: dict[int, int] = {}  # by the hash of a state

    def update(self, row: int, discounted_return: float) -> None:
        place = self._place_of.setdefault(hash(self._states.values[row].tobytes()), len(self._best))
        if place == len(self._best):
            self._neighbours.add(row)
            self._best.add(discounted_return)
        self._best.values[place] = max(self._best.values[place], discounted_return)

    def estimate(self, state: Floats, k: int) -> float:
        if (place := self._place_of.get(hash(state.tobytes()))) is not None:
            return float(self._best.values[place])
        places, _ = self._neighbours.nearest(state, k)
        return float(self._best.values[places].mean())
