"""From paths to sources with their clocks, without decoding more than a frame of each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from egomem.errors import InputError
from egomem.records import RecordingRow
from egomem.sources.base import Source, combined, unreadable, written_part
from egomem.sources.discover import LeftOut, discover
from egomem.sources.kinds import SCREENSHOT, kind_of, namesakes
from egomem.sources.live_photos import LivePhotos, mark_of_clip
from egomem.sources.metadata import apple, chapters, gpmf, subtitles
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

_DELETED = "its owner had deleted it. If it was ingested before, forget it"


@dataclass
class Survey:
    sources: list[Source] = field(default_factory=list)
    known: list[RecordingRow] = field(default_factory=list)  # that hold some of the photos already
    corrected: list[RecordingRow] = field(default_factory=list)  # stored chapters whose start is now known
    failures: list[str] = field(default_factory=list)
    left_out: LeftOut = field(default_factory=LeftOut)
    marks: list[RecordingRow] = field(default_factory=list)  # to store, by which Live Photos are known again
    outdated: dict[str, list[str]] = field(default_factory=dict)  # albums, each with those in its place

    @contextmanager
    def trying(self, path: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.failures.append(str(error))
        except OSError as error:
            self.failures.append(str(unreadable(path, error)))


def survey(paths: Iterable[Path], hints: Hints, remembered: list[RecordingRow]) -> Survey:
    found = discover(paths, by_folder=hints.by_folder)
    result = Survey(failures=found.failures, left_out=found.left_out)
    albums = {source: _probe_photos(result, source, files, hints) for source, files in found.albums.items()}
    live_photos = LivePhotos(remembered)
    result.known += live_photos.take_forgotten(albums)
    photo_names = {file.with_suffix("") for files in found.albums.values() for file in files}
    photo_ids = {each for photos in albums.values() for photo in photos for each in photo.identifiers}
    for path in found.videos:
        with result.trying(path):
            file = probe_video(path)
            if _is_clip_of_photo(file, photo_names, photo_ids, hints) or live_photos.had_its_photo(file):
                result.left_out.add(path, "the clip of a Live Photo")
                live_photos.note_clip(file)
            elif read_takeout(path).is_deleted:
                result.left_out.add(path, _DELETED)
            else:
                result.sources.append(_video_source(file, hints))
    _join_chapters(result, hints, remembered)

    for path in found.bags:
        with result.trying(path):
            require("ros", f"{path}: reading a bag")
            result.sources += bags.bag_sources(path, hints)

    # The photos of an outdated album are also those of the albums that took its place.
    forgotten_first = sorted(remembered, key=lambda each: not each.forgotten)
    owners = {part: each for each in forgotten_first for part in each.parts}
    for source, photos in albums.items():
        _redate_albums(result, photos, hints, owners)
        _add_albums(result, source, photos, hints, owners)

    result.marks = live_photos.new_marks(albums)
    if hints.start:
        _set_start(result.sources, hints.start)
    if hints.log:
        result.sources = [with_track(source, hints.log) for source in result.sources]
    if hints.trajectory:
        result.sources = with_poses(result.sources, hints.trajectory, hints.zone, hints.up)
    return result


def _probe_photos(result: Survey, source: Path, files: list[Path], hints: Hints) -> list[Photo]:
    photos: dict[str, Photo] = {}
    for path in files:
        with result.trying(path):
            photo = probe_photo(path, hints.zone)
            if photo.is_deleted:
                result.left_out.add(path, _DELETED)
            elif photo.is_screenshot and path != source:
                result.left_out.add(path, SCREENSHOT)
            else:
                photos.setdefault(photo.fingerprint, photo)
    return list(photos.values())


def _is_clip_of_photo(file: VideoFile, photo_names: set[Path], photo_ids: set[str], hints: Hints) -> bool:
    """By Apple's identifier, or by name, since a converted photo may have lost that."""
    if (identifier := apple.live_photo_id(file)) is None:
        return False
    name = apple.photo_name_of(file.path)
    came_earlier = hints.by_folder and any(kind_of(each) == "photo" for each in namesakes(name))
    return identifier.upper() in photo_ids or name in photo_names or came_earlier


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
    if not (pace or hints.speed) and _chose_its_own_speed(file):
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
    recording = RecordingRow(
        id=file.fingerprint,
        source=file.path,
        start=start.time,
        start_from=start.evidence,
        duration_s=file.duration_s,
        size=file.size,
        gps=track.first_between(0, file.duration_s) or tagged_position,
        pace=pace,
        file_bytes=file.size_bytes,
        run=mark_of_clip(file),
    )
    if written := written_part(file.path, file.size_bytes):
        recording = replace(recording, written_bytes=written[0], written_id=written[1])
    return VideoSource(file, recording, track, warnings)


def _chose_its_own_speed(file: VideoFile) -> bool:
    if file.is_gopro:
        return not file.has_sound and gpmf.lapse_setting(file.path) == "AUTO"
    return apple.is_time_lapse(file)


def _join_chapters(result: Survey, hints: Hints, remembered: list[RecordingRow]) -> None:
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
    guessed = [by_id[each.id] for each in remembered if each.start_from == "chapter_guess"]
    result.corrected = [each for each in guessed if not each.start_is_guess]


def _redate_albums(
    result: Survey, photos: list[Photo], hints: Hints, owners: dict[str, RecordingRow]
) -> None:
    """An album whose times were guessed is made anew once a sidecar dates any of its photos.

    That takes all its photos, and none of them may have been forgotten or excluded.
    """
    known = filter(None, (owners.get(photo.fingerprint) for photo in photos if not photo.taken.is_guess))
    guessed = {each.id: each for each in known if each.start_is_guess and each.id not in each.parts}
    for old in guessed.values():
        files = discover([old.source]).albums.get(old.source, [])
        in_folder = _probe_photos(Survey(), old.source, files, hints)
        own = [each for each in in_folder if each.fingerprint in old.parts]
        if old.erased_s or len(own) < len(old.parts):
            continue
        new = _albums_of(old.source, own, hints)
        for album in new:
            album.recording = replace(album.recording, id=combined(album.recording.id, old.id))
            owners.update(dict.fromkeys(album.recording.parts, replace(album.recording, complete=True)))
        result.sources += new
        result.outdated[old.id] = [album.recording.id for album in new]


def _albums_of(source: Path, photos: list[Photo], hints: Hints) -> list[AlbumSource]:
    """Photos whose time is a guess are kept apart from the dated ones, with which they share no clock."""
    groups: dict[str | None, list[Photo]] = defaultdict(list)
    for photo in photos:
        groups[photo.taken.evidence if photo.taken.is_guess else None].append(photo)
    return [AlbumSource(source, group, hints.speed) for group in groups.values()]


def _add_albums(
    result: Survey, source: Path, photos: list[Photo], hints: Hints, owners: dict[str, RecordingRow]
) -> None:
    """A folder that has grown since it was ingested gives a new recording, of its new photos only."""
    old: dict[str, list[Photo]] = defaultdict(list)
    for photo in (each for each in photos if each.fingerprint in owners):
        old[owners[photo.fingerprint].id].append(photo)
    for album in _albums_of(source, [each for each in photos if each.fingerprint not in owners], hints):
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
        elif not any(owner.id in new for new in result.outdated.values()):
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
            f"--start gives the start of one recording, and there are {len(wholes)} here. A folder's undated "
            "photos count apart from its dated ones. Ingest them one at a time, or ingest them all and then "
            "correct the camera's clock with: egomem retime FOLDER --shift"
        )
    for source in sources:
        earliest = min(each.start.astimezone(UTC) for each in recordings)
        later = source.recording.start.astimezone(UTC) - earliest
        moved = (start.astimezone(UTC) + later).astimezone(start.tzinfo)
        source.recording = replace(source.recording, start=moved, start_from="user")
