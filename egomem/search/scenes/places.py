"""Name the place that frames show: one that the user has taught, or else a kind of room."""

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


class Places:
    def __init__(self, reader: Reader, models: Models) -> None:
        self._models, self._taught = models, reader.taught_places()
        kinds = list(place_names().values())
        self.names = list(dict.fromkeys([*kinds, *(name for name, _ in self._taught)]))
        self._counts_for = np.equal.outer(kinds, self.names).astype(np.float32)

    def probabilities(self, scenes: Floats) -> Floats:
        """A row for each scene vector, and a column for each name."""
        logits = scenes @ place_vectors(self._models).T * self._models.scene.logit_scale
        shares = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances = shares / shares.sum(axis=1, keepdims=True) @ self._counts_for
        if self._taught:
            background = self._models.scene_background
            cosines = (
                unit(scenes - background) @ unit(np.stack([each for _, each in self._taught]) - background).T
            )
            taught = (1 + np.tanh((cosines.max(axis=1) - TAUGHT_COSINE) / TAUGHT_SOFTNESS / 2)) / 2
            columns = np.array([self.names.index(name) for name, _ in self._taught])
            chances *= 1 - taught[:, None]
            chances[np.arange(len(scenes)), columns[cosines.argmax(axis=1)]] += taught
        return np.asarray(chances, np.float32)

    def name(self, scenes: list[Floats]) -> str | None:
        """Of the one place that these frames show."""
        (chances,) = self.probabilities(unit(np.mean(scenes, axis=0, keepdims=True)))
        return self.names[chances.argmax()] if chances.max() >= MIN_PROBABILITY else None


def place_vectors(models: Models) -> Floats:
    return models.fixed_scene_texts([caption(name) for name in place_names()])
