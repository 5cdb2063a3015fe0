"""Find the videos, photos and bags under some paths, and say what is left out."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from egomem.records.proxies import is_proxy, recording_name
from egomem.sources import kinds
from egomem.sources.base import unreadable

_BAG_INDEX = "metadata.yaml"
MAX_NAMED_SUFFIXES = 8


class LeftOut:
    def __init__(self) -> None:
        self._paths: dict[str, list[Path]] = defaultdict(list)

    def add(self, path: Path, why: str) -> None:
        self._paths[why].append(path)

    def lines(self) -> list[str]:
        """One for each reason."""
        return [f"Left out {_listed(paths)}: {why}." for why, paths in self._paths.items()]


def _listed(paths: list[Path]) -> str:
    suffixes = sorted({each.suffix for each in paths if each.suffix})[:MAX_NAMED_SUFFIXES]
    endings = f" ({', '.join(suffixes)})" if len(suffixes) > 1 else ""
    return f"{paths[0]} and {len(paths) - 1} more{endings}" if len(paths) > 1 else str(paths[0])


@dataclass
class MediaFiles:
    videos: list[Path] = field(default_factory=list)
    bags: list[Path] = field(default_factory=list)  # files, and folders of split ones
    albums: dict[Path, list[Path]] = field(default_factory=dict)  # a folder, or a photo named on its own
    sidecars: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    left_out: LeftOut = field(default_factory=LeftOut)

    @property
    def files(self) -> list[Path]:
        return [*self.videos, *self.bags, *(file for files in self.albums.values() for file in files)]


def discover(paths: Iterable[Path], *, by_folder: bool = False) -> MediaFiles:
    found = MediaFiles()
    named = list(dict.fromkeys(Path(os.path.normpath(path.expanduser().absolute())) for path in paths))
    # A shell's card/* names the sidecars too. One that is named alone gets its error.
    wanted = [path for path in named if kinds.kind_of(path) != "sidecar"] or named
    for path in wanted:
        if os.path.isdir(path):  # noqa: PTH112 (unlike Path.is_dir, it raises nothing)
            if not _add_tree(found, path):
                cause = "there are no videos, photos or bags in this folder"
                found.failures.append(f"{path}: {cause}. Name another.")
        elif (kind := kinds.kind_of(path)) == "photo":
            found.albums.setdefault(path.parent if by_folder else path, []).append(path)
        elif kind == "bag" or path.name == _BAG_INDEX:
            is_part = _is_split_bag(path.parent, path.name) and path.exists()
            found.bags.append(path.parent if is_part else path)
        elif kind == "raw":
            found.failures.append(f"{path}: egomem cannot read RAW photos. Export it as JPEG.")
        else:
            found.videos.append(path)
    found.bags = list(dict.fromkeys(found.bags))
    _drop_proxies(found)
    return found


def _drop_proxies(found: MediaFiles) -> None:
    videos, found.videos = dict.fromkeys(found.videos), []
    originals = {recording_name(path) for path in videos if not is_proxy(path)}
    for path in videos:
        if is_proxy(path) and recording_name(path) in originals:
            found.left_out.add(path, "a small copy, whose original is there")
        else:
            found.videos.append(path)


def _add_tree(found: MediaFiles, root: Path) -> bool:
    def failed(error: OSError) -> None:
        found.failures.append(str(unreadable(Path(error.filename), error)))

    def is_entered(folder: Path) -> bool:
        if why := kinds.why_no_footage(folder):
            found.left_out.add(folder, f"a folder of {why}. Name it to read it")
        return not (why or kinds.is_of_the_system(folder))

    any_media = False
    visited = set(root.resolve().parents)  # a link may lead in a circle, or up to the whole disk
    for folder, subfolders, names in os.walk(root, onerror=failed, followlinks=True):
        real_folder = Path(folder).resolve()
        is_memory = "memory.json" in names and "tables" in subfolders  # with its own answer pictures
        if is_memory or real_folder in visited:
            subfolders.clear()
            continue
        visited.add(real_folder)
        subfolders[:] = [name for name in sorted(subfolders) if is_entered(Path(folder, name))]
        any_media |= _add_files(found, Path(folder), [name for name in sorted(names) if name[0] != "."])
    return any_media


def _add_files(found: MediaFiles, folder: Path, names: list[str]) -> bool:
    """Returns whether any of them is footage."""
    files: dict[str, list[Path]] = defaultdict(list)
    for path in (folder / name for name in names):
        kind = kinds.kind_of(path)
        if why := kinds.why_no_view(path, kind):
            found.left_out.add(path, why)
        else:
            files[kind].append(path)
    is_one_bag = _is_split_bag(folder, _BAG_INDEX)
    found.videos += files["video"]
    found.bags += [folder] if is_one_bag else files["bag"]
    found.sidecars += files["sidecar"]
    if files["photo"]:
        found.albums[folder] = files["photo"]

    developed = {path.stem for path in files["photo"]}
    for path in files["raw"]:
        if path.stem not in developed:
            found.left_out.add(path, "egomem cannot read RAW photos. Export them as JPEG")
    if not is_one_bag:
        for path in files["other"]:
            found.left_out.add(path, "no video or photo that egomem can read")
    return bool(files["video"] or files["photo"] or files["bag"] or is_one_bag)


def _is_split_bag(folder: Path, name: str) -> bool:
    """Whether the folder is a ROS 2 bag that this file belongs to."""
    try:
        with (folder / _BAG_INDEX).open("rb") as file:
            index = file.read(10**7)
    except OSError:
        return False
    return b"rosbag2_bagfile_information" in index and (name == _BAG_INDEX or os.fsencode(name) in index)
