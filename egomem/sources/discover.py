"""Find the videos, photos and bags under some paths, and leave out what cameras put beside them."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from egomem.sources.base import unreadable
from egomem.sources.photos import photo

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".mxf", ".ogv"),
    *(".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"),
    *(".insv", ".360", ".lrv", ".lrf"),
}
BAG_SUFFIXES = {".bag", ".mcap", ".db3"}
PACKED_SUFFIXES = {".zstd", ".zst"}  # after a bag's own
SIDECAR_SUFFIXES = {".thm", ".scr", ".srt", ".gpx", ".xml", ".xmp", ".aae", ".wav", ".bin", ".json"}
_BAG_INDEX = "metadata.yaml"
SKIPPED_FOLDERS = {"$recycle.bin", "system volume information", "@eadir", "__macosx", "thmbnl", "thumbnails"}


@dataclass
class MediaFiles:
    videos: list[Path] = field(default_factory=list)
    bags: list[Path] = field(default_factory=list)  # files, and folders of split ones
    albums: dict[Path, list[Path]] = field(default_factory=dict)  # a folder, or a photo named on its own
    failures: list[str] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        return [*self.videos, *self.bags, *(file for files in self.albums.values() for file in files)]


def discover(paths: Iterable[Path], *, by_folder: bool = False) -> MediaFiles:
    found = MediaFiles()
    named = list(dict.fromkeys(Path(os.path.normpath(path.expanduser().absolute())) for path in paths))
    # A shell's card/* names the sidecars too. One that is named alone gets its error.
    wanted = [path for path in named if not _is_sidecar(path)] or named
    for path in wanted:
        if os.path.isdir(path):  # noqa: PTH112 (unlike Path.is_dir, it raises nothing)
            if not _add_tree(found, path):
                found.failures.append(
                    f"{path}: there are no videos, photos or bags in this folder. Name another."
                )
        elif path.suffix.lower() in photo.SUFFIXES:
            found.albums.setdefault(path.parent if by_folder else path, []).append(path)
        elif _is_bag(path) or path.name == _BAG_INDEX:
            is_part = _is_split_bag(path.parent, path.name) and path.exists()
            found.bags.append(path.parent if is_part else path)
        else:
            found.videos.append(path)
    found.bags = list(dict.fromkeys(found.bags))
    originals = {_recording_name(path) for path in found.videos if not _is_proxy(path)}
    found.videos = [
        path
        for path in dict.fromkeys(found.videos)
        if not (_is_proxy(path) and _recording_name(path) in originals)
    ]
    return found


def _add_tree(found: MediaFiles, root: Path) -> bool:
    def failed(error: OSError) -> None:
        found.failures.append(str(unreadable(Path(error.filename), error)))

    any_media = False
    visited = set(root.resolve().parents)  # a link may lead in a circle, or up to the whole disk
    for folder, subfolders, names in os.walk(root, onerror=failed, followlinks=True):
        real_folder = Path(folder).resolve()
        is_memory = "memory.json" in names and "tables" in subfolders  # with its own answer pictures
        if is_memory or real_folder in visited:
            subfolders.clear()
            continue
        visited.add(real_folder)
        subfolders[:] = sorted(
            name for name in subfolders if name[0] != "." and name.lower() not in SKIPPED_FOLDERS
        )
        files = [Path(folder, name) for name in sorted(names) if name[0] != "."]
        videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
        photos = [file for file in files if file.suffix.lower() in photo.SUFFIXES]
        bags = [file for file in files if _is_bag(file)]
        bags = [Path(folder)] if _is_split_bag(Path(folder), _BAG_INDEX) else bags
        found.videos += videos
        found.bags += bags
        if photos:
            found.albums[Path(folder)] = photos
        any_media = any_media or bool(videos or photos or bags)
    return any_media


def _is_bag(path: Path) -> bool:
    plain = Path(path.stem) if path.suffix.lower() in PACKED_SUFFIXES else path
    return plain.suffix.lower() in BAG_SUFFIXES


def _is_split_bag(folder: Path, name: str) -> bool:
    """Whether the folder is a ROS 2 bag that this file belongs to."""
    try:
        with (folder / _BAG_INDEX).open("rb") as file:
            index = file.read(10**7)
    except OSError:
        return False
    return b"rosbag2_bagfile_information" in index and (name == _BAG_INDEX or os.fsencode(name) in index)


def _is_sidecar(path: Path) -> bool:
    return path.name.startswith("._") or path.suffix.lower() in SIDECAR_SUFFIXES


def _is_proxy(path: Path) -> bool:
    """GoPro's .LRV, DJI's .LRF, Insta360's LRV_ and Sony's SUB folder hold small copies."""
    in_sony_proxies = path.parts[-3:-1] == ("M4ROOT", "SUB")
    return path.suffix.lower() in (".lrv", ".lrf") or "LRV_" in path.name or in_sony_proxies


def _recording_name(path: Path) -> tuple[Path, str]:
    """What a proxy has in common with its original."""
    if path.parts[-3:-2] == ("M4ROOT",):
        return path.parents[1], re.sub(r"S\d\d$", "", path.stem)
    stem = re.sub(r"^G[LHXS](?=\d{6}$)", "G", path.stem.upper())
    return path.parent, re.sub(r"(?:LRV|VID)_(\d{8}_\d{6})_\d\d", r"\1", stem)
