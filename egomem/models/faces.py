"""Blur the faces that the region model finds."""

import cv2
import numpy as np

from egomem.models.bundle import Models
from egomem.models.regions import thresholds
from egomem.records import Floats, Pixels, Regions

ZOOM_OUT = 1.3
CELLS = 4  # across a face


def faces_in(regions: Regions, models: Models) -> Floats:
    logits = models.listed_by_regions(regions.vectors)
    own = logits[:, models.things.index("face")]
    suits_it_best = own >= logits.max(axis=1) - thresholds.BLURRED_FACE_SLACK
    return np.asarray(regions.boxes_xyxy[(own >= thresholds.BLURRED_FACE) & suits_it_best])


def blurred(pixels: Pixels, boxes_xyxy: Floats) -> Pixels:
    """Each box becomes a few averages, from which no face can be got back."""
    result, size = pixels.copy(), np.array(pixels.shape[1::-1])
    for corners in boxes_xyxy.reshape(-1, 2, 2):
        reach = ZOOM_OUT * (corners[1] - corners[0]) / 2
        left, top = np.floor((corners.mean(axis=0) - reach).clip(0, 1) * size).astype(int)
        right, bottom = np.ceil((corners.mean(axis=0) + reach).clip(0, 1) * size).astype(int)
        if (patch := result[top:bottom, left:right]).size:
            patch[:] = cv2.resize(
                cv2.resize(patch, (CELLS, CELLS), interpolation=cv2.INTER_AREA), patch.shape[1::-1]
            )
    return result


def without_faces(pixels: Pixels, models: Models) -> Pixels:
    (regions,) = models.regions.detect([pixels], thresholds.CAREFUL_TOKENS)
    return blurred(pixels, faces_in(regions, models))
