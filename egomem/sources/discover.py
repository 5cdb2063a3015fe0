"""Find the videos and photos under the paths that a user names."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from egomem.sources import photo
from egomem.sources.base import unreadable

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".mxf", ".ogv"),
    *(".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"),
}


@dataclass
class Found:
    videos: list[Path] = field(default_factory=list)
    albums: dict[Path, list[Path]] = field(default_factory=dict)  # a folder, or a photo named on its own
    failures: list[str] = field(default_factory=list)


def discover(paths: Iterable[Path]) -> Found:
    found = Found()
    for path in dict.fromkeys(Path(os.path.normpath(path.expanduser().absolute())) for path in paths):
        if os.path.isdir(path):  # noqa: PTH112 (unlike Path.is_dir, it raises nothing)
            if not _add_tree(found, path):
                found.failures.append(f"{path}: there are no videos or photos in this folder. Name another.")
        elif path.suffix.lower() in photo.SUFFIXES:
            found.albums[path] = [path]
        else:
            found.videos.append(path)
    found.videos = list(dict.fromkeys(found.videos))
    return found


def _add_tree(found: Found, root: Path) -> bool:
    def failed(error: OSError) -> None:
        found.failures.append(str(unreadable(Path(error.filename), error)))

    any_media = False
    for folder, subfolders, names in os.walk(root, onerror=failed):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        files = [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
        videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
        photos = [file for file in files if file.suffix.lower() in photo.SUFFIXES]
        found.videos += videos
        if photos:
            found.albums[Path(folder)] = photos
        any_media = any_media or bool(videos or photos)
    return any_media
