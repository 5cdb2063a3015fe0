"""Leave out frames that show nothing new, as when the camera lies on a desk."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from egomem.records import Frame, Pixels

# Frames are compared cell by cell, not on average, so that one small thing put down counts as a change.
# A cell is far smaller than anything that can be found, and large enough to average out sensor noise.
CELLS_ALONG, MIN_CELL_PX = 160, 4
CHANGED_LEVELS = 14  # of 255, in any channel of any cell
MAX_STILL_S = 30.0  # a frame is kept this often all the same, so that a search of any minute finds one


@dataclass(frozen=True)
class Kept:
    frame: Frame
    # The frames after it are compared with it, so an ingest that resumes here keeps the same ones.
    is_reference: bool


def worth_keeping(frames: Iterable[Frame], elapsed_s: Callable[[float], float]) -> Iterator[Kept]:
    """Each frame that differs from the last one that did, and the last frame of each still run."""
    reference: Pixels | None = None
    held: Frame | None = None
    kept_at_s = 0.0
    for frame in frames:
        cells, at_s = cells_of(frame.pixels), elapsed_s(frame.offset_s)
        changed = reference is None or differ(reference, cells)
        if changed and held:
            yield Kept(held, is_reference=False)
        if changed or at_s - kept_at_s >= MAX_STILL_S:
            yield Kept(frame, is_reference=True)
            reference, held, kept_at_s = cells, None, at_s
        else:
            held = frame
    if held:
        yield Kept(held, is_reference=False)


def cells_of(pixels: Pixels) -> Pixels:
    cell_px = max(MIN_CELL_PX, max(pixels.shape[:2]) // CELLS_ALONG)
    size = max(1, pixels.shape[1] // cell_px), max(1, pixels.shape[0] // cell_px)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def differ(first: Pixels, second: Pixels) -> bool:
    return first.shape != second.shape or bool(cv2.absdiff(first, second).max() > CHANGED_LEVELS)
