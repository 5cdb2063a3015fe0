"""What to call an object that nobody has asked for."""

import numpy as np
from numpy.typing import NDArray

from egomem.models.bundle import Models
from egomem.models.encoders import directions
from egomem.models.vocabulary import surroundings
from egomem.records import Floats, Objects
from egomem.search.objects.by_words import NEAR_COSINE, SYNONYM_COSINE, objectness
from egomem.search.objects.calibration import Evidence, Way
from egomem.search.objects.likeness import Likeness

NO_NAME = -1
# A question brings one name to all objects. Here each object meets hundreds, and one will suit it by chance.
# So each model must put these log-odds on the name, against all the other listed things together. The region
# model spreads its belief far more widely, and has the lower bar.
MIN_BY_SCENE, MIN_BY_REGIONS = 0.0, -4.0


class EveryName:
    """The evidence of `WordsTarget` for all the listed things at once, from their stored vectors.

    It knows no other wordings of a name and spares no more rivals, so a question finds at least as much.
    """

    way: Way = "words"
    words: str | None = None
    is_the_wearers = False

    def __init__(self, models: Models) -> None:
        self._models = models
        self.is_portable = np.array([thing not in surroundings() for thing in models.things])
        by_regions = directions(models.things_for_regions) @ directions(models.things_for_regions).T
        by_scene = models.things_for_scene @ models.things_for_scene.T
        near_in_both = (by_regions >= NEAR_COSINE["regions"]) & (by_scene >= NEAR_COSINE["scene"])
        synonyms = near_in_both | (by_regions >= SYNONYM_COSINE["regions"])
        self._rivals = (~synonyms).astype(np.float32)

    def query(self, around: Objects) -> Floats:
        return np.asarray(self._models.things_for_scene.mean(axis=0), np.float32)

    def evidence(self, objects: Objects, likeness: Likeness | None = None) -> Evidence:
        """A row for each listed thing, and a column for each object."""
        crops = self._models.for_logits(objects.scenes)
        no_colour = np.zeros(len(objects), np.float32)
        return {
            "words": self._against_rivals(self._models.things_for_scene @ crops.T),
            "margin": self._against_rivals(self._models.things_for_regions @ objects.regions.T),
            "objectness": objectness(objects, self._models),
            "colour_name": no_colour,
            "colour_pixels": no_colour,
        }

    def agreed(self, evidence: Evidence) -> NDArray[np.int64]:
        """For each object, the row of the name that both models give it, or `NO_NAME`."""
        names = (evidence["words"] + evidence["margin"]).argmax(axis=0)
        own = names, np.arange(len(names))
        both_agree = (evidence["words"][own] >= MIN_BY_SCENE) & (evidence["margin"][own] >= MIN_BY_REGIONS)
        return np.where(both_agree & self.is_portable[names], names, NO_NAME)

    def _against_rivals(self, logits: Floats) -> Floats:
        logits = logits - logits.max(axis=0)
        rivals = self._rivals @ np.exp(logits)
        return np.asarray(logits - np.log(rivals + np.finfo(np.float32).tiny), np.float32)
