"""From paths to sources with their clocks, without decoding more than a frame of each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from egomem.errors import InputError
from egomem.extras import require
from egomem.lazy import lazy_import
from egomem.records import Recording
from egomem.sources.base import Source, unreadable
from egomem.sources.discover import discover
from egomem.sources.metadata import chapters, gpmf, subtitles
from egomem.sources.metadata.file_names import gopro_chapter
from egomem.sources.metadata.hints import Hints
from egomem.sources.metadata.positioned import with_poses, with_track
from egomem.sources.metadata.start_time import video_start
from egomem.sources.metadata.track import Track, iso6709
from egomem.sources.photos.album import AlbumSource, Photo, probe_photo
from egomem.sources.video.file import VideoFile, VideoSource, probe_video

if TYPE_CHECKING:
    from egomem.sources.bags import source as bags
else:
    bags = lazy_import("egomem.sources.bags.source")


@dataclass
class Survey:
    sources: list[Source] = field(default_factory=list)
    known: list[Recording] = field(default_factory=list)  # that hold some of the photos already
    corrected: list[Recording] = field(default_factory=list)  # remembered chapters whose start is now known
    failures: list[str] = field(default_factory=list)

    @contextmanager
    def trying(self, path: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.failures.append(str(error))
        except OSError as error:
            self.failures.append(str(unreadable(path, error)))


def survey(paths: Iterable[Path], hints: Hints, remembered: list[Recording]) -> Survey:
    found = discover(paths)
    result = Survey(failures=found.failures)
    photo_names = {file.with_suffix("") for files in found.albums.values() for file in files}
    for path in found.videos:
        with result.trying(path):
            file = probe_video(path)
            if not (file.is_live_photo and path.with_suffix("") in photo_names):
                result.sources.append(_video_source(file, hints))
    _join_chapters(result, hints, remembered)

    for path in found.bags:
        with result.trying(path):
            require("ros", f"{path}: reading a bag")
            result.sources += bags.bag_sources(path, hints)

    owners = {part: recording for recording in remembered for part in recording.parts}
    for source, files in found.albums.items():
        photos: dict[str, Photo] = {}
        for path in files:
            with result.trying(path):
                photo = probe_photo(path, hints.zone)
                photos.setdefault(photo.fingerprint, photo)
        _add_albums(result, source, list(photos.values()), hints, owners)

    if hints.start:
        _set_start(result.sources, hints.start)
    if hints.log:
        result.sources = [with_track(source, hints.log) for source in result.sources]
    if hints.trajectory:
        result.sources = with_poses(result.sources, hints.trajectory)
    return result


def _video_source(file: VideoFile, hints: Hints) -> VideoSource:
    """Weigh what a video and its companions say about when and where it was shot."""
    location_tag = file.tags.get("com.apple.quicktime.location.iso6709") or file.tags.get("location", "")
    tagged_position, warnings = iso6709(location_tag), []
    fixes = gpmf.read_fixes(file.path) if file.is_gopro else []
    fixes_from = "gps" if fixes else "subtitles"
    if not fixes:
        try:
            fixes = subtitles.read_fixes(file.path, hints.zone, tagged_position)
        except InputError as error:
            warnings.append(str(error))
    start, pace = video_start(file, fixes, fixes_from, hints.zone, hints.speed)
    track = Track(fixes)
    recording = Recording(
        id=file.fingerprint,
        source=file.path,
        start=start.time,
        start_from=start.evidence,
        duration_s=file.duration_s,
        size=file.size,
        gps=track.first_between(0, file.duration_s) or tagged_position,
        pace=pace,
        file_bytes=file.size_bytes,
    )
    return VideoSource(file, recording, track, warnings)


def _join_chapters(result: Survey, hints: Hints, remembered: list[Recording]) -> None:
    """Earlier chapters count whether they are being ingested, lie beside these, or are remembered."""
    named = {source.recording.source: source.recording for source in result.sources}
    beside: dict[Path, VideoFile] = {}
    for path in {each for later in named for each in chapters.earlier_chapter_files(later)} - named.keys():
        with suppress(InputError):
            beside[path] = probe_video(path)
    new = [*named.values(), *(_video_source(file, hints).recording for file in beside.values())]
    new = chapters.with_own_ids(new, remembered)
    ids = {recording.id for recording in new}
    old = [recording for recording in remembered if recording.id not in ids]
    joined = chapters.end_to_end(new + old)
    for source, recording in zip(result.sources, joined, strict=False):
        source.recording = recording
    by_id = {recording.id: recording for recording in joined}
    result.corrected = [
        by_id[recording.id]
        for recording in remembered
        if recording.start_from == "chapter_guess" and not by_id[recording.id].start_is_guess
    ]


def _add_albums(
    result: Survey, source: Path, photos: list[Photo], hints: Hints, owners: dict[str, Recording]
) -> None:
    """A folder that has grown since it was ingested gives a new recording, of its new photos only."""
    groups: dict[str | None, list[Photo]] = defaultdict(list)
    for photo in photos:
        groups[owners[photo.fingerprint].id if photo.fingerprint in owners else None].append(photo)
    for owner_id, group in groups.items():
        album = AlbumSource(source, group, hints.speed)
        if owner_id in (None, album.recording.id):
            result.sources.append(album)
            owners.update(dict.fromkeys(album.recording.parts, album.recording))
        else:
            result.known.append(owners[group[0].fingerprint])


def _set_start(sources: list[Source], start: datetime) -> None:
    """The chapters of one recording, and the cameras of one bag, move together."""
    recordings = [source.recording for source in sources]
    wholes = {
        chapter.recording if (chapter := gopro_chapter(each.source.stem)) else each.run or each.id
        for each in recordings
    }
    if len(wholes) > 1:
        raise InputError(
            f"--start gives the start of one recording, and there are {len(wholes)} here. Ingest them one at "
            "a time, or ingest them all and then correct the camera's clock with: egomem retime FOLDER "
            "--shift"
        )
    for source in sources:
        earliest = min(each.start.astimezone(UTC) for each in recordings)
        later = source.recording.start.astimezone(UTC) - earliest
        moved = (start.astimezone(UTC) + later).astimezone(start.tzinfo)
        source.recording = replace(source.recording, start=moved, start_from="user")
