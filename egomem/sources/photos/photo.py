"""Read one photo, upright."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from egomem.errors import InputError
from egomem.records import Pixels
from egomem.sources.base import Sampling, unreadable

MAX_PHOTO_PX = 210_000_000  # above a 200-megapixel phone camera
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff"),
    *(".avif", ".heic", ".heif", ".hif"),
}
_JPEG_END = b"\xff\xd9"
_HEIF_HEADER_BYTES = 16_384
_FORMATS = ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "HEIF", "GIF"]

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False)


@contextmanager
def open_photo(path: Path) -> Iterator[Image.Image]:
    too_large = f"{path}: the photo is over the limit of {MAX_PHOTO_PX // 10**6} megapixels. Scale it down."
    if Image.MAX_IMAGE_PIXELS:  # Pillow refuses at twice this number, which is below what phones write
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PHOTO_PX // 2)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about its size, and about odd EXIF
            # Given a name, Pillow maps a plain TIFF into memory, and scrambles one that is to be turned.
            with path.open("rb") as file, Image.open(file, formats=_FORMATS) as image:
                if image.width * image.height > MAX_PHOTO_PX:
                    raise InputError(too_large)
                yield image
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        if isinstance(error, OSError) and error.errno is not None:
            raise unreadable(path, error) from error
        raise InputError(
            f"{path}: this is not a photo that egomem can read, or it is damaged. Save it as JPEG or PNG."
        ) from error


def upright_size(image: Image.Image, path: Path) -> tuple[int, int]:
    return image.size[::-1] if _orientation(image, path) in (5, 6, 7, 8) else image.size


def _orientation(image: Image.Image, path: Path) -> int | None:
    if image.format == "TIFF":  # Pillow turns these itself
        return None
    if image.format != "HEIF":
        return image.getexif().get(ExifTags.Base.Orientation)
    # The decoder has applied the file's own turn. EXIF usually repeats that, but may be the only one.
    with path.open("rb") as file:
        turned = re.search(rb"irot[\x01-\x03]|imir", file.read(_HEIF_HEADER_BYTES))
    return None if turned else image.info.get("original_orientation")


def read_photo(path: Path, sampling: Sampling) -> Pixels:
    with open_photo(path) as opened:
        orientation = _orientation(opened, path)
        image = _decoded(opened, path, sampling.fitted(*opened.size))
        if image.mode.startswith("I"):  # 16-bit grey, which converting would clip to white
            values = np.asarray(image, np.float32)
            image = Image.fromarray((values * (255 / max(values.max(), 255))).astype(np.uint8))
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        image = image.convert("RGB")
        image.info.clear()  # or Pillow would write the photo's EXIF anew, which fails on odd tags
        image.getexif()[ExifTags.Base.Orientation] = orientation
        ImageOps.exif_transpose(image, in_place=True)
        return np.array(image.resize(sampling.fitted(*image.size), Image.Resampling.LANCZOS, reducing_gap=2))


def _decoded(image: Image.Image, path: Path, size: tuple[int, int]) -> Image.Image:
    image.draft("RGB", size)  # a JPEG then decodes at a fraction of its size
    try:
        image.load()
    except OSError as error:
        if image.format != "JPEG" or error.errno is not None:
            raise
        return _jpeg_without_end(path, size)
    return image


def _jpeg_without_end(path: Path, size: tuple[int, int]) -> Image.Image:
    """Some cameras leave the end marker out. The picture is whole if more data would not change it."""
    data = path.read_bytes().removesuffix(_JPEG_END[:1])
    ended, longer = (Image.open(io.BytesIO(data + more + _JPEG_END)) for more in (b"", bytes(range(255))))
    for image in ended, longer:
        image.draft("RGB", size)
    if ended.tobytes() != longer.tobytes():
        raise InputError(f"{path}: the photo is cut off. Copy it from the camera again.")
    return ended
