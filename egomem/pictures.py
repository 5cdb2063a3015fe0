"""Boxes and crops."""

import io
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from egomem.records import Box, Floats, Pixels

WEBP_EFFORT = 2  # of 6: half the time of the usual 4, for 5% more bytes


def overlaps(first_xyxy: Floats, second_xyxy: Floats) -> Floats:
    """Intersection over union, for each pair of boxes."""
    low = np.maximum(first_xyxy[:, None, :2], second_xyxy[None, :, :2])
    high = np.minimum(first_xyxy[:, None, 2:], second_xyxy[None, :, 2:])
    shared = (high - low).clip(0).prod(-1)
    return np.asarray(shared / (areas(first_xyxy)[:, None] + areas(second_xyxy) - shared + 1e-9), np.float32)


def areas(boxes_xyxy: Floats) -> Floats:
    return np.asarray((boxes_xyxy[..., 2:] - boxes_xyxy[..., :2]).prod(-1), np.float32)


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


def cut_out(picture: Pixels, box: Box, zoom_out: float) -> tuple[Pixels, Box]:
    """The part of the picture around the box, and where the box lies in that."""
    low, high = np.array(box[:2]), np.array(box[2:])
    margin = (high - low) * (zoom_out - 1) / 2
    first, last = (low - margin).clip(0, 1), (high + margin).clip(0, 1)
    inner = (np.concatenate([low, high]) - np.tile(first, 2)) / np.tile(last - first, 2).clip(1e-9)
    return crop(picture, as_box(np.concatenate([first, last]))), as_box(inner)


def encode(picture: Pixels, kind: Literal["WEBP", "JPEG"], quality: int) -> bytes:
    data = io.BytesIO()
    Image.fromarray(picture).save(data, kind, quality=quality, method=WEBP_EFFORT)
    return data.getvalue()


def decode(data: bytes) -> Pixels:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    if pixels is None:
        raise ValueError("a stored picture cannot be decoded")
    return np.asarray(pixels, np.uint8)


def with_box(picture: Pixels, box: Box | None) -> Pixels:
    """A copy large enough to look at, with the box drawn just outside the thing so as not to hide it."""
    scale = max(1.0, 720 / max(picture.shape[:2]))
    drawn = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    if box is not None:
        size = np.array(drawn.shape[1::-1])
        line_px = max(2, round(size.max() / 320))
        low = (size * box[:2] - 2 * line_px).clip(line_px, size - line_px).astype(int).tolist()
        high = (size * box[2:] + 2 * line_px).clip(line_px, size - line_px).astype(int).tolist()
        cv2.rectangle(drawn, low, high, (0, 0, 0), line_px + 2, cv2.LINE_AA)
        cv2.rectangle(drawn, low, high, (70, 255, 110), line_px, cv2.LINE_AA)
    return np.asarray(drawn, np.uint8)
