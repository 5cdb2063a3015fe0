"""The measures that the tasks share, as the benchmark's evaluation code defines them."""

from collections.abc import Iterable
from typing import SupportsFloat

import numpy as np

from egomem.ego4d.clips import Window


def temporal_iou(one: Window, other: Window) -> float:
    shared = max(0.0, min(one[1], other[1]) - max(one[0], other[0]))
    return shared and shared / (one[1] - one[0] + other[1] - other[0] - shared)


def average_precision(scored: Iterable[tuple[float, bool]], truths: int) -> float:
    """From each prediction's score and whether it is right. Precision is interpolated, as in Pascal VOC."""
    are_right = np.array([is_right for _, is_right in sorted(scored, key=lambda each: -each[0])], bool)
    precisions = are_right.cumsum() / np.arange(1, len(are_right) + 1)
    best_from_there_on = np.maximum.accumulate(precisions[::-1])[::-1]
    return float(best_from_there_on[are_right].sum() / truths)


def percent(share: SupportsFloat) -> float:
    return round(100 * float(share), 2)
