"""Look for the very object that a user's photos show."""

from copy import copy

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
from egomem.search.calibration import fitted
from egomem.search.views import (
    TIGHT_ZOOM,
    View,
    as_queries,
    directions,
    identities,
    identity_of,
    likeness,
    scene_of,
    scenes,
)
from egomem.store.reader import RegionRows

# A sharp photo hardly resembles a smudge of the same thing, so it is first scaled down to the crop's size.
SIDES_PX = (48, 96, 512)

# People aim the camera at what they mean, and go close to it.
SUBJECT_TOKENS = 200
SIZE_BONUS, OFF_CENTRE_PENALTY = 0.4, 6.0

# The region model describes an object differently when it fills the picture, so the subject is set into a
# made-up scene at the sizes it may have in footage.
SCENE_TOKENS, SCENE_PX = 144, 384
SCENE_SHARES = (0.22, 0.45)

# The box around a thin thing, such as keys, has the colour of whatever it lies on. Such a thing is also
# looked for with the colour overlap taken as that of an ordinary match.
SEE_THROUGH_OVERLAP, ANY_COLOUR = 0.9, 0.8


class PhotoTarget:
    kind = "photo"

    def __init__(self, subjects: list[tuple[Pixels, Box]], models: Models) -> None:
        self._models = models
        crops = [pictures.crop(photo, box, TIGHT_ZOOM) for photo, box in subjects]
        self._directions = np.stack([_direction(crop, models) for crop in crops])
        self._colours = np.concatenate(
            [colour_signatures(photo, np.array([box], np.float32)) for photo, box in subjects]
        )
        self._is_thin = any(_is_see_through(photo, box) for photo, box in subjects)
        self._crops, self._colour_blind = crops, False
        self._by_side_px: dict[int, tuple[Floats, Floats]] = {}
        self.queries = as_queries(unit(self._directions.mean(axis=0, keepdims=True)))

    def screen(self, regions: RegionRows) -> Floats:
        if self._colour_blind:
            return np.asarray((directions(regions.vectors) @ self._directions.T).max(axis=1) + ANY_COLOUR)
        return likeness(regions, self._directions, self._colours)

    def if_moved(self) -> "PhotoTarget | None":
        if not self._is_thin:
            return None
        moved = copy(self)
        moved._colour_blind = True
        return moved

    def look(self, view: View, picture: Pixels) -> dict[str, float]:
        crop = pictures.crop(picture, view.box, TIGHT_ZOOM)
        side_px = next((side for side in SIDES_PX if max(crop.shape[:2]) <= side), SIDES_PX[-1])
        if side_px not in self._by_side_px:
            self._by_side_px[side_px] = self._embed([_no_larger(each, side_px) for each in self._crops])
        asked_identities, asked_scenes = self._by_side_px[side_px]
        return {
            "identity": float((asked_identities @ identity_of(view, picture, self._models)).max()),
            "scene": float((asked_scenes @ unit(scene_of(view, picture, self._models))).max()),
        }

    def suits(self, scene: Floats) -> float:
        closest = max(float((asked @ unit(scene)).max()) for _, asked in self._by_side_px.values())
        return fitted(self.kind).weights["scene"] * closest

    def _embed(self, crops: list[Pixels]) -> tuple[Floats, Floats]:
        return identities(crops, self._models), unit(scenes(crops, self._models))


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


def _is_see_through(photo: Pixels, box: Box) -> bool:
    left, top, right, bottom = box
    wide, tall = 0.15 * (right - left), 0.15 * (bottom - top)
    beside = [(left - wide, top, left, bottom), (right, top, right + wide, bottom)]
    beside += [(left, top - tall, right, top), (left, bottom, right, bottom + tall)]
    own, *around = colour_signatures(photo, np.array([box, *beside], np.float32).clip(0, 1))
    return bool(np.median(np.array(around) @ own) >= SEE_THROUGH_OVERLAP)


def _no_larger(crop: Pixels, side_px: int) -> Pixels:
    scale = side_px / max(crop.shape[:2])
    return crop if scale >= 1 else resized(crop, *(max(1, round(side * scale)) for side in crop.shape[1::-1]))


def _direction(crop: Pixels, models: Models) -> Floats:
    found = []
    for seed, share in enumerate(SCENE_SHARES):
        scene, box = _set_in_scene(crop, share, seed)
        (regions,) = models.regions.detect([scene], SCENE_TOKENS)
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
    half = np.array([width, height]) / SCENE_PX / TIGHT_ZOOM / 2
    box = np.concatenate([0.5 - half, 0.5 + half]).astype(np.float32)
    return np.asarray(front * mask + back * (1 - mask), np.uint8), box
