"""Boxes and crops."""

import io
from itertools import pairwise
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from egomem.records import Box, Floats, Pixels

WEBP_EFFORT = 2  # of 6: half the time of the usual 4, for 5% more bytes
DIM_LEVEL, LIT_LEVEL = 60, 220  # of 255
MAX_GAIN = 12  # beyond it there is only noise
EDGE = 0.01  # of the picture; a thing whose box comes this close to the border is probably cut off
ANSWER_COLOUR, GUESS_COLOUR = (70, 255, 110), (255, 176, 32)
CLOSEUP_PX, CLOSEUP_ZOOM = 320, 1.4


def overlaps(first_xyxy: Floats, second_xyxy: Floats) -> Floats:
    """Intersection over union, for each pair of boxes."""
    low = np.maximum(first_xyxy[:, None, :2], second_xyxy[None, :, :2])
    high = np.minimum(first_xyxy[:, None, 2:], second_xyxy[None, :, 2:])
    shared = (high - low).clip(0).prod(-1)
    return np.asarray(shared / (areas(first_xyxy)[:, None] + areas(second_xyxy) - shared + 1e-9), np.float32)


def containment(boxes_xyxy: Floats, box_xyxy: Floats) -> Floats:
    """For each box and that one, how much of the smaller lies inside the other."""
    low, high = np.maximum(boxes_xyxy[:, :2], box_xyxy[:2]), np.minimum(boxes_xyxy[:, 2:], box_xyxy[2:])
    smaller = np.minimum(areas(boxes_xyxy), areas(box_xyxy)).clip(1e-9)
    return np.asarray((high - low).clip(0).prod(axis=1) / smaller, np.float32)


def gaps(first_xyxy: Floats, second_xyxy: Floats) -> Floats:
    """For each pair of boxes, across or down, whichever is wider. 0 where they touch."""
    apart = np.maximum(
        first_xyxy[:, None, :2] - second_xyxy[:, 2:], second_xyxy[:, :2] - first_xyxy[:, None, 2:]
    )
    return np.asarray(apart.clip(0).max(axis=-1))


def centres(boxes_xyxy: Floats) -> Floats:
    return (boxes_xyxy[..., :2] + boxes_xyxy[..., 2:]) / 2


def distinct(boxes_xyxy: Floats, max_overlap: float) -> NDArray[np.int64]:
    """Non-maximum suppression: the rows of the boxes that overlap no earlier one that is kept."""
    boxes_xywh = np.hstack([boxes_xyxy[:, :2], boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]])
    earlier_first = range(len(boxes_xyxy), 0, -1)
    return np.array(cv2.dnn.NMSBoxes(boxes_xywh.tolist(), earlier_first, 0, max_overlap), np.int64)


def areas(boxes_xyxy: Floats) -> Floats:
    return np.asarray((boxes_xyxy[..., 2:] - boxes_xyxy[..., :2]).prod(-1), np.float32)


def long_sides(boxes_xyxy: Floats) -> Floats:
    return np.asarray((boxes_xyxy[..., 2:] - boxes_xyxy[..., :2]).max(axis=-1))


def sides_px(boxes_xyxy: Floats, picture: Pixels) -> Floats:
    """Of a square with each box's area."""
    return np.asarray(np.sqrt(areas(boxes_xyxy) * picture.shape[0] * picture.shape[1]), np.float32)


def touch_edge(boxes_xyxy: Floats) -> NDArray[np.bool_]:
    return np.asarray(((boxes_xyxy[:, :2] < EDGE) | (boxes_xyxy[:, 2:] > 1 - EDGE)).any(axis=1))


def as_box(box_xyxy: Floats) -> Box:
    left, top, right, bottom = map(float, box_xyxy)
    return left, top, right, bottom


def crop(picture: Pixels, box: Box, zoom_out: float = 1.0, *, square: bool = False) -> Pixels:
    """The box grown by `zoom_out`, as far as it lies in the picture."""
    size = np.array(picture.shape[1::-1])
    centre, extent = np.add(box[:2], box[2:]) / 2 * size, np.subtract(box[2:], box[:2]) * size * zoom_out
    half = (extent.max() if square else extent) / 2
    left, top = np.floor(centre - half).astype(int).clip(0, size - 1)
    right, bottom = np.ceil(centre + half).astype(int)
    return np.ascontiguousarray(picture[top : max(bottom, top + 1), left : max(right, left + 1)])


def part_of(picture: Pixels, part_xyxy: Floats, boxes_xyxy: Floats) -> tuple[Pixels, Floats]:
    """That part, to the nearest pixel, and where the boxes lie in it."""
    size = np.array(picture.shape[1::-1])
    low = (part_xyxy[:2] * size).round().astype(int).clip(0, size - 1)
    high = np.maximum((part_xyxy[2:] * size).round().astype(int), low + 1)
    inner = (boxes_xyxy * np.tile(size, 2) - np.tile(low, 2)) / np.tile(high - low, 2)
    return np.ascontiguousarray(picture[low[1] : high[1], low[0] : high[0]]), inner.astype(np.float32)


def cut_out(picture: Pixels, box: Box, zoom_out: float) -> tuple[Pixels, Box]:
    """The part of the picture around the box, and where the box lies in that."""
    low, high = np.array(box[:2]), np.array(box[2:])
    margin = (high - low) * (zoom_out - 1) / 2
    first, last = (low - margin).clip(0, 1), (high + margin).clip(0, 1)
    inner = (np.concatenate([low, high]) - np.tile(first, 2)) / np.tile(last - first, 2).clip(1e-9)
    return crop(picture, as_box(np.concatenate([first, last]))), as_box(inner)


def shrunk(picture: Pixels, long_side_px: int) -> Pixels:
    scale = min(1.0, long_side_px / max(picture.shape[:2]))
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def brightened(picture: Pixels) -> Pixels:
    """The models miss plain things in a dim picture. One that is lit stays as it is."""
    brightest = float(np.percentile(picture[::4, ::4].max(axis=2), 95))  # a lamp may be the rest
    if brightest >= DIM_LEVEL:
        return picture
    # The gain sets in gradually, so that two frames on both sides of the level still look alike.
    gain = min((DIM_LEVEL / max(brightest, 1)) ** 2.5, LIT_LEVEL / max(brightest, 1), MAX_GAIN)
    return np.asarray(cv2.convertScaleAbs(picture, alpha=gain), np.uint8)


def encode(picture: Pixels, kind: Literal["WEBP", "JPEG"], quality: int) -> bytes:
    data = io.BytesIO()
    Image.fromarray(picture).save(data, kind, quality=quality, method=WEBP_EFFORT)
    return data.getvalue()


def decode(data: bytes) -> Pixels:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    if pixels is None:
        raise OSError("a stored picture cannot be decoded")
    return np.asarray(pixels, np.uint8)


def is_whole(webp: bytes) -> bool:
    """By its structure, which takes a hundredth of the time of decoding it."""
    try:
        Image.open(io.BytesIO(webp), formats=["WEBP"])
    except OSError:
        return False
    return True


def with_box(picture: Pixels, box: Box | None, *, guess: bool = False) -> Pixels:
    """A copy large enough to look at, with the box drawn just outside the thing so as not to hide it.

    A guess is amber and dashed, so that it differs from an answer without colour vision too.
    """
    scale = max(1.0, 720 / max(picture.shape[:2]))
    drawn = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    if box is not None:
        size = np.array(drawn.shape[1::-1])
        line_px = max(2, round(size.max() / 320))
        left, top = (size * box[:2] - 2 * line_px).clip(line_px, size - line_px)
        right, bottom = (size * box[2:] + 2 * line_px).clip(line_px, size - line_px)
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
        lines = [each.astype(np.int32) for each in (_dashes(corners, 4 * line_px) if guess else [corners])]
        cv2.polylines(drawn, lines, False, (0, 0, 0), line_px + 2, cv2.LINE_AA)
        cv2.polylines(drawn, lines, False, GUESS_COLOUR if guess else ANSWER_COLOUR, line_px, cv2.LINE_AA)
    return np.asarray(drawn, np.uint8)


def closeup(picture: Pixels, box: Box) -> Pixels:
    """The thing and a little around it, at a size that is easy to recognise."""
    part = crop(picture, box, CLOSEUP_ZOOM, square=True)
    scale = CLOSEUP_PX / max(part.shape[:2])
    size = [max(1, round(side * scale)) for side in part.shape[1::-1]]
    return np.asarray(cv2.resize(part, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA))


def _dashes(corners: Floats, dash_px: int) -> list[Floats]:
    dashes = []
    for start, end in pairwise(corners):
        count = 1 + int(np.abs(end - start).max() / dash_px / 2)
        dashes += list(np.linspace(start, end, 2 * count).reshape(count, 2, 2))
    return dashes
