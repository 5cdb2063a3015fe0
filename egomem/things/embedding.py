"""Describe a photo of a thing by the same three vectors as an object."""

from collections.abc import Sequence

import cv2
import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.models.regions import thresholds
from egomem.models.runtime import unit
from egomem.records import Box, Floats, Looks, Pixels

TILE_ZOOMS = (2.0, 3.5)  # times the thing's side, as near and as far as footage usually shows one
MARGIN = 1.1  # so that a long thing fits too
MAX_TILE_PX = 448


def embed_photo(photo: Pixels, box: Box, models: Models) -> Looks:
    """As one row."""
    boxes = np.array([box], np.float32)
    (regions,) = models.regions.detect([photo], thresholds.PHOTO_TOKENS)
    return Looks(
        scenes=embed_in_tiles(photo, boxes[0], TILE_ZOOMS, models),
        regions=models.region_vectors_on(boxes, regions),
        colours=colour_signatures(photo, boxes),
    )


def embed_in_tiles(picture: Pixels, box_xyxy: Floats, zooms: Sequence[float], models: Models) -> Floats:
    """The box's scene vector as one row, from a tile around it at each zoom."""
    zooms = zooms if models.scene.pools else (MARGIN,)
    tiles, inner_boxes = zip(*(_tile_around(picture, box_xyxy, zoom) for zoom in zooms), strict=True)
    pooled = [vectors for _, vectors in models.scene.embed_tiles(list(tiles), list(inner_boxes))]
    return unit(np.sum(pooled, axis=0))


def _tile_around(photo: Pixels, box_xyxy: Floats, zoom: float) -> tuple[Pixels, Floats]:
    """A square with the thing in its middle, and where the thing lies in it.

    Beyond the photo its edges are drawn out. A thing that fills its tile, or lies on plain grey, comes out
    unlike the same thing in footage.
    """
    size = np.array(photo.shape[1::-1])
    extent = ((box_xyxy[2:] - box_xyxy[:2]) * size).clip(2)
    side = max(zoom * np.sqrt(extent.prod()), MARGIN * extent.max())
    scale = min(1.0, MAX_TILE_PX / side)
    small = pictures.shrunk(photo, max(1, round(size.max() * scale)))
    centre = (box_xyxy[:2] + box_xyxy[2:]) / 2 * small.shape[1::-1]
    side_px = max(1, round(side * scale))
    tile = cv2.getRectSubPix(small, (side_px, side_px), (centre - 0.5).tolist())  # which repeats the border
    reach = extent / side / 2
    return np.asarray(tile, np.uint8), np.array([[*(0.5 - reach), *(0.5 + reach)]], np.float32)
