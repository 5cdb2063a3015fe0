"""Small, blurred pictures of nothing in particular.

Any two pictures resemble each other somewhat. Subtracting the mean vector of these removes that, where a
memory has too little of its own to take a mean from.
"""

import cv2
import numpy as np

from egomem import pictures
from egomem.records import Pixels

DRAWING = "dead leaves"  # names the cached vectors: change it with the drawing
_COUNT, _SIDE_PX = 24, 128
_INDOOR_LIGHT = np.array([1.1, 1.0, 0.88])


def blurry_nothings() -> list[Pixels]:
    random = np.random.RandomState(0)  # unlike a Generator's, its numbers are the same in every NumPy
    return [_degraded(dead_leaves(random, _SIDE_PX), random) for _ in range(_COUNT)]


def dead_leaves(random: np.random.RandomState, side_px: int) -> Pixels:
    """Shapes piled on one another, which have the edges and contrasts of real scenes."""
    brightness = random.uniform(40, 200)

    def colour() -> list[float]:
        grey = brightness + random.normal(0, 50)
        return list((grey * _INDOOR_LIGHT + random.normal(0, 14, 3)).clip(0, 255).tolist())

    picture = np.full((side_px, side_px, 3), colour(), np.uint8)
    for length in sorted(1.2 * side_px * random.uniform(0.05, 1, random.randint(4, 25)) ** 2, reverse=True):
        centre = random.uniform(0, side_px, 2).tolist()
        shape = centre, (length, length * random.uniform(0.1, 1)), random.uniform(0, 180)
        if random.rand() < 0.4:
            cv2.ellipse(picture, shape, colour(), -1)
        else:
            cv2.fillConvexPoly(picture, cv2.boxPoints(shape).astype(np.int32), colour())
    light = cv2.resize(random.uniform(0.6, 1.25, (4, 4)), (side_px, side_px), interpolation=cv2.INTER_CUBIC)
    return np.asarray(
        (picture * light[..., None] + random.normal(0, 3, picture.shape)).clip(0, 255), np.uint8
    )


def _degraded(picture: Pixels, random: np.random.RandomState) -> Pixels:
    side_px = random.randint(16, 80)
    small = cv2.resize(
        cv2.GaussianBlur(picture, (0, 0), 1.2), (side_px, side_px), interpolation=cv2.INTER_AREA
    )
    return pictures.decode(pictures.encode(np.asarray(small), "WEBP", 60))
