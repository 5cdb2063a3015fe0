"""What a thing lay on or next to, or that it was in a hand. Two models must agree on each."""

from dataclasses import replace

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.vocabulary import surroundings, word_list
from egomem.records import Floats, Pixels, Recording, Sighting, Span
from egomem.search.footage import Footage
from egomem.search.views import scenes

# The crop's side, as a multiple of the box's and a share of the frame's.
CONTEXT_ZOOM, MIN_CONTEXT = (2.0, 0.25)
_POSTURES = ("a photo of a hand holding something", "a photo of something lying on a surface")
HAND_LOGIT, HAND_TOUCH, HELD_LOGITS = -3.5, 0.1, 0.0
SURFACE_LOGIT, SURFACE_SHARE = -4.5, 0.5
NEIGHBOUR_LOGIT, NEIGHBOUR_SHARE = -2.5, 0.5
NEIGHBOUR_GAP = 1.0  # between the boxes, in sides of the larger one
SAME_THING = 0.5  # of the smaller box inside the other


def posture_vectors(models: Models) -> Floats:
    return models.fixed_scene_texts(list(_POSTURES))


def with_surroundings(sighting: Sighting, recording: Recording, footage: Footage, models: Models) -> Sighting:
    if sighting.box is None:
        return sighting
    regions = footage.reader.regions(Span(recording, sighting.offset_s, sighting.offset_s))
    picture = footage.picture(recording, sighting.offset_s)
    scale = np.array(picture.shape[1::-1] * 2, np.float32) / max(picture.shape[:2])
    box, boxes = np.array(sighting.box, np.float32) * scale, regions.boxes_xyxy * scale
    logits = regions.vectors @ models.things_for_regions.T
    gaps = np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:]).clip(0).max(axis=1)
    shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1)
    inside = shared / np.minimum(pictures.areas(boxes), pictures.areas(box)).clip(1e-9)

    zoom = max(CONTEXT_ZOOM, MIN_CONTEXT / float((box[2:] - box[:2]).max(initial=1e-3)))
    (context,) = (
        scenes([pictures.crop(picture, sighting.box, zoom, square=True)], models) * models.scene.logit_scale
    )
    held, lying = posture_vectors(models) @ context
    touched = logits[inside >= HAND_TOUCH, models.things.index("hand")].max(initial=-np.inf) >= HAND_LOGIT
    if touched and held - lying >= HELD_LOGITS:
        return replace(sighting, in_hand=True)

    foot = np.array([(box[0] + box[2]) / 2, box[3]])
    beneath = (boxes[:, :2] <= foot).all(axis=1) & (boxes[:, 2:] >= foot).all(axis=1)
    beneath &= pictures.areas(boxes) > 2 * pictures.areas(box)
    sides = np.maximum((boxes[:, 2:] - boxes[:, :2]).max(axis=1), (box[2:] - box[:2]).max())
    beside = (inside < SAME_THING) & (gaps <= NEIGHBOUR_GAP * sides)
    return replace(
        sighting,
        on=_surface(logits[beneath], context, models),
        next_to=_neighbour(logits[beside], regions.boxes_xyxy[beside], picture, models),
    )


def _surface(logits: Floats, context: Floats, models: Models) -> str | None:
    columns = [index for index, thing in enumerate(models.things) if thing in word_list("surfaces")]
    if not len(logits) or not columns:
        return None
    by_regions, by_scene = logits[:, columns].max(axis=0), _shares(models.things_for_scene[columns] @ context)
    best = int(by_regions.argmax())
    agreed = by_regions[best] >= SURFACE_LOGIT and by_scene[best] >= SURFACE_SHARE
    return models.things[columns[best]] if agreed else None


def _neighbour(logits: Floats, boxes_xyxy: Floats, picture: Pixels, models: Models) -> str | None:
    labels, peaks = logits.argmax(axis=1), logits.max(axis=1)
    peaks[[models.things[label] in surroundings() for label in labels]] = -np.inf
    if peaks.max(initial=-np.inf) < NEIGHBOUR_LOGIT:
        return None
    row = peaks.argmax()
    (crop,) = scenes([pictures.crop(picture, pictures.as_box(boxes_xyxy[row]), 1.2, square=True)], models)
    shares = _shares(models.things_for_scene @ crop * models.scene.logit_scale)
    return models.things[labels[row]] if shares[labels[row]] >= NEIGHBOUR_SHARE else None


def _shares(logits: Floats) -> Floats:
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits)))
