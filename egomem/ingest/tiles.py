"""Which parts of some frames the scene model looks at.

Each tile costs one run of the model, however many boxes it holds. A thing is seen well once it is a few
patches across. So the next tile is always the one that adds most to the objects that have been seen least.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from egomem import pictures
from egomem.records import Floats, Pixels, Rows

SHRINK = 0.6  # from one size of tile to the next
MIN_SIDE_PX = 160  # a smaller tile would show no more detail, and less of the surroundings
NEARLY_SQUARE = 1.2
INSIDE = 0.9  # of a box, for a tile to count as holding it
ENOUGH_OF_A_TILE = 0.29  # a box's side, as a share of the tile's: four patches of fourteen
SATURATION = 1.5  # one clear look at an object leaves e to the minus this for further ones to add
FIRST_LOOK = 0.3  # what any look at an object adds, if there has been none
MIN_GAIN = 0.25  # in objects
# For a model that cannot pool. It knows a thing better with a little around it, and stretched no further.
CROP_ZOOM, MAX_STRETCH = 1.25, 1.5

WHOLE = np.array([0, 0, 1, 1], np.float32)


@dataclass(frozen=True)
class Boxed:
    """A picture, with the boxes of some objects."""

    pixels: Pixels
    boxes_xyxy: Floats
    rows: Rows  # of each box's object


@dataclass(frozen=True)
class Tile:
    picture: int  # its number among the `Boxed`
    box_xyxy: Floats


def clarity(boxes_xyxy: Floats, tiles_xyxy: Floats) -> Floats:
    """How well each tile, as a row, shows each box: from 0, where it does not hold it, to 1."""
    low = np.maximum(boxes_xyxy[None, :, :2], tiles_xyxy[:, None, :2])
    high = np.minimum(boxes_xyxy[None, :, 2:], tiles_xyxy[:, None, 2:])
    areas = pictures.areas(boxes_xyxy)
    is_held = (high - low).clip(0).prod(axis=-1) >= INSIDE * areas
    shares = areas / pictures.areas(tiles_xyxy)[:, None]
    return np.asarray(is_held * (shares / ENOUGH_OF_A_TILE**2).clip(1e-6, 1), np.float32)


def more_tiles(boxed: Sequence[Boxed], objects: int, given: Sequence[Tile], budget: float) -> list[Tile]:
    """Up to `budget` beside those that are `given`, and then as many as leave no object unseen."""
    possible = [Tile(number, box) for number, each in enumerate(boxed) for box in _grid(each.pixels)]
    offered = _clarity_by_object(possible, boxed, objects)
    seen = _clarity_by_object(given, boxed, objects).sum(axis=0)
    for row, tile in enumerate(possible):
        if any(tile.picture == each.picture and (tile.box_xyxy == each.box_xyxy).all() for each in given):
            offered[row] = 0

    adds, chosen = 1 - np.exp(-SATURATION * offered), list[Tile]()
    while True:
        first_looks = (adds[:, seen == 0] > 0).sum(axis=1)
        gains = adds @ np.exp(-SATURATION * seen) + FIRST_LOOK * first_looks
        if len(chosen) >= budget or gains.max() < MIN_GAIN:
            if not first_looks.any():
                return chosen
            gains += first_looks
            gains[first_looks == 0] = 0
        best = gains.argmax()
        chosen.append(possible[best])
        seen += offered[best]
        adds[best] = 0


def crop_around(box_xyxy: Floats, pixels: Pixels) -> Floats:
    size = np.array(pixels.shape[1::-1])
    centre = (box_xyxy[:2] + box_xyxy[2:]) / 2
    extent_px = ((box_xyxy[2:] - box_xyxy[:2]) * size).clip(2) * CROP_ZOOM
    reach = extent_px.clip(extent_px.max() / MAX_STRETCH) / size / 2
    return np.asarray(np.concatenate([centre - reach, centre + reach]).clip(0, 1), np.float32)


def _clarity_by_object(tiles: Sequence[Tile], boxed: Sequence[Boxed], objects: int) -> Floats:
    result = np.zeros((len(tiles), objects), np.float32)
    for number, each in enumerate(boxed):
        if own := [row for row, tile in enumerate(tiles) if tile.picture == number]:
            tiles_xyxy = np.stack([tiles[row].box_xyxy for row in own])
            result[np.ix_(np.array(own), each.rows)] = clarity(each.boxes_xyxy, tiles_xyxy)
    return result


def _grid(pixels: Pixels) -> Floats:
    """The whole picture, and ever smaller squares that overlap by at least half."""
    height, width = pixels.shape[:2]
    side_px = min(width, height) * (SHRINK if max(width, height) < NEARLY_SQUARE * min(width, height) else 1)
    tiles = [(0, 0, width, height)]
    while side_px >= MIN_SIDE_PX:
        side = round(side_px)
        tiles += [(x, y, x + side, y + side) for y in _starts(height, side) for x in _starts(width, side)]
        side_px *= SHRINK
    return np.asarray(np.array(tiles) / [width, height, width, height], np.float32)


def _starts(length: int, side: int) -> list[int]:
    steps = -(-2 * (length - side) // side)
    return [round(each) for each in np.linspace(0, length - side, steps + 1)]
