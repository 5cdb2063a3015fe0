"""The photos that a user asks with."""

from collections.abc import Sequence
from pathlib import Path

from egomem.errors import InputError
from egomem.records import Box, Reference
from egomem.sources.base import Sampling
from egomem.sources.photos.photo import open_photo, read_photo, upright_size

MAX_PHOTOS = 20
LONG_SIDE_PX = 1600


def read_references(paths: list[Path], box: Sequence[float] | None) -> list[Reference]:
    """`box` marks the thing in the first photo."""
    if len(paths) > MAX_PHOTOS:
        raise InputError(
            f"There are {len(paths)} photos, over the limit of {MAX_PHOTOS}. Give a few good ones."
        )
    if box is not None and not paths:
        raise InputError("--box points at a thing in a photo. Give the photo with --image.")
    return [
        Reference(
            path.absolute(),
            read_photo(path, Sampling(LONG_SIDE_PX)),
            _in_fractions(box, path) if box is not None and number == 0 else None,
        )
        for number, path in enumerate(path.expanduser() for path in paths)
    ]


def _in_fractions(box: Sequence[float], path: Path) -> Box:
    with open_photo(path) as image:
        width, height = upright_size(image, path)
    if len(box) == 4:
        scales = (width, height) * 2 if max(box) > 1 else (1,) * 4
        left, top, right, bottom = (float(edge) / scale for edge, scale in zip(box, scales, strict=True))
        if 0 <= left < right <= 1 and 0 <= top < bottom <= 1:
            return left, top, right, bottom
    raise InputError(
        f"{path}: the box does not lie in this {width}x{height} photo. Give left,top,right,bottom "
        "in pixels or as fractions, such as 0.2,0.3,0.6,0.8."
    )
