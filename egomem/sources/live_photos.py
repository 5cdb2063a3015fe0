"""A Live Photo is one moment in two files. Once either is forgotten, the other stays out too.

The two share an identifier. A clip's recording keeps a hash of that, and those of photos are kept together
in a recording that has no footage. Both outlast forgetting, and tell nothing of the moment.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from egomem.errors import InputError
from egomem.records import RecordingRow
from egomem.sources.base import combined, fingerprint
from egomem.sources.kinds import kind_of, namesakes
from egomem.sources.metadata.apple import live_photo_id
from egomem.sources.photos.album import Photo
from egomem.sources.video.file import VideoFile

Albums = dict[Path, list[Photo]]


def mark_of_clip(file: VideoFile) -> str | None:
    identifier = live_photo_id(file)
    return combined(identifier.upper().encode(errors="replace").decode()) if identifier else None


class LivePhotos:
    def __init__(self, remembered: Sequence[RecordingRow]) -> None:
        self._of_photos = {part for each in remembered if each.is_replaced for part in each.parts}
        self._of_clips = set[str]()
        clips = [each for each in remembered if each.forgotten and each.run and not each.is_replaced]
        self._forgotten = {key: each for each in clips for key in (each.id, each.run)}
        self._stored = {each.id for each in remembered} | {part for each in remembered for part in each.parts}

    def take_forgotten(self, albums: Albums) -> list[RecordingRow]:
        """Take out the photos whose clips were forgotten. Returns what is left of those clips."""
        forgotten: list[RecordingRow] = []
        for photos in albums.values():
            clips = {photo: self._forgotten_clip(photo) for photo in photos}
            forgotten += filter(None, clips.values())
            photos[:] = [photo for photo in photos if clips[photo] is None]
        return forgotten

    def had_its_photo(self, file: VideoFile) -> bool:
        return mark_of_clip(file) in self._of_photos and file.fingerprint not in self._stored

    def note_clip(self, file: VideoFile) -> None:
        """A converted photo has lost its identifier, and its clip was known by name."""
        self._of_clips |= set(filter(None, [mark_of_clip(file)]))

    def new_marks(self, albums: Albums) -> list[RecordingRow]:
        photos = [photo for album in albums.values() for photo in album]
        marks = {combined(each) for photo in photos for each in photo.identifiers}
        if not (parts := tuple(sorted((marks | self._of_clips) - self._of_photos))):
            return []
        holder = RecordingRow(combined(*parts), Path(), datetime.now(UTC), "mark", 0.0, (0, 0), parts=parts)
        return [replace(holder, is_replaced=True).as_tombstone()]

    def _forgotten_clip(self, photo: Photo) -> RecordingRow | None:
        if not self._forgotten or photo.fingerprint in self._stored:
            return None
        keys = list(map(combined, photo.identifiers))
        for path in namesakes(photo.path.with_suffix("")):
            with suppress(InputError):
                keys += [fingerprint(path)] if kind_of(path) == "video" else []
        return next(filter(None, map(self._forgotten.get, keys)), None)
