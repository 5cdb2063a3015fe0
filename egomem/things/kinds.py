"""What kind of thing an object is, when nobody has asked: whether it can be moved, and what to call it."""

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import Evidence, fits
from egomem.models.regions import thresholds
from egomem.models.scene.thresholds import NAMED_BY_SCENE
from egomem.models.synonyms import Closeness
from egomem.models.vocabulary import fixtures, surroundings
from egomem.records import Floats, Objects

ENOUGH_DETAIL_PX = 100
LARGE = 0.1  # of the frame; a box beyond this is more and more often around a heap
MIN_MOVABLE = -1.25  # log-odds, which about a third of the objects in a home reach
MAX_LEAD = 4.0  # logits

CLEAR_VIEWS = 0.75  # the quantile of a thing's objects that names it, since most are blurred or half hidden


def objectness(regions: Floats, models: Models) -> Floats:
    """How sure the region model is that each is some thing that can be carried."""
    portable = [thing not in surroundings() for thing in models.things]
    return np.asarray(models.listed_by_regions(regions)[:, portable].max(axis=1), np.float32)


def size_evidence(objects: Objects) -> Evidence:
    return {
        "detail": np.log(objects.sides_px.clip(1, ENOUGH_DETAIL_PX)),  # a smudge can look like anything
        "large": np.log(pictures.areas(objects.boxes_xyxy).clip(LARGE) / LARGE),
    }


def movable_evidence(objects: Objects, models: Models) -> Evidence:
    """By how far each model puts the best name of a movable thing ahead of the best of a fixture."""
    is_movable = np.array([thing not in fixtures() for thing in models.things])

    def lead(logits: Floats) -> Floats:
        ahead = logits[:, is_movable].max(axis=1) - logits[:, ~is_movable].max(axis=1)
        return np.asarray(ahead.clip(-MAX_LEAD, MAX_LEAD))

    return {
        "objectness": objectness(objects.regions, models),
        "lead_by_regions": lead(models.listed_by_regions(objects.regions)),
        "lead_by_scene": lead(models.listed_by_scene(objects.scenes)),
        **size_evidence(objects),
    }


def movable_log_odds(objects: Objects, models: Models) -> Floats:
    return fits()["movable"].log_odds(movable_evidence(objects, models))


class Kinds:
    """Sets each listed thing against all the others, from an object's stored vectors."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._rivals = (~Closeness.of_listed(slice(None), models).reaches("related")).astype(np.float32)

    def log_odds(self, objects: Objects) -> tuple[Floats, Floats]:
        """By the scene and by the region model: a row for each listed thing, a column for each object."""
        models = self._models
        return (
            self._against_rivals(models.listed_by_scene(objects.scenes).T),
            self._against_rivals(models.listed_by_regions(objects.regions).T),
        )

    def name_of(self, one_thing: Objects) -> str:
        """The listed thing that both models take its objects for, since either alone finds one by chance."""
        by_scene, by_regions = (np.quantile(each, CLEAR_VIEWS, axis=1) for each in self.log_odds(one_thing))
        best = int((by_scene + by_regions).argmax())
        both_agree = by_scene[best] >= NAMED_BY_SCENE and by_regions[best] >= thresholds.NAMED_BY_REGIONS
        return self._models.things[best] if both_agree else ""

    def _against_rivals(self, logits: Floats) -> Floats:
        logits = logits - logits.max(axis=0)
        rivals = self._rivals @ np.exp(logits)
        return np.asarray(logits - np.log(rivals + np.finfo(np.float32).tiny), np.float32)
