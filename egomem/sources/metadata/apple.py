"""What an iPhone's video says about its kind."""

from pathlib import Path

from egomem.sources.video.file import VideoFile, both_ends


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
    _, _, after_the_key = both_ends(file.path).partition(b"com.apple.photos.captureMode")
    return b"Time-lapse" in after_the_key
