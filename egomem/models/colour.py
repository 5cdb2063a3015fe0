"""A region's colours in 30 numbers. The region model knows kinds of thing, but hardly colours."""

import cv2
import numpy as np

from egomem import pictures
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


def colour_signatures(picture: Pixels, boxes_xyxy: Floats) -> Floats:
    """Unit vectors: the dot product of two is the Bhattacharyya overlap of their colour histograms."""
    # The outer cells of a box are mostly background.
    cells = np.stack([_cells(pictures.crop(picture, pictures.as_box(box)))[1:-1, 1:-1] for box in boxes_xyxy])
    lab = (
        cv2.cvtColor(cells.reshape(len(cells), -1, 3).astype(np.float32) / 255, cv2.COLOR_RGB2Lab) * _WEIGHTS
    )
    closeness = (2 * lab @ _PALETTE.T - (_PALETTE**2).sum(axis=1)) / _SOFTNESS
    shares = np.exp(closeness - closeness.max(axis=-1, keepdims=True))
    return np.asarray(np.sqrt((shares / shares.sum(axis=-1, keepdims=True)).mean(axis=1)), np.float32)


def _cells(crop: Pixels) -> Pixels:
    step = max(1, min(crop.shape[:2]) // (4 * _GRID))
    return np.asarray(cv2.resize(crop[::step, ::step], (_GRID, _GRID), interpolation=cv2.INTER_AREA))
