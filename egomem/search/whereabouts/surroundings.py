"""What a thing lay on or next to, or that it was in a hand. Two models must agree on each."""

from dataclasses import replace

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.vocabulary import surroundings, word_list
from egomem.records import Floats, Objects, Recording, Scenery, Sighting
from egomem.search.footage import Footage

# The crop's side, as a multiple of the box's and a share of the frame's.
CONTEXT_ZOOM, MIN_CONTEXT = (2.0, 0.25)
_POSTURES = ("a photo of a hand holding something", "a photo of something lying on a surface")
HAND_LOGIT, HAND_TOUCH = -3.5, 0.1
SURFACE_SHARE = 0.5
NEIGHBOUR_LOGIT, NEIGHBOUR_SHARE = -2.5, 0.5
NEIGHBOUR_GAP = 1.0  # between the boxes, in sides of the larger one
SAME_THING = 0.5  # of the smaller box inside the other


def posture_vectors(models: Models) -> Floats:
    return models.fixed_scene_texts(list(_POSTURES))


def with_surroundings(sighting: Sighting, recording: Recording, footage: Footage, models: Models) -> Sighting:
    if sighting.box is None or not (frame := footage.reader.in_frame(recording, sighting.offset_s)):
        return sighting
    views, objects = frame
    picture = footage.picture(recording, sighting.offset_s)
    box = np.array(sighting.box, np.float32)
    scale = np.array(picture.shape[1::-1] * 2, np.float32) / max(picture.shape[:2])  # to square pixels

    zoom = max(CONTEXT_ZOOM, MIN_CONTEXT / float(_long_sides(box * scale).clip(1e-3)))
    (crop,) = models.scene.embed_pictures([pictures.crop(picture, sighting.box, zoom, square=True)])
    context = (crop - models.scene_background) * models.scene.logit_scale
    held, lying = posture_vectors(models) @ context
    if held >= lying and any(_is_touching_hand(part, box) for part in views.scenery):
        return replace(sighting, in_hand=True)
    beneath = [part for part in views.scenery if _is_surface_beneath(part, box)]
    beside = objects[_are_beside(views.boxes_xyxy * scale, box * scale)]
    return replace(sighting, on=_surface(beneath, context, models), next_to=_neighbour(beside, models))


def _is_touching_hand(part: Scenery, box: Floats) -> bool:
    touch = pictures.containment(np.array([part.box], np.float32), box)[0]
    return part.name == "hand" and part.logit >= HAND_LOGIT and bool(touch >= HAND_TOUCH)


def _is_surface_beneath(part: Scenery, box: Floats) -> bool:
    left, top, right, bottom = part.box
    holds_foot = left <= (box[0] + box[2]) / 2 <= right and top <= box[3] <= bottom
    is_larger = (right - left) * (bottom - top) > 2 * pictures.areas(box)
    return part.name != "hand" and bool(holds_foot and is_larger)


def _are_beside(boxes: Floats, box: Floats) -> np.ndarray:
    gaps = np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:]).clip(0).max(axis=1)
    near = gaps <= NEIGHBOUR_GAP * np.maximum(_long_sides(boxes), _long_sides(box))
    return np.asarray(near & (pictures.containment(boxes, box) < SAME_THING))


def _surface(beneath: list[Scenery], context: Floats, models: Models) -> str | None:
    if not beneath:
        return None
    name = max(beneath, key=lambda part: part.logit).name
    surfaces = [index for index, thing in enumerate(models.things) if thing in word_list("surfaces")]
    shares = _shares(models.things_for_scene[surfaces] @ context)
    agreed = models.things[surfaces[shares.argmax()]] == name and shares.max() >= SURFACE_SHARE
    return name if agreed else None


def _neighbour(beside: Objects, models: Models) -> str | None:
    logits = beside.regions @ models.things_for_regions.T
    labels, peaks = logits.argmax(axis=1), logits.max(axis=1)
    peaks[[models.things[label] in surroundings() for label in labels]] = -np.inf
    if peaks.max(initial=-np.inf) < NEIGHBOUR_LOGIT:
        return None
    row = peaks.argmax()
    crop = (beside.scenes[row] - models.scene_background) * models.scene.logit_scale
    agreed = _shares(models.things_for_scene @ crop)[labels[row]] >= NEIGHBOUR_SHARE
    return models.things[labels[row]] if agreed else None


def _long_sides(boxes_xyxy: Floats) -> Floats:
    return np.asarray((boxes_xyxy[..., 2:] - boxes_xyxy[..., :2]).max(axis=-1))


def _shares(logits: Floats) -> Floats:
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits)))
