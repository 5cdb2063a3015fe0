"""How alike two objects are. Photos, taught names and the identity of things all go by this.

Any two objects from one home share their blur, light and background. So each model's vectors are whitened on
the home's own objects: what varies most among those counts for less, and what sets a thing apart for more.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from egomem.models.bundle import Models
from egomem.models.runtime import unit
from egomem.records import Floats, Looks, Objects
from egomem.store import Reader

SAMPLE_FRAMES = 600  # the memory's newest, whatever time a question is about
# For the scene, region and colour vectors: how many directions are kept, and what each part weighs.
DIMENSIONS = 256, 128, 30
WEIGHTS = 1.0, 0.5, 0.1
RIDGE = 2.0  # times the mean variance, so that a direction that hardly varies is not blown up
# The average of a few objects is mostly those objects themselves, so it counts as if this many more were nil.
PRIOR_OBJECTS = 10

_latest: dict[Hashable, "Likeness"] = {}


@dataclass(frozen=True)
class Whitening:
    mean: Floats
    projection: Floats

    @staticmethod
    def of(vectors: Floats, dimensions: int) -> "Whitening":
        """With few vectors the ridge is so large that they are hardly changed."""
        count, size = vectors.shape
        mean = vectors.sum(axis=0) / (count + PRIOR_OBJECTS)
        centred = vectors - mean
        ridge = RIDGE * float((centred**2).sum()) / size * (1 + size / max(count, 1)) + 1e-9
        if count > size:
            variances, axes = np.linalg.eigh(centred.T @ centred)
            return Whitening(mean, axes[:, -dimensions:] / np.sqrt(variances[-dimensions:].clip(0) + ridge))
        # They span only some directions, and a photo may differ from them in any of the others.
        _, lengths, spanned = np.linalg.svd(centred, full_matrices=False)
        shrink = 1 - np.sqrt(ridge / (lengths**2 + ridge))
        return Whitening(mean, np.eye(size, dtype=np.float32) - spanned.T * shrink @ spanned)

    def __call__(self, vectors: Floats) -> Floats:
        return unit((vectors - self.mean) @ self.projection)


class Likeness:
    """Makes unit vectors, whose dot product is the likeness."""

    def __init__(self, sample: Objects, models: Models) -> None:
        self._background, self._directions = models.box_background, models.regions.directions
        self._whitenings = list(map(Whitening.of, self._plain(sample), DIMENSIONS))
        self.usual_scene = self._background + self._whitenings[0].mean  # the mean of the memory's objects

    def of(self, looks: Looks | Objects) -> Floats:
        each_part = zip(self._whitenings, self._plain(looks), WEIGHTS, strict=True)
        return unit(np.hstack([whiten(part) * weight**0.5 for whiten, part, weight in each_part]))

    def _plain(self, looks: Looks | Objects) -> tuple[Floats, Floats, Floats]:
        return looks.scenes - self._background, self._directions(looks.regions), looks.colours


def likeness_in(reader: Reader, models: Models) -> Likeness:
    """Kept until the memory's objects change."""
    spans = reader.newest_footage(SAMPLE_FRAMES)
    key = reader.folder.path, reader.objects_version, tuple(spans)
    if (likeness := _latest.get(key)) is None:
        likeness = Likeness(reader.objects(spans), models)
        _latest.clear()
        _latest[key] = likeness
    return likeness
