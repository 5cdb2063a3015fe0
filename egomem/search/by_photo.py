"""Look for the very object that a user's photos show."""

import cv2
import numpy as np

from egomem import pictures
from egomem.models.background import dead_leaves
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.models.runtime import resized, unit
from egomem.models.vocabulary import surroundings
from egomem.records import Box, Floats, Pixels
from egomem.search.by_words import WordsTarget
from egomem.search.views import View, as_queries, directions, likeness
from egomem.store.reader import RegionRows

ZOOM = 1.1

# People aim the camera at what they mean, and go close to it.
SUBJECT_TOKENS = 200
SIZE_BONUS, OFF_CENTRE_PENALTY = 0.4, 6.0

# The region model describes an object differently when it fills the picture, so the subject is set into a
# made-up scene at the sizes it may have in footage.
SCENE_TOKENS, SCENE_PX = 144, 384
SCENE_SHARES = (0.22, 0.45)


class PhotoTarget:
    kind = "photo"

    def __init__(self, subjects: list[tuple[Pixels, Box]], models: Models) -> None:
        self._models = models
        crops = [pictures.crop(photo, box, ZOOM) for photo, box in subjects]
        self._directions = np.stack([_direction(crop, models) for crop in crops])
        self._colours = np.concatenate(
            [colour_signatures(photo, np.array([box], np.float32)) for photo, box in subjects]
        )
        self._identities = identities(crops, models)
        self._scenes = self._scene_vectors(crops)
        self.queries = as_queries(unit(self._directions.mean(axis=0, keepdims=True)))

    def screen(self, regions: RegionRows) -> Floats:
        return likeness(regions, self._directions, self._colours)

    def look(self, view: View, picture: Pixels) -> dict[str, float]:
        crop = pictures.crop(picture, view.box, ZOOM)
        return {
            "identity": float((self._identities @ identities([crop], self._models)[0]).max()),
            "scene": float((self._scenes @ self._scene_vectors([crop])[0]).max()),
        }

    def _scene_vectors(self, crops: list[Pixels]) -> Floats:
        return unit(self._models.scene.embed_pictures(crops) - self._models.scene_background)


def identities(crops: list[Pixels], models: Models) -> Floats:
    return unit(models.identity.embed_pictures(crops) - models.identity_background)


def find_subject(photo: Pixels, models: Models, words: WordsTarget | None = None) -> Box:
    """The part of the photo that it was taken of, or that the words name. A hand or a table is never it."""
    regions = models.regions.detect(photo, SUBJECT_TOKENS)
    if words:
        logits = words.logits(regions.vectors)
    else:
        portable = [thing not in surroundings() for thing in models.things]
        logits = (regions.vectors @ models.things_for_regions[portable].T).max(axis=1)
    boxes = regions.boxes_xyxy
    off_centre = np.linalg.norm((boxes[:, :2] + boxes[:, 2:]) / 2 - 0.5, axis=1)
    framing = SIZE_BONUS * np.log(pictures.areas(boxes) + 1e-4) - OFF_CENTRE_PENALTY * off_centre
    return pictures.as_box(boxes[(logits + framing * (0.25 if words else 1)).argmax()])


def _direction(crop: Pixels, models: Models) -> Floats:
    found = []
    for seed, share in enumerate(SCENE_SHARES):
        scene, box = _set_in_scene(crop, share, seed)
        regions = models.regions.detect(scene, SCENE_TOKENS)
        overlap = pictures.overlaps(box[None], regions.boxes_xyxy)[0]
        covering = regions.vectors[overlap >= 0.8 * overlap.max()]
        found.append(covering[(covering @ models.things_for_regions.T).max(axis=1).argmax()])
    return unit(directions(np.stack(found)).mean(axis=0))


def _set_in_scene(crop: Pixels, share: float, seed: int) -> tuple[Pixels, Floats]:
    """With soft edges: a hard one makes the model see a sticker or a screen."""
    width, height = (
        max(2, round(side * SCENE_PX * share / max(crop.shape[:2]))) for side in crop.shape[1::-1]
    )
    left, top = (SCENE_PX - width) // 2, (SCENE_PX - height) // 2
    margins = top, SCENE_PX - height - top, left, SCENE_PX - width - left
    front = cv2.copyMakeBorder(resized(crop, width, height), *margins, cv2.BORDER_REPLICATE)
    mask = cv2.copyMakeBorder(np.ones((height, width), np.float32), *margins, cv2.BORDER_CONSTANT)
    mask = np.asarray(cv2.GaussianBlur(mask, (0, 0), 0.04 * min(width, height) + 1), np.float32)[..., None]
    back = cv2.GaussianBlur(dead_leaves(np.random.RandomState(seed), SCENE_PX), (0, 0), 2)
    half = np.array([width, height]) / SCENE_PX / ZOOM / 2
    box = np.concatenate([0.5 - half, 0.5 + half]).astype(np.float32)
    return np.asarray(front * mask + back * (1 - mask), np.uint8), box
