"""From paths to sources with their clocks, without decoding more than a frame of each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from egomem.errors import InputError
from egomem.records import Recording
from egomem.sources.base import Source, unreadable
from egomem.sources.discover import discover
from egomem.sources.metadata import chapters, gpmf, subtitles
from egomem.sources.metadata.file_names import gopro_chapter
from egomem.sources.metadata.hints import Hints
from egomem.sources.metadata.positioned import with_poses, with_track
from egomem.sources.metadata.start_time import video_start
from egomem.sources.metadata.takeout import read_takeout
from egomem.sources.metadata.track import Track, iso6709
from egomem.sources.photos.album import AlbumSource, Photo, probe_photo
from egomem.sources.video.file import VideoFile, probe_video
from egomem.sources.video.source import VideoSource
from egomem.system.extras import require
from egomem.system.lazy import lazy_import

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
    found = discover(paths, by_folder=hints.by_folder)
    result = Survey(failures=found.failures)
    albums = {source: _probe_photos(result, files, hints) for source, files in found.albums.items()}
    photo_names = {file.with_suffix("") for files in found.albums.values() for file in files}
    photo_ids = {each for photos in albums.values() for photo in photos for each in photo.identifiers}
    for path in found.videos:
        with result.trying(path):
            file = probe_video(path)
            if not _is_clip_of_photo(file, photo_names, photo_ids):
                result.sources.append(_video_source(file, hints))
    _join_chapters(result, hints, remembered)

    for path in found.bags:
        with result.trying(path):
            require("ros", f"{path}: reading a bag")
            result.sources += bags.bag_sources(path, hints)

    owners = {part: recording for recording in remembered for part in recording.parts}
    for source, photos in albums.items():
        _add_albums(result, source, photos, hints, owners)

    if hints.start:
        _set_start(result.sources, hints.start)
    if hints.log:
        result.sources = [with_track(source, hints.log) for source in result.sources]
    if hints.trajectory:
        result.sources = with_poses(result.sources, hints.trajectory, hints.zone, hints.up)
    return result


def _probe_photos(result: Survey, files: list[Path], hints: Hints) -> list[Photo]:
    photos: dict[str, Photo] = {}
    for path in files:
        with result.trying(path):
            photo = probe_photo(path, hints.zone)
            photos.setdefault(photo.fingerprint, photo)
    return list(photos.values())


def _is_clip_of_photo(file: VideoFile, photo_names: set[Path], photo_ids: set[str]) -> bool:
    """By Apple's identifier, or by name, since a converted photo may have lost that."""
    identifier = file.tags.get("com.apple.quicktime.content.identifier")
    name = file.path.parent / file.path.stem.removesuffix("_HEVC")
    return identifier is not None and (identifier.upper() in photo_ids or name in photo_names)


def _video_source(file: VideoFile, hints: Hints) -> VideoSource:
    """Weigh what a video and its companions say about when and where it was shot."""
    location_tag = file.tags.get("com.apple.quicktime.location.iso6709") or file.tags.get("location", "")
    sidecar = read_takeout(file.path)
    tagged_position, warnings = iso6709(location_tag) or sidecar.position, []
    fixes = gpmf.read_fixes(file.path) if file.is_gopro else []
    fixes_from = "gps" if fixes else "subtitles"
    if not fixes:
        try:
            fixes = subtitles.read_fixes(file, hints.zone, tagged_position)
        except InputError as error:
            warnings.append(str(error))
    start, pace = video_start(file, fixes, fixes_from, sidecar, hints)
    if (
        file.is_gopro
        and not (file.has_sound or pace or hints.speed)
        and gpmf.lapse_setting(file.path) == "AUTO"
    ):
        warnings.append(
            f"{file.path}: this time-lapse chose its own speed and has no GPS clock, so only its start is "
            "known. For later times, forget it and ingest it with --again and --speed, such as --speed 10."
        )
    if file.other_tracks:
        warnings.append(
            f"{file.path}: only its largest video track is read. If a smaller one shows another view, "
            f"ingest a copy of that: ffmpeg -i FILE -map 0:V:{file.other_tracks[0]} -c copy other.mp4"
        )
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
    """A folder that has grown since it was ingested gives a new recording, of its new photos only.

    Photos whose time is a guess are kept apart from the dated ones, unless --start times them all.
    """
    new: dict[str | None, list[Photo]] = defaultdict(list)
    old: dict[str, list[Photo]] = defaultdict(list)
    for photo in photos:
        if photo.fingerprint in owners:
            old[owners[photo.fingerprint].id].append(photo)
        else:
            new[photo.taken.evidence if photo.taken.is_guess and not hints.start else None].append(photo)
    for group in new.values():
        album = AlbumSource(source, group, hints.speed)
        result.sources.append(album)
        owners.update(dict.fromkeys(album.recording.parts, album.recording))
    for group in old.values():
        album, owner = AlbumSource(source, group, hints.speed), owners[group[0].fingerprint]
        was_interrupted = not owner.complete and not owner.forgotten
        if album.recording.id == owner.id:
            result.sources.append(album)
        elif was_interrupted and source == owner.source:
            album.resume(owner)
            result.sources.append(album)
        else:
            result.known.append(owner)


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
