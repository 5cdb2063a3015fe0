"""Files and folders that appear whole or not at all, even after a power cut."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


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
        os.fsync(file.fileno())
    partial.replace(path)
    sync_names(path.parent)


def is_new_or_empty(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """An empty folder to fill, which then takes the place of a new or empty one."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
        (filled := Path(scratch, "filled")).mkdir(mode=0o700)
        yield filled
        if folder.exists():
            folder.rmdir()
        filled.rename(folder)
    sync_names(folder.parent)


def sync_names(folder: Path) -> None:
    if sys.platform == "win32":  # which cannot open a folder, and journals its names
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def file_sizes(folder: Path) -> list[int]:
    sizes = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # another process may be tidying up
                sizes.append(Path(parent, name).stat().st_size)
    return sizes
