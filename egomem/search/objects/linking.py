"""What "the same object" means.

Ingest leaves one thing as several objects: one for each side that it shows, each five minutes and each
recording. This is the one place that decides which of them belong together.
"""

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.models.runtime import unit
from egomem.records import Floats, Objects
from egomem.search.footage import Times
from egomem.search.objects.calibration import Evidence, Fit, fits
from egomem.search.objects.likeness import Likeness

# Two objects lie apart if their boxes overlap less than this, in this share of the frames that show both.
APART_OVERLAP, APART_SHARE = 0.02, 0.6
COLOUR_WEIGHT = 0.5


class Linker:
    """Compares objects with a known one.

    An object's shortfall is how much worse it suits the question than the known one does, in log-odds. It
    counts because a look-alike differs most in just what was asked for, such as a pattern or a colour.
    """

    def __init__(self, known: Objects, objects: Objects, shortfalls: Floats, likeness: Likeness) -> None:
        self._known_scene, self._known_colour = likeness.scenes(known.scenes)[0], known.colours[0]
        self._scenes, self._colours = likeness.scenes(objects.scenes), objects.colours
        self._shortfalls = shortfalls.clip(max=0)

    def is_same(self) -> NDArray[np.bool_]:
        """For each object, whether it is the same thing as the known one."""
        return fits()["same"].log_odds(self.against_its_kin(fits()["kin"])) > 0

    def against_the_known(self) -> Evidence:
        return self._against(self._known_scene, self._known_colour)

    def against_its_kin(self, kin: Fit) -> Evidence:
        """One crop shows one side, in one light. The mean of the objects that are surely it shows more."""
        weights = np.exp(
            -2 * np.logaddexp(0, -kin.log_odds(self.against_the_known()))
        )  # the chances, squared
        return self._against(unit(weights @ self._scenes), unit(weights @ self._colours))

    def _against(self, scene: Floats, colour: Floats) -> Evidence:
        return {
            "scene": self._scenes @ scene,
            "colour": self._colours @ colour,
            "shortfall": self._shortfalls,
        }


def known_to_differ(
    known: int,
    objects: Objects,
    rows: NDArray[np.int64],
    times: Times,
    boxes_xyxy: Floats,
    likeness: Likeness,
) -> NDArray[np.bool_]:
    """One thing is never in two places at once, however alike two mugs may be.

    So the objects that were seen beside the known one differ from it, and so do those that are more like one
    of them than like it. `rows`, `times` and `boxes_xyxy` are of the objects' views.
    """
    together, apart = np.zeros((2, len(objects)))
    for time, box in zip(times[rows == known], boxes_xyxy[rows == known], strict=True):
        views = np.flatnonzero(times == time)
        together[rows[views]] += 1
        apart[rows[views]] += pictures.overlaps(boxes_xyxy[views], box[None])[:, 0] < APART_OVERLAP
    beside = apart > APART_SHARE * together

    parts = likeness.scenes(objects.scenes), likeness.identities(objects.identities)
    looks = np.hstack([*parts, np.sqrt(COLOUR_WEIGHT) * objects.colours])
    like_the_others = (looks @ looks[beside].T).max(axis=1, initial=-np.inf)
    return np.asarray(beside | (like_the_others > looks @ looks[known] + 1e-3))
