"""Files and folders that appear whole or not at all, even after a power cut."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform == "darwin":
    import fcntl

UNFINISHED = "egomem-unfinished"
_WINDOWS_WAITS_S = 0.02, 0.05, 0.1, 0.3, 0.6
_NO_CONTENT = {UNFINISHED, "lost+found", "System Volume Information", "$RECYCLE.BIN"}


def size_of(folder: Path) -> int:
    return sum(file_sizes(folder))


def write_durably(path: Path, data: bytes) -> None:
    """After a power cut the file is the old one or the new one, and once this returns it is the new one."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.touch(mode=0o600)
    with partial.open("wb") as file:
        file.write(data)
        file.flush()
        sync(file.fileno())
    move_over(partial, path)
    sync_names(path.parent)


def sync(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's own cache. Not every file system there can do more."""
    if sys.platform == "darwin":
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def move_over(new: Path, old: Path) -> None:
    """Windows refuses for as long as a reader or a virus scanner holds either file."""
    for wait_s in _WINDOWS_WAITS_S if sys.platform == "win32" else ():
        with suppress(PermissionError):
            new.replace(old)
            return
        time.sleep(wait_s)
    new.replace(old)


def contents_of(folder: Path) -> set[str]:
    """Less what a system puts on an empty drive, and what a killed `staged` has left."""
    return {name for entry in folder.iterdir() if not (name := entry.name).startswith(".")} - _NO_CONTENT


def is_new_or_empty(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not contents_of(folder))


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A folder to fill, whose entries then move into a new or empty one.

    It lies inside that one, which may be the root of a drive. Its files move last, since they tell what the
    folders hold.
    """
    is_new, filled = not folder.exists(), folder / UNFINISHED
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.rmtree(filled, ignore_errors=True)
    try:
        filled.mkdir(mode=0o700)
        yield filled
        for entry in sorted(filled.iterdir(), key=Path.is_file):
            entry.rename(folder / entry.name)
    finally:
        shutil.rmtree(filled, ignore_errors=True)
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
    sync_names(folder)


def sync_names(folder: Path) -> None:
    if sys.platform == "win32":  # which cannot open a folder, and journals its names
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)


def file_sizes(folder: Path) -> list[int]:
    sizes = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # another process may be tidying up
                sizes.append(Path(parent, name).stat().st_size)
    return sizes
