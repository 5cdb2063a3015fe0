"""Compare crops with one another."""

from egomem.models.bundle import Models
from egomem.models.runtime import unit
from egomem.records import Floats, Objects

# The average of a few objects is mostly those objects themselves, so it counts as if this many more were nil.
PRIOR_OBJECTS = 10


class Likeness:
    """Any two crops from one home are alike, in their blur, light and background.

    So a crop is taken as what sets it apart: first from a picture of nothing, then from the average object
    of the footage that is searched. These methods return unit vectors, whose dot product is the likeness.
    """

    def __init__(self, around: Objects, models: Models) -> None:
        self._models = models
        count = len(around) + PRIOR_OBJECTS
        self._usual_scene = unit(around.scenes - models.scene_background).sum(axis=0) / count
        self._usual_identity = unit(around.identities - models.identity_background).sum(axis=0) / count

    def scenes(self, vectors: Floats) -> Floats:
        return unit(unit(vectors - self._models.scene_background) - self._usual_scene)

    def identities(self, vectors: Floats) -> Floats:
        return unit(unit(vectors - self._models.identity_background) - self._usual_identity)
