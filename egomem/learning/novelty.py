"""The episodic bonus of Never Give Up (Badia et al., 2020), as in its Algorithm 1 and with its constants."""

import numpy as np

from egomem.records import Floats

KERNEL_EPSILON, CLUSTER_DISTANCE, PSEUDO_COUNT, MAX_SIMILARITY = 1e-4, 8e-3, 1e-3, 8.0


class Novelty:
    """It keeps the mean of all the squared distances that it has been given, as their scale."""

    def __init__(self) -> None:
        self._total, self._count = 0.0, 0

    def bonus(self, squared_distances: Floats) -> float:
        """From those to the nearest states of the episode."""
        squares = squared_distances.astype(np.float64)
        self._total, self._count = self._total + squares.sum(), self._count + len(squares)
        scaled = squares / (self._total / self._count) if self._total else squares
        kernels = KERNEL_EPSILON / ((scaled - CLUSTER_DISTANCE).clip(0) + KERNEL_EPSILON)
        similarity = float(np.sqrt(kernels.sum())) + PSEUDO_COUNT
        return 0.0 if similarity > MAX_SIMILARITY else 1 / similarity
