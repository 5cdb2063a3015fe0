"""The photos that a user asks with."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from egomem.errors import InputError, first_line
from egomem.records import Box, Reference
from egomem.sources.base import Sampling
from egomem.sources.live.observed import as_image
from egomem.sources.photos.photo import open_photo, read_photo, upright_size

MAX_PHOTOS = 20
LONG_SIDE_PX = 1600


Photo = Path | Image.Image


def own_copy(picture: Any) -> Image.Image:
    """Of an array or a Pillow image, upright. The caller may reuse its own before a pick asks again."""
    try:
        return ImageOps.exif_transpose(as_image(picture)).convert("RGB")
    except (OSError, ValueError) as error:
        raise InputError(
            f"The picture cannot be read ({first_line(error)}). Give a whole, open image."
        ) from error


def read_references(photos: Sequence[Photo], box: Sequence[float] | None) -> list[Reference]:
    """`box` marks the thing in the first photo."""
    if len(photos) > MAX_PHOTOS:
        raise InputError(
            f"There are {len(photos)} photos, over the limit of {MAX_PHOTOS}. Give a few good ones."
        )
    if box is not None and not photos:
        raise InputError("--box points at a thing in a photo. Give the photo with --image.")
    return [_reference(photo, None if number else box) for number, photo in enumerate(photos)]


def _reference(photo: Photo, box: Sequence[float] | None) -> Reference:
    sampling = Sampling(LONG_SIDE_PX)
    if isinstance(photo, Image.Image):
        pixels = np.array(photo.resize(sampling.fitted(*photo.size), Image.Resampling.LANCZOS))
        return Reference(None, pixels, None if box is None else _in_fractions(box, photo.size, "The picture"))
    path = photo.expanduser().absolute()
    with open_photo(path) as image:
        size = upright_size(image, path)
    pixels = read_photo(path, sampling)
    return Reference(path, pixels, None if box is None else _in_fractions(box, size, str(path)))


def _in_fractions(box: Sequence[float], size: tuple[int, int], name: str) -> Box:
    width, height = size
    if len(box) == 4:
        scales = (width, height) * 2 if max(box) > 1 else (1,) * 4
        left, top, right, bottom = (float(edge) / scale for edge, scale in zip(box, scales, strict=True))
        if 0 <= left < right <= 1 and 0 <= top < bottom <= 1:
            return left, top, right, bottom
    raise InputError(
        f"{name}: the box does not lie in this {width}x{height} photo. Give left,top,right,bottom "
        "in pixels or as fractions, such as 0.2,0.3,0.6,0.8."
    )
