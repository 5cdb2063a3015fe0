"""The evidence that an object is the very thing that a user's photos show."""

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.models.crops import TIGHT_ZOOM, scene_crop
from egomem.models.runtime import resized, unit
from egomem.models.vocabulary import surroundings
from egomem.records import Box, Floats, Objects, Pixels
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.calibration import Evidence, Way
from egomem.search.objects.likeness import Likeness, Parts

# A sharp photo hardly resembles a smudge of the same thing, so it is also taken at a smudge's size.
SMUDGE_PX = 48
ON_THE_BOX = 0.7  # of the best overlap that any region has with the subject
NAME_TEMPERATURE = 4.0  # so that several names count, and not only the best

# People aim the camera at what they mean, and go close to it.
SUBJECT_TOKENS = 200
SIZE_BONUS, OFF_CENTRE_PENALTY = 0.4, 6.0


class PhotoTarget:
    way: Way = "photo"
    words: str | None = None
    is_the_wearers = False  # it is the one in the photo, whoever has it

    def __init__(self, subjects: list[tuple[Pixels, Box]], models: Models) -> None:
        self._models = models
        self._photos = [_parts_of(photo, box, models) for photo, box in subjects]

    def query(self, around: Objects) -> Floats:
        """Without what all crops of the home share."""
        usual = around.scenes.mean(axis=0) if len(around) else self._models.scene_background
        return unit(np.concatenate([scenes for scenes, *_ in self._photos]).mean(axis=0) - usual)

    def evidence(self, objects: Objects, likeness: Likeness) -> Evidence:
        """By the photo that each object is most like."""
        photos = unit(np.stack([likeness.of_parts(parts).sum(axis=0) for parts in self._photos]))
        kinds = np.stack([self._kinds(scenes, regions)[0] for scenes, _, regions, _ in self._photos])
        return {
            "likeness": (likeness.of(objects) @ photos.T).max(axis=1),
            "kind": (self._kinds(objects.scenes, objects.regions) @ kinds.T).max(axis=1),
        }

    def _kinds(self, scenes: Floats, regions: Floats) -> Floats:
        """Unit vectors over the listed things. Two are close if both crops would get the same names."""
        models = self._models
        logits = models.for_logits(scenes) @ models.things_for_scene.T + regions @ models.things_for_regions.T
        return unit(np.exp((logits - logits.max(axis=1, keepdims=True)) / NAME_TEMPERATURE))


def _parts_of(photo: Pixels, box: Box, models: Models) -> Parts:
    """Three rows: as ingest would crop it, without its surroundings, and that as a smudge."""
    tight = pictures.crop(photo, box, TIGHT_ZOOM)
    smudge = _no_larger(tight, SMUDGE_PX)
    boxes = np.array([box], np.float32)
    (regions,) = models.regions.detect([photo], SUBJECT_TOKENS)
    overlaps = pictures.overlaps(regions.boxes_xyxy, boxes)[:, 0]
    on_the_box = regions.vectors[overlaps >= ON_THE_BOX * overlaps.max()]
    region = on_the_box[[(on_the_box @ models.things_for_regions.T).max(axis=1).argmax()]]
    return (
        models.scene.embed_crops([scene_crop(photo, box), tight, smudge]),
        models.identity.embed_crops([tight, smudge])[[0, 0, 1]],
        region.repeat(3, axis=0),
        colour_signatures(photo, boxes).repeat(3, axis=0),
    )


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


def _no_larger(crop: Pixels, side_px: int) -> Pixels:
    scale = side_px / max(crop.shape[:2])
    return crop if scale >= 1 else resized(crop, *(max(1, round(side * scale)) for side in crop.shape[1::-1]))
