"""A region's colours in 30 numbers. The region model knows kinds of thing, but hardly colours."""

import cv2
import numpy as np

from egomem import pictures
from egomem.models.calibration import softmax
from egomem.records import Floats, Pixels

# CIELAB: grey, three pale and six strong hues, each dark, middle and light. Lightness counts half,
# because it changes most with the light.
_CHROMA_HUES = [
    (0, 0),
    *((16, hue) for hue in (60, 150, 260)),
    *((45, hue) for hue in (30, 65, 100, 160, 270, 330)),
]
_WEIGHTS = np.array([0.5, 1, 1], np.float32)
_PALETTE = _WEIGHTS * np.array(
    [
        (lightness, chroma * np.cos(np.radians(hue)), chroma * np.sin(np.radians(hue)))
        for lightness in (20, 50, 80)
        for chroma, hue in _CHROMA_HUES
    ],
    np.float32,
)
_SOFTNESS = 200  # squared CIELAB distance over which a colour is shared between palette entries
_GRID = 10

# The basic colour words of English, each in a few of the shades that it has indoors.
_SHADES_RGB = {
    "red": [(200, 30, 30), (120, 20, 25)],
    "orange": [(240, 140, 20), (200, 100, 30)],
    "yellow": [(240, 220, 40), (190, 160, 30)],
    "green": [(40, 160, 60), (140, 180, 80), (30, 80, 50), (60, 190, 150)],
    "blue": [(30, 70, 200), (110, 170, 220), (20, 35, 90)],
    "purple": [(110, 40, 140), (70, 30, 60)],
    "pink": [(245, 150, 180), (230, 70, 150)],
    "brown": [(110, 70, 40), (60, 35, 25), (170, 130, 90)],
    "black": [(15, 15, 15), (45, 45, 48)],
    "white": [(245, 245, 245), (200, 198, 195), (220, 205, 185)],
    "grey": [(128, 128, 128), (80, 80, 85), (170, 170, 170)],
}
COLOUR_NAMES = tuple(_SHADES_RGB)


def colour_signatures(picture: Pixels, boxes_xyxy: Floats) -> Floats:
    """Unit vectors: the dot product of two is the Bhattacharyya overlap of their colour histograms."""
    # The outer cells of a box are mostly background.
    cells = np.stack([_cells(pictures.crop(picture, pictures.as_box(box)))[1:-1, 1:-1] for box in boxes_xyxy])
    return _signatures(cells.reshape(len(cells), -1, 3))


def signatures_named(names: list[str]) -> Floats:
    """Of a plain patch in each shade of these colours."""
    return _signatures(np.array([[shade] for name in names for shade in _SHADES_RGB[name]], np.uint8))


def _signatures(rows_of_pixels: Pixels) -> Floats:
    lab = cv2.cvtColor(rows_of_pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) * _WEIGHTS
    closeness = (2 * lab @ _PALETTE.T - (_PALETTE**2).sum(axis=1)) / _SOFTNESS
    return np.asarray(np.sqrt(softmax(closeness).mean(axis=1)), np.float32)


def _cells(crop: Pixels) -> Pixels:
    step = max(1, min(crop.shape[:2]) // (4 * _GRID))
    return np.asarray(cv2.resize(crop[::step, ::step], (_GRID, _GRID), interpolation=cv2.INTER_AREA))
