"""What an iPhone's video says about its kind."""

import os
from contextlib import suppress
from pathlib import Path

from egomem.sources.video.file import VideoFile

MAX_INDEX_BYTES, MAX_BOXES = 64 * 10**6, 100


def live_photo_id(file: VideoFile) -> str | None:
    """Of a Live Photo's clip. Its photo has it too."""
    return file.tags.get("com.apple.quicktime.content.identifier")


def photo_name_of(clip: Path) -> Path:
    """That of a Live Photo, less its suffix."""
    return clip.parent / clip.stem.removesuffix("_HEVC")


def is_time_lapse(file: VideoFile) -> bool:
    """The mark is in the video track's own metadata, which FFmpeg does not read."""
    if file.has_sound or not any(name.startswith("com.apple.") for name in file.tags):
        return False
    _, _, after_the_key = _index_of(file.path).partition(b"com.apple.photos.captureMode")
    return b"Time-lapse" in after_the_key


def _index_of(path: Path) -> bytes:
    """The contents of the `moov` box."""
    with suppress(OSError, OverflowError), path.open("rb") as file:
        for _ in range(MAX_BOXES):
            header = file.read(8)
            size = int.from_bytes(header[:4]) - 8
            if header[:4] == b"\0\0\0\1":  # a longer size follows
                size = int.from_bytes(file.read(8)) - 16
            if size < 0:
                break
            if header[4:] == b"moov":
                return file.read(min(size, MAX_INDEX_BYTES))
            file.seek(size, os.SEEK_CUR)
    return b""
