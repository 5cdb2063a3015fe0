"""The evidence that an object is the very thing that a user's photos show."""

from collections.abc import Sequence

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import Evidence, Way, softmax
from egomem.models.regions import thresholds
from egomem.models.runtime import unit
from egomem.records import Box, Floats, Looks, Objects, Pixels
from egomem.search.objects.by_words import WordsTarget
from egomem.sources.photos.screens import photo_on_screen
from egomem.things.kinds import objectness
from egomem.things.likeness import Likeness

NAME_TEMPERATURE = 4.0  # so that several names count, and not only the best
# More than this means the very same view, and not a surer one. It would outshine the thing on any other day.
MAX_LIKENESS = 0.8
MAX_NAME_BONUS = 2.0  # logits, for suiting a name better than its photos do. So do others of its kind.

# People aim the camera at what they mean, and go close to it.
SIZE_BONUS, OFF_CENTRE_PENALTY = 0.4, 6.0


class PhotoTarget:
    way: Way = "photo"

    def __init__(self, photos: Sequence[Looks], models: Models) -> None:
        self.photos, self._joined, self._models = photos, Looks.joined(photos), models

    def query(self, around: Objects) -> Floats:
        """Without what all objects of the home share."""
        usual = around.scenes.mean(axis=0) if len(around) else self._models.box_background
        return unit(self._joined.scenes.mean(axis=0) - usual)

    def evidence(self, objects: Objects, likeness: Likeness) -> Evidence:
        return {
            "likeness": self._likenesses(objects, likeness),
            "kind": (self._kinds(objects) @ self._kinds(self._joined).T).max(axis=1),
        }

    def against(self, objects: Objects) -> Floats:
        return np.zeros(len(objects), np.float32)

    def _likenesses(self, objects: Objects, likeness: Likeness) -> Floats:
        """To the photo that each object is most like."""
        likenesses = likeness.of(objects) @ likeness.of(self._joined).T
        return np.asarray(likenesses.max(axis=1).clip(max=MAX_LIKENESS))

    def _kinds(self, looks: Looks | Objects) -> Floats:
        """Unit vectors over the listed things. Two are close if both would get the same names."""
        logits = self._models.listed_by_scene(looks.scenes) + self._models.listed_by_regions(looks.regions)
        return unit(softmax(logits / NAME_TEMPERATURE))


class NameTarget(PhotoTarget):
    """A taught name: its photos, and its words."""

    way: Way = "name"

    def __init__(self, photos: Sequence[Looks], words: WordsTarget, models: Models) -> None:
        super().__init__(photos, models)
        self._words = words

    def evidence(self, objects: Objects, likeness: Likeness) -> Evidence:
        """The words count by how well they suit the photos. So "Rex", which suits nothing, does no harm."""
        lead = self._words.lead(objects) - self._words.lead(self._joined).mean()
        return {"likeness": self._likenesses(objects, likeness), "words": lead.clip(max=MAX_NAME_BONUS)}


def find_subject(photo: Pixels, models: Models, words: WordsTarget | None = None) -> Box:
    """The part of the photo that it was taken of, or that the words name. A hand or a table is never it."""
    if (shown := photo_on_screen(photo)) is not None:
        inner = np.array(find_subject(pictures.crop(photo, shown), models, words))
        return pictures.as_box(np.tile(shown[:2], 2) + inner * np.tile(np.subtract(shown[2:], shown[:2]), 2))
    (regions,) = models.regions.detect([photo], thresholds.PHOTO_TOKENS)
    logits = words.logits(regions.vectors) if words else objectness(regions.vectors, models)
    boxes = regions.boxes_xyxy
    off_centre = np.linalg.norm((boxes[:, :2] + boxes[:, 2:]) / 2 - 0.5, axis=1)
    framing = SIZE_BONUS * np.log(pictures.areas(boxes) + 1e-4) - OFF_CENTRE_PENALTY * off_centre
    return pictures.as_box(boxes[(logits + framing * (0.25 if words else 1)).argmax()])
