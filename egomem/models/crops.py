"""What the models make of the thing in a box."""

import cv2
import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Box, Floats, Pixels

# The scene model knows a thing better with a little of its surroundings, and worse when it is stretched
# much. A full square around a long thing would show more of its neighbours than of the thing.
SCENE_ZOOM, MAX_STRETCH = 1.25, 1.5
TIGHT_ZOOM = 1.1
_GREY = (128, 128, 128)


def describe(picture: Pixels, boxes: list[Box], models: Models) -> tuple[Floats, Floats]:
    """A scene vector and an identity vector for each box."""
    scenes = models.scene.embed_crops([scene_crop(picture, box) for box in boxes])
    identities = models.identity.embed_crops([pictures.crop(picture, box, TIGHT_ZOOM) for box in boxes])
    return scenes, identities


def scene_crop(picture: Pixels, box: Box) -> Pixels:
    """With the thing in its middle. What lies beyond the picture's edge is grey."""
    size = np.array(picture.shape[1::-1])
    centre = np.add(box[:2], box[2:]) / 2 * size
    extent = (np.subtract(box[2:], box[:2]) * size).clip(2) * SCENE_ZOOM
    extent = extent.clip(extent.max() / MAX_STRETCH)
    low = np.floor(centre - extent / 2).astype(int)
    high = np.ceil(centre + extent / 2).astype(int)
    (left, top), (right, bottom) = low.clip(0, size - 1), high.clip(1, size)
    above, below, before, after = map(int, (top - low[1], high[1] - bottom, left - low[0], high[0] - right))
    inside = picture[top:bottom, left:right]
    return np.asarray(
        cv2.copyMakeBorder(inside, above, below, before, after, cv2.BORDER_CONSTANT, value=_GREY)
    )
