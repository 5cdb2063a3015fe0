"""The evidence that an object is the very thing that a user's photos show."""

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.models.crops import TIGHT_ZOOM
from egomem.models.runtime import resized, unit
from egomem.models.vocabulary import surroundings
from egomem.records import Box, Floats, Objects, Pixels
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.calibration import Decision, Evidence
from egomem.search.objects.likeness import Likeness

# A sharp photo hardly resembles a smudge of the same thing, so it is also taken at a smudge's size.
SMUDGE_PX = 48

# People aim the camera at what they mean, and go close to it.
SUBJECT_TOKENS = 200
SIZE_BONUS, OFF_CENTRE_PENALTY = 0.4, 6.0


class PhotoTarget:
    decision: Decision = "photo"
    names_a_kind = False
    is_the_wearers = False  # it is the one in the photo, whoever has it

    def __init__(self, subjects: list[tuple[Pixels, Box]], models: Models) -> None:
        # Tight crops, since what is around the thing in its photo is not what is around it in the footage.
        sharp = [pictures.crop(photo, box, TIGHT_ZOOM) for photo, box in subjects]
        sizes = sharp, [_no_larger(crop, SMUDGE_PX) for crop in sharp]
        self._scenes = [models.scene.embed_crops(crops) for crops in sizes]
        self._identities = [models.identity.embed_crops(crops) for crops in sizes]
        self._colours = np.concatenate(
            [colour_signatures(photo, np.array([box], np.float32)) for photo, box in subjects]
        )

    def query(self, likeness: Likeness) -> Floats:
        return unit(likeness.scenes(np.concatenate(self._scenes)).sum(axis=0))

    def evidence(self, objects: Objects, likeness: Likeness) -> Evidence:
        scenes = unit(np.sum([likeness.scenes(each) for each in self._scenes], axis=0))
        identities = unit(np.sum([likeness.identities(each) for each in self._identities], axis=0))
        return {
            "scene": _to_nearest(likeness.scenes(objects.scenes), scenes),
            "identity": _to_nearest(likeness.identities(objects.identities), identities),
            "colour": _to_nearest(objects.colours, self._colours),
        }


def find_subject(photo: Pixels, models: Models, words: WordsTarget | None = None) -> Box:
    """The part of the photo that it was taken of, or that the words name. A hand or a table is never it."""
    (regions,) = models.regions.detect([photo], SUBJECT_TOKENS)
    if words:
        logits = words.logits(regions.vectors)
    else:
        portable = [thing not in surroundings() for thing in models.things]
        logits = (regions.vectors @ models.things_for_regions[portable].T).max(axis=1)
    boxes = regions.boxes_xyxy
    off_centre = np.linalg.norm((boxes[:, :2] + boxes[:, 2:]) / 2 - 0.5, axis=1)
    framing = SIZE_BONUS * np.log(pictures.areas(boxes) + 1e-4) - OFF_CENTRE_PENALTY * off_centre
    return pictures.as_box(boxes[(logits + framing * (0.25 if words else 1)).argmax()])


def _to_nearest(vectors: Floats, of_photos: Floats) -> Floats:
    return np.asarray((vectors @ of_photos.T).max(axis=1), np.float32)


def _no_larger(crop: Pixels, side_px: int) -> Pixels:
    scale = side_px / max(crop.shape[:2])
    return crop if scale >= 1 else resized(crop, *(max(1, round(side * scale)) for side in crop.shape[1::-1]))
