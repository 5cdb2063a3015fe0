"""The evidence that an object is the very thing that a user's photos show."""

from collections.abc import Sequence

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import Evidence, Way, softmax
from egomem.models.regions import thresholds
from egomem.models.runtime import unit
from egomem.records import Box, Embedding, Floats, Objects, Pixels
from egomem.search.objects.by_words import WordsTarget
from egomem.things.kinds import objectness
from egomem.things.likeness import Likeness

NAME_TEMPERATURE = 4.0  # so that several names count, and not only the best
# More than this means the very same view, and not a surer one. It would outshine the thing on any other day.
MAX_LIKENESS = 0.8

# People aim the camera at what they mean, and go close to it.
SIZE_BONUS, OFF_CENTRE_PENALTY = 0.4, 6.0


class PhotoTarget:
    way: Way = "photo"
    words: str | None = None
    is_the_wearers = False  # it is the one in the photo, whoever has it

    def __init__(self, photos: Sequence[Embedding], models: Models) -> None:
        self._photos, self._models = photos, models

    def query(self, around: Objects) -> Floats:
        """Without what all crops of the home share."""
        usual = around.scenes.mean(axis=0) if len(around) else self._models.scene_background
        return unit(np.concatenate([scenes for scenes, *_ in self._photos]).mean(axis=0) - usual)

    def evidence(self, objects: Objects, likeness: Likeness) -> Evidence:
        """By the photo that each object is most like."""
        photos = np.stack(list(map(likeness.of_photo, self._photos)))
        kinds = np.stack([self._kinds(scenes, regions)[0] for scenes, _, regions, _ in self._photos])
        return {
            "likeness": (likeness.of(objects) @ photos.T).max(axis=1).clip(max=MAX_LIKENESS),
            "kind": (self._kinds(objects.scenes, objects.regions) @ kinds.T).max(axis=1),
        }

    def _kinds(self, scenes: Floats, regions: Floats) -> Floats:
        """Unit vectors over the listed things. Two are close if both crops would get the same names."""
        models = self._models
        logits: Floats = models.for_logits(scenes) @ models.things_for_scene.T
        logits += regions @ models.things_for_regions.T
        logits /= NAME_TEMPERATURE
        return unit(softmax(logits))


def find_subject(photo: Pixels, models: Models, words: WordsTarget | None = None) -> Box:
    """The part of the photo that it was taken of, or that the words name. A hand or a table is never it."""
    (regions,) = models.regions.detect([photo], thresholds.PHOTO_TOKENS)
    logits = words.logits(regions.vectors) if words else objectness(regions.vectors, models)
    boxes = regions.boxes_xyxy
    off_centre = np.linalg.norm((boxes[:, :2] + boxes[:, 2:]) / 2 - 0.5, axis=1)
    framing = SIZE_BONUS * np.log(pictures.areas(boxes) + 1e-4) - OFF_CENTRE_PENALTY * off_centre
    return pictures.as_box(boxes[(logits + framing * (0.25 if words else 1)).argmax()])
