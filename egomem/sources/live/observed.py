"""A frame that a running program hands over."""

import math
from dataclasses import astuple
from typing import Any

import numpy as np
from PIL import Image

from egomem.errors import InputError
from egomem.records import Frame, LatLon, Pose
from egomem.sources.base import Sampling
from egomem.sources.metadata.track import position
from egomem.sources.video.file import MAX_FRAME_PX


def checked_frame(
    picture: Any, pose: Pose | dict[str, Any] | None, gps: LatLon | None, sampling: Sampling
) -> Frame:
    """A copy, since a camera's driver reuses its buffer."""
    image = as_image(picture)
    pixels = np.array(image.convert("RGB").resize(sampling.fitted(*image.size), Image.Resampling.BOX))
    try:
        if gps is not None and not (abs(gps[0]) <= 90 and abs(gps[1]) <= 180):
            raise ValueError
        return Frame(0.0, pixels, None if gps is None else position(*map(float, gps)), _pose(pose))
    except (TypeError, ValueError, LookupError):
        raise InputError(
            'Give a pose as Pose("map", x, y, z, yaw), in finite metres and radians, '
            "and gps as (latitude, longitude)."
        ) from None


def as_image(picture: Any) -> Image.Image:
    """From an array, or a Pillow image that is checked."""
    try:
        image = picture if isinstance(picture, Image.Image) else _image(np.asarray(picture))
    except ValueError as error:  # rows of different lengths
        raise InputError(
            "The picture is no array of pixels. Give a NumPy array or a Pillow image."
        ) from error
    if not 0 < image.width * image.height <= MAX_FRAME_PX:
        raise InputError(
            f"The picture is {image.width}x{image.height}. Give one of up to {MAX_FRAME_PX // 10**6} "
            "megapixels."
        )
    return image


def _image(array: np.ndarray) -> Image.Image:
    array = array[..., 0] if array.shape[2:] == (1,) else array
    if array.dtype != np.uint8 or not (array.ndim == 2 or array.shape[2:] in ((3,), (4,))):
        raise InputError(
            f"The picture is an array of {array.dtype} with the shape {array.shape}. Give uint8 pixels, as "
            "height x width x RGB or as height x width, or a Pillow image."
        )
    return Image.fromarray(array)


def _pose(given: Pose | dict[str, Any] | None) -> Pose | None:
    if given is None:
        return None
    fields: dict[str, Any] = {"z": 0, "yaw": 0} | (vars(given) if isinstance(given, Pose) else given)
    frame, *numbers = astuple(Pose(**fields))
    if not all(map(math.isfinite, numbers)):
        raise ValueError
    return Pose(str(frame), *map(float, numbers))
