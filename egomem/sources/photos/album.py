"""Photos or saved frames as one recording."""

import itertools
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from PIL import ExifTags, Image

from egomem.errors import InputError
from egomem.records import Frame, LatLon, Recording
from egomem.sources.base import Sampling, combined, fingerprint
from egomem.sources.metadata.start_time import Start, photo_start
from egomem.sources.metadata.track import position
from egomem.sources.photos.photo import open_photo, read_photo, upright_size

# Undated files written closer together than this were copied or exported, and their dates mean nothing.
MIN_SHOT_GAP_S = 0.5


@dataclass(frozen=True)
class Photo:
    path: Path
    fingerprint: str
    size: tuple[int, int]
    taken: Start
    gps: LatLon | None = None


def probe_photo(path: Path, zone: tzinfo) -> Photo:
    identity = fingerprint(path)
    with open_photo(path) as image:
        size, exif = upright_size(image), image.getexif()
        gps, exif_time = _exif_position(exif), _exif_time(exif, zone)
    return Photo(path, identity, size, photo_start(path, exif_time, zone), gps)


class AlbumSource:
    def __init__(self, source: Path, photos: list[Photo], frame_interval_s: float | None) -> None:
        """`frame_interval_s` is the time between photos that have no dates, if the user knows it."""
        self._photos, self._offsets_s = _in_order(photos, frame_interval_s)
        first = self._photos[0]
        parts = tuple(photo.fingerprint for photo in self._photos)
        self.warnings: list[str] = []
        self.recording = Recording(
            id=parts[0] if len(parts) == 1 else combined(*sorted(parts)),
            source=source,
            start=first.taken.time,
            start_from="file_date" if _any_undated(photos) else first.taken.evidence,
            duration_s=self._offsets_s[-1],
            size=first.size,
            gps=next((photo.gps for photo in self._photos if photo.gps), None),
            parts=parts,
        )

    def frames(self, sampling: Sampling, from_s: float = 0.0) -> Iterator[Frame]:
        timed = zip(self._offsets_s, self._photos, strict=True)
        delivered = False
        for slot, group in itertools.groupby(timed, lambda each: sampling.slot(self.recording, each[0])):
            if slot < sampling.slot(self.recording, from_s):
                continue
            for offset_s, photo in group:
                try:
                    pixels = read_photo(photo.path, sampling)
                except InputError as error:
                    self.warnings.append(str(error))
                    continue
                delivered = True
                yield Frame(offset_s, pixels, photo.gps)
                break
        if self.warnings and not delivered:
            raise InputError(self.warnings.pop())


def _in_order(photos: list[Photo], frame_interval_s: float | None) -> tuple[list[Photo], list[float]]:
    """The photos as they were taken, and each one's offset."""
    by_name = sorted(photos, key=lambda photo: _natural(photo.path.name))
    by_time = sorted(by_name, key=lambda photo: photo.taken.time.timestamp())
    offsets_s = [photo.taken.time.timestamp() - by_time[0].taken.time.timestamp() for photo in by_time]
    if len(photos) > 1 and _any_undated(photos):
        gaps_s = [later - earlier for earlier, later in itertools.pairwise(offsets_s)]
        all_undated = all(photo.taken.evidence == "file_date" for photo in photos)
        if all_undated and (frame_interval_s or statistics.median(gaps_s) < MIN_SHOT_GAP_S):
            return by_name, [round(number * (frame_interval_s or 1.0), 6) for number in range(len(photos))]
        for number in range(1, len(offsets_s)):  # a guessed time must not make one photo hide another
            offsets_s[number] = max(offsets_s[number], offsets_s[number - 1] + 1)
    return by_time, [round(offset_s, 6) for offset_s in offsets_s]


def _any_undated(photos: list[Photo]) -> bool:
    return any(photo.taken.evidence == "file_date" for photo in photos)


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def _exif_position(exif: Image.Exif) -> LatLon | None:
    gps, tags = exif.get_ifd(ExifTags.IFD.GPSInfo), ExifTags.GPS
    try:
        latitude = _degrees(gps[tags.GPSLatitude], gps.get(tags.GPSLatitudeRef))
        longitude = _degrees(gps[tags.GPSLongitude], gps.get(tags.GPSLongitudeRef))
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None
    return position(latitude, longitude)


def _degrees(degrees_minutes_seconds: tuple[float, ...], hemisphere: str | None) -> float:
    degrees = sum(float(part) / 60**place for place, part in enumerate(degrees_minutes_seconds))
    return round(-degrees if hemisphere in ("S", "W") else degrees, 7)


def _exif_time(exif: Image.Exif, zone: tzinfo) -> datetime | None:
    details = exif.get_ifd(ExifTags.IFD.Exif)
    tags = ExifTags.Base.DateTimeOriginal, ExifTags.Base.SubsecTimeOriginal, ExifTags.Base.OffsetTimeOriginal
    date, fraction, offset = (str(details.get(tag, "")).strip("\0 ") for tag in tags)
    fraction = f".{fraction}" if fraction.isdigit() else ""
    offset = offset if re.fullmatch(r"[+-]\d\d:\d\d", offset) else ""
    try:
        time = datetime.fromisoformat(date[:10].replace(":", "-") + date[10:19] + fraction + offset)
        return time if time.tzinfo else time.replace(tzinfo=zone)
    except (ValueError, OverflowError):
        return None
