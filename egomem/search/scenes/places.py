"""Name the place that frames show: one that the user has taught, or else a kind of room."""

from functools import cached_property

import numpy as np

from egomem.models.bundle import Models
from egomem.models.runtime import unit
from egomem.models.vocabulary import caption, place_names
from egomem.records import Floats
from egomem.store import Reader

MIN_PROBABILITY = 0.5  # naming no room is better than naming the wrong one
# The cosine to a taught photo at which a frame is as likely to show that place as not. In real footage half
# the pairs of frames from one room are closer than this, and one in a hundred of those from two rooms.
TAUGHT_COSINE, TAUGHT_SOFTNESS = 0.77, 0.015
# The best of many views is closer by chance, so the bar rises by this much for each doubling of them.
PER_DOUBLING = 0.015
# No photo shows all of a room. A frame that resembles none still fits a taught room, this much as well as it
# fits that room's kind. So a stay keeps the taught name while the camera looks elsewhere in the room.
UNTAUGHT_VIEW = 0.8
NOWHERE = 0.25  # how well any frame fits a place that has no name


class Places:
    def __init__(self, reader: Reader, models: Models, *, with_taught: bool = True) -> None:
        self._models = models
        taught, self._views = reader.taught_places()
        self._taught = taught if with_taught else []
        kinds = list(place_names().values())
        self.names = list(dict.fromkeys([*kinds, *sorted(self._taught)]))
        self._counts_for = np.equal.outer(kinds, self.names).astype(np.float32)
        self._columns = np.array([self.names.index(name) for name in self._taught], np.int64)

    def probabilities(self, scenes: Floats) -> Floats:
        """A row for each scene vector, and a column for each name."""
        chances = self._kinds(scenes)
        if self._taught:
            views_of_name = np.bincount(self._columns)[self._columns]
            cosines = self.cosines(scenes, self._views) - PER_DOUBLING * np.log2(views_of_name)
            taught = (1 + np.tanh((cosines.max(axis=1) - TAUGHT_COSINE) / TAUGHT_SOFTNESS / 2)) / 2
            chances *= 1 - taught[:, None]
            chances[np.arange(len(scenes)), self._columns[cosines.argmax(axis=1)]] += taught
        return chances

    def fits(self, chances: Floats) -> Floats:
        """How well frames with these `probabilities` suit a stay in each place, and last in none."""
        fits = np.pad(chances, ((0, 0), (0, 1)), constant_values=NOWHERE)
        for column, kinds in self._kinds_of_taught.items():
            unrecognised = (chances * kinds).max(axis=1).clip(NOWHERE)
            fits[:, column] = np.maximum(chances[:, column], UNTAUGHT_VIEW * unrecognised)
        return fits

    def cosines(self, first: Floats, second: Floats) -> Floats:
        """Between scene vectors, less what any two pictures share."""
        if not len(second):
            return np.empty((len(first), 0), np.float32)
        background = self._models.scene_background
        return np.asarray(unit(first - background) @ unit(second - background).T)

    def views_of(self, name: str) -> Floats:
        return self._views[[each == name for each in self._taught]]

    def name(self, scenes: list[Floats]) -> str | None:
        """Of the one place that these frames show."""
        (chances,) = self.probabilities(unit(np.mean(scenes, axis=0, keepdims=True)))
        return self.names[chances.argmax()] if chances.max() >= MIN_PROBABILITY else None

    def _kinds(self, scenes: Floats) -> Floats:
        logits = scenes @ place_vectors(self._models).T * self._models.scene.logit_scale
        shares = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True) @ self._counts_for, np.float32)

    @cached_property
    def _kinds_of_taught(self) -> dict[int, Floats]:
        """By each taught place's column: how much it looks like each kind, as a share of the likeliest."""
        means = {name: self._kinds(self.views_of(name)).mean(axis=0) for name in set(self._taught)}
        return {self.names.index(name): mean / mean.max() for name, mean in means.items()}


def place_vectors(models: Models) -> Floats:
    return models.fixed_scene_texts([caption(name) for name in place_names()])
