"""Photos or saved frames as one recording."""

import itertools
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from PIL import ExifTags

from egomem.errors import InputError
from egomem.records import Frame, LatLon, RecordingRow
from egomem.sources.base import Sampling, combined, fingerprint, require_present
from egomem.sources.metadata.exif import apple_identifiers, exif_position, exif_time
from egomem.sources.metadata.start_time import Start, photo_start
from egomem.sources.metadata.takeout import read_takeout
from egomem.sources.metadata.xmp import xmp_time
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
    identifiers: frozenset[str] = frozenset()  # by which a Live Photo's clip is known
    is_deleted: bool = False  # by its owner
    is_screenshot: bool = False  # as an iPhone marks one, whose name says nothing


def probe_photo(path: Path, zone: tzinfo) -> Photo:
    identity, sidecar = fingerprint(path), read_takeout(path)
    with open_photo(path) as image:
        size, exif = upright_size(image, path), image.getexif()
        in_exif, in_xmp = exif_time(exif), xmp_time(image.info.get("xmp") or b"")
        gps, identifiers = exif_position(exif) or sidecar.position, apple_identifiers(exif)
        comment = str(exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.UserComment))
        is_screenshot = "Screenshot" in comment or ">Screenshot<" in str(image.info.get("xmp"))
    taken = photo_start(path, in_exif, in_xmp, sidecar, zone)
    return Photo(path, identity, size, taken, gps, identifiers, sidecar.is_deleted, is_screenshot)


class AlbumSource:
    def __init__(self, source: Path, photos: list[Photo], frame_interval_s: float | None) -> None:
        """`frame_interval_s` is the time between photos that have no dates, if the user knows it."""
        self._photos, self._offsets_s = _in_order(photos, frame_interval_s)
        first = self._photos[0]
        parts = tuple(photo.fingerprint for photo in self._photos)
        self.warnings: list[str] = []
        self.can_seek = False
        self.recording = RecordingRow(
            id=parts[0] if len(parts) == 1 else combined(*sorted(parts)),
            source=source,
            start=first.taken.time,
            start_from=next((each.taken for each in photos if each.taken.is_guess), first.taken).evidence,
            duration_s=self._offsets_s[-1],
            size=first.size,
            gps=next((photo.gps for photo in self._photos if photo.gps), None),
            parts=parts,
        )

    def resume(self, whole: RecordingRow) -> None:
        """Stand for an unfinished recording, of which these photos are all that is left."""
        places = [whole.parts.index(photo.fingerprint) for photo in self._photos]
        is_numbered = self._photos[0].taken.evidence == "file_date" and _evenly_spaced(self._offsets_s)
        if is_numbered:
            step_s = whole.duration_s / (len(whole.parts) - 1)
            offsets_s = [place * step_s for place in places]
        else:
            offsets_s = [self._lost_before_s(whole, places) + each for each in self._offsets_s]
        self._offsets_s, self.recording = [round(each, 6) for each in offsets_s], whole

    def _lost_before_s(self, whole: RecordingRow, places: list[int]) -> float:
        if places[0] == 0:
            return 0.0
        if places[-1] == len(whole.parts) - 1:  # which holds even if the recording's clock was corrected
            return whole.duration_s - self.recording.duration_s
        return max(0.0, self.recording.start.timestamp() - whole.start.timestamp())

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
                    require_present(photo.path, photo.fingerprint)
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
    if len(photos) > 1 and any(photo.taken.is_guess for photo in photos):
        gaps_s = [later - earlier for earlier, later in itertools.pairwise(offsets_s)]
        all_undated = all(photo.taken.evidence == "file_date" for photo in photos)
        if all_undated and (frame_interval_s or statistics.median(gaps_s) < MIN_SHOT_GAP_S):
            step_s = float(frame_interval_s or 1)
            return by_name, [round(number * step_s, 6) for number in range(len(photos))]
        for number in range(1, len(offsets_s)):  # a guessed time must not make one photo hide another
            offsets_s[number] = max(offsets_s[number], offsets_s[number - 1] + 1)
    return by_time, [round(offset_s, 6) for offset_s in offsets_s]


def _evenly_spaced(offsets_s: list[float]) -> bool:
    return len({round(later - earlier, 3) for earlier, later in itertools.pairwise(offsets_s)}) <= 1


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]
