"""Find the photo in a screenshot. No camera gives wide areas of exactly one colour, and a screen does."""

import cv2
import numpy as np

from egomem import pictures
from egomem.records import Box, Pixels

SIDE_PX = 400
MIN_BACKDROP = 0.2  # of the picture
SAME_COLOUR = 2  # levels of 255, by which compression moves it
THIN_PX = 9  # text and lines are thinner
MARGIN_PX = 3  # with a rim of the backdrop, the photo itself would look like a thing
MIN_PHOTO, MAX_PHOTO, RECTANGULAR = 0.04, 0.8, 0.95


def photo_on_screen(picture: Pixels) -> Box | None:
    """The largest filled rectangle on a plain backdrop. None for an ordinary photo, and for a cut-out."""
    grey = cv2.cvtColor(pictures.shrunk(picture, SIDE_PX), cv2.COLOR_RGB2GRAY)
    counts = np.bincount(grey.ravel())
    if counts.max() < MIN_BACKDROP * grey.size:
        return None
    drawn = (np.abs(grey.astype(int) - counts.argmax()) > SAME_COLOUR).astype(np.uint8)
    solid = cv2.morphologyEx(drawn, cv2.MORPH_OPEN, np.ones((THIN_PX, THIN_PX), np.uint8))
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    outline = max(outlines, key=cv2.contourArea)
    left, top, width, height = cv2.boundingRect(outline)
    is_a_photo = MIN_PHOTO <= width * height / grey.size <= MAX_PHOTO
    if not is_a_photo or cv2.contourArea(outline) < RECTANGULAR * width * height:
        return None
    inside = [left + MARGIN_PX, top + MARGIN_PX, left + width - MARGIN_PX, top + height - MARGIN_PX]
    return pictures.as_box(np.array(inside) / np.tile(grey.shape[::-1], 2))
