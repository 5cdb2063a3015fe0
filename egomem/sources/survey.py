"""From paths to sources with their clocks, without decoding more than a frame of each."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from pathlib import Path

from egomem.errors import InputError
from egomem.records import Recording
from egomem.sources.album import AlbumSource, Photo, probe_photo
from egomem.sources.base import Source
from egomem.sources.clock import video_start
from egomem.sources.discover import discover
from egomem.sources.video import VideoSource, probe_video


@dataclass(frozen=True)
class Hints:
    """What the user says about the footage."""

    zone: tzinfo
    start: datetime | None = None


@dataclass
class Survey:
    sources: list[Source] = field(default_factory=list)
    known: list[Recording] = field(default_factory=list)  # that hold some of the photos already
    failures: list[str] = field(default_factory=list)


def survey(paths: Iterable[Path], hints: Hints, remembered: list[Recording]) -> Survey:
    found = discover(paths)
    result = Survey(failures=found.failures)
    for path in found.videos:
        try:
            file = probe_video(path)
        except InputError as error:
            result.failures.append(str(error))
            continue
        start = video_start(file, hints.zone)
        recording = Recording(file.fingerprint, path, start.time, start.evidence, file.duration_s, file.size)
        result.sources.append(VideoSource(file, recording))
    owners = {part: recording for recording in remembered for part in recording.parts}
    for source, files in found.albums.items():
        _add_albums(result, source, _probe_photos(result, files, hints.zone), owners)
    if hints.start:
        _set_start(result.sources, hints.start)
    return result


def _probe_photos(result: Survey, files: list[Path], zone: tzinfo) -> list[Photo]:
    photos: dict[str, Photo] = {}
    for file in files:
        try:
            photo = probe_photo(file, zone)
            photos.setdefault(photo.fingerprint, photo)
        except InputError as error:
            result.failures.append(str(error))
    return list(photos.values())


def _add_albums(result: Survey, source: Path, photos: list[Photo], owners: dict[str, Recording]) -> None:
    """A folder that has grown since it was ingested gives a new recording, of its new photos only."""
    groups: dict[str | None, list[Photo]] = defaultdict(list)
    for photo in photos:
        groups[owners[photo.fingerprint].id if photo.fingerprint in owners else None].append(photo)
    for owner_id, group in groups.items():
        album = AlbumSource(source, group)
        if owner_id in (None, album.recording.id):
            result.sources.append(album)
            owners.update(dict.fromkeys(album.recording.parts, album.recording))
        else:
            result.known.append(owners[group[0].fingerprint])


def _set_start(sources: list[Source], start: datetime) -> None:
    if len({source.recording.id for source in sources}) > 1:
        raise InputError(
            f"--start gives the start of one recording, and there are {len(sources)} here. "
            "Ingest them one at a time."
        )
    for source in sources:
        source.recording = replace(source.recording, start=start, start_from="user")
