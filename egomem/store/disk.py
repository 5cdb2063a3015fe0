"""Files that survive a power cut, and room that is set aside for when the disk is full."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

MIN_RESERVE_BYTES = 2**18  # enough to record an erasure and to hide its rows
NEARLY_FULL_BYTES = 10**9


def size_of(folder: Path) -> int:
    return sum(_file_sizes(folder))


def write_durably(path: Path, data: bytes) -> None:
    """After a power cut the file is the old one or the new one, and once this returns it is the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
    sync_names(path.parent)


def sync_names(folder: Path) -> None:
    if sys.platform == "win32":  # which cannot open a folder, and journals its names
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def keep_reserve(reserve: Path, tables: Path) -> None:
    """Erasing rewrites one file at a time, so on a disk that is filling up the largest must fit once more."""
    with suppress(OSError):  # as much as there is room for
        wanted = MIN_RESERVE_BYTES
        held = reserve.stat().st_size if reserve.exists() else 0
        if shutil.disk_usage(tables).free + held < NEARLY_FULL_BYTES:
            wanted += max(_file_sizes(tables), default=0)
        if held > wanted:
            os.truncate(reserve, wanted)
        for at in range(held, wanted, MIN_RESERVE_BYTES):
            with reserve.open("ab") as file:
                file.write(os.urandom(min(MIN_RESERVE_BYTES, wanted - at)))  # zeros may take no room


def _file_sizes(folder: Path) -> list[int]:
    sizes = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # another process may be tidying up
                sizes.append(Path(parent, name).stat().st_size)
    return sizes
