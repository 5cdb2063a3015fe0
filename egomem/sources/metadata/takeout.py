"""The JSON file that Google Takeout writes beside a photo or a video, which may have lost its own tags."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from egomem.errors import InputError
from egomem.records import LatLon
from egomem.sources.metadata.text import read_text
from egomem.sources.metadata.track import position

_MAX_NAME_CHARS = 46  # Takeout cuts the sidecar's name here, and then adds a copy's number and .json
_MALFORMED = KeyError, TypeError, ValueError, OverflowError, OSError


@dataclass(frozen=True)
class Takeout:
    time: datetime | None = None
    position: LatLon | None = None
    is_deleted: bool = False


def read_takeout(media: Path) -> Takeout:
    for path in map(media.with_name, _sidecar_names(media)):
        if os.path.isfile(path):  # noqa: PTH113 (a Path raises on a name that is too long)
            with suppress(InputError):
                return parse_takeout(read_text(path))
    return Takeout()


def parse_takeout(text: str) -> Takeout:
    """Empty for any other text."""
    try:
        about = json.loads(text)
    except (ValueError, RecursionError):
        return Takeout()
    time, place = None, None
    with suppress(*_MALFORMED):  # creationTime is only the upload
        time = datetime.fromtimestamp(float(about["photoTakenTime"]["timestamp"]), UTC)
    with suppress(*_MALFORMED):
        place = position(float(about["geoData"]["latitude"]), float(about["geoData"]["longitude"]))
    return Takeout(time, place, isinstance(about, dict) and about.get("trashed") is True)


def _sidecar_names(media: Path) -> list[str]:
    """An edited copy shares its original's sidecar, and that of a(1).jpg is a.jpg(1).json."""
    readings = [(media.stem, "")]
    if found := re.fullmatch(r"(.+?)(?:-edited)?(\(\d+\))?", media.stem):
        readings.append((found[1], found[2] or ""))
    names = []
    for stem, number in readings:
        for name in f"{stem}{media.suffix}.supplemental-metadata", f"{stem}{media.suffix}", stem:
            names += [f"{name}{number}.json", f"{name[:_MAX_NAME_CHARS]}{number}.json"]
    return list(dict.fromkeys(names))
