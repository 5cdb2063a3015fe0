"""What frames say of their place: which kind of room it is, and whether it is one that the user has named.

The two are kept apart, so a kitchen that has been given a name is still a kitchen.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from egomem.models.bundle import Models
from egomem.models.calibration import probabilities, softmax
from egomem.models.runtime import unit
from egomem.models.scene.thresholds import PERHAPS_SAME_ROOM, RARE_PLACE_HANDICAP, TAUGHT_ROOM
from egomem.models.vocabulary import caption, place_names, rare_places, word_list
from egomem.query.thing import plain
from egomem.records import Floats, newest_piece
from egomem.store import Reader

# All rooms of a home share its light and its camera, so taught rooms are compared without most of its mean.
HOME_FRAMES, HOME_SHARE = 600, 0.8
NEAREST_VIEWS = 3
SOFTNESS, PERHAPS_SOFTNESS = 0.05, 0.015  # the change of a cosine that counts for one logit
LONE_VIEW = 0.3  # one view is enough if it is this much nearer
USUALLY_IN = {"desk with a computer": "office"}  # too little to name a room by, but enough to suspect it


@dataclass(frozen=True)
class Chances:
    """A row for each frame. What a row lacks to 1 is the chance that the frame shows none of them."""

    kinds: Floats
    taught: Floats


class Places:
    def __init__(self, reader: Reader, models: Models) -> None:
        self._reader, self._models = reader, models
        rooms = {
            own[-1].name: views
            for own in reader.examples.values()
            if (views := [each.scene for each in own if each.scene is not None and not each.is_stale])
        }
        self._views, self.taught = list(map(np.stack, rooms.values())), list(rooms)
        self.kinds = list(dict.fromkeys(place_names().values()))
        self._counts_for = np.equal.outer(list(place_names().values()), self.kinds).astype(np.float32)

    def called(self, words: str) -> str | None:
        """The name of the place that those words mean."""
        return next(
            (name for name in self.taught if plain(name) == plain(words)), place_names().get(plain(words))
        )

    def columns(self, scenes: Floats) -> Floats:
        """`Chances` as one array, which is all that has to be kept of many scene vectors."""
        taught = np.zeros((len(scenes), len(self.taught)), np.float32)
        if self.taught:
            nearness = np.column_stack([self._nearness(scenes, views) for views in self._views])
            is_any = probabilities((nearness.max(axis=1, keepdims=True) - TAUGHT_ROOM) / SOFTNESS)
            taught = is_any * softmax(nearness / SOFTNESS)
        return np.hstack([self._kinds(scenes), taught])

    def chances(self, columns: Floats) -> Chances:
        return Chances(columns[:, : len(self.kinds)], columns[:, len(self.kinds) :])

    def may_show(self, names: Collection[str], scenes: Floats) -> Floats:
        """A generous chance for each frame, for where to miss the place is worse than to mistake it."""
        vectors = suspected_place_vectors(self._models)
        is_meant = [kind in map(plain, names) for kind in (place_names() | USUALLY_IN).values()]
        chances = [softmax(scenes @ vectors.T * self._models.scene.logit_scale)[:, is_meant].sum(axis=1)]
        for name, views in zip(self.taught, self._views, strict=True):
            if name in names:
                nearest = self.cosines(scenes, views).max(axis=1)
                chances.append(probabilities((nearest - PERHAPS_SAME_ROOM) / PERHAPS_SOFTNESS))
        return np.asarray(np.max(chances, axis=0), np.float32)

    @cached_property
    def kinds_of_taught(self) -> Floats:
        """A row for each taught place: how much it looks like each kind, as a share of the likeliest."""
        means = np.array([self._kinds(views).mean(axis=0) for views in self._views]).reshape(
            -1, len(self.kinds)
        )
        return np.asarray(means / means.max(axis=1, keepdims=True).clip(1e-9), np.float32)

    def cosines(self, first: Floats, second: Floats) -> Floats:
        """Between scene vectors, less what any two pictures share."""
        background = self._models.scene_background
        return np.asarray(unit(first - background) @ unit(second - background).T)

    @cached_property
    def _home(self) -> Floats:
        spans = newest_piece((each.stored for each in self._reader.recordings), HOME_FRAMES)
        scenes = [each.values for each in self._reader.scenes(spans, np.asarray)]
        return HOME_SHARE * np.concatenate(scenes).mean(axis=0) if scenes else self._models.scene_background

    def _nearness(self, scenes: Floats, views: Floats) -> Floats:
        cosines = unit(scenes - self._home) @ unit(views - self._home).T
        nearest = np.sort(cosines, axis=1)[:, -NEAREST_VIEWS:]
        return np.asarray(np.maximum(nearest.mean(axis=1), nearest[:, -1] - LONE_VIEW))

    def _kinds(self, scenes: Floats) -> Floats:
        logits = scenes @ place_vectors(self._models).T * self._models.scene.logit_scale
        is_usual = [kind not in rare_places() for kind in place_names().values()]
        logits[:, np.flatnonzero(is_usual)] += RARE_PLACE_HANDICAP
        return np.asarray(softmax(logits)[:, : len(is_usual)] @ self._counts_for, np.float32)


def place_vectors(models: Models) -> Floats:
    """Those of the kinds of place, and then those of the views that could be anywhere."""
    return models.fixed_scene_texts([caption(name) for name in (*place_names(), *word_list("no_place"))])


def suspected_place_vectors(models: Models) -> Floats:
    return models.fixed_scene_texts(list(map(caption, place_names() | USUALLY_IN)))
