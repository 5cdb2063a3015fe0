"""What "the same object" means.

Ingest leaves one thing as several objects: one for each side that it shows, each five minutes and each
recording. This is the one place that decides which of them belong together.
"""

import numpy as np

from egomem.models.runtime import unit
from egomem.records import Floats, Objects
from egomem.search.calibration import Evidence, Fit, fits
from egomem.search.likeness import Likeness


class Linker:
    """Compares objects with a known one.

    An object's shortfall is how much worse it suits the question than the known one does, in log-odds. It
    counts because a look-alike differs most in just what was asked for, such as a pattern or a colour.
    """

    def __init__(self, known: Objects, objects: Objects, shortfalls: Floats, likeness: Likeness) -> None:
        self._known_scene, self._known_colour = likeness.scenes(known.scenes)[0], known.colours[0]
        self._scenes, self._colours = likeness.scenes(objects.scenes), objects.colours
        self._shortfalls = shortfalls.clip(max=0)

    def is_same(self) -> np.ndarray:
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
