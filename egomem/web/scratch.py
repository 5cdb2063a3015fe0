"""Temporary folders for photos and clips, which must not outlast the server, however it ends."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

_PREFIX = "egomem-page-"
_OWN_PREFIX = f"{_PREFIX}{os.getpid()}-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """It is locked while it is in use. The system releases the lock of a process that is killed."""
    with TemporaryDirectory(prefix=_OWN_PREFIX) as folder, FileLock(Path(folder, "lock")):
        yield Path(folder)


def remove_own() -> None:
    """For a process that is about to end in the middle of its requests."""
    for folder in Path(gettempdir()).glob(f"{_OWN_PREFIX}*"):
        shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned() -> None:
    """What a killed server left behind."""
    for lock in Path(gettempdir()).glob(f"{_PREFIX}*/lock"):
        with suppress(OSError):  # it is in use, or another user's
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent)
