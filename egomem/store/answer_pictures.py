"""The pictures that answers point to."""

import hashlib
import os
import shutil
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from egomem import pictures
from egomem.records import Pixels, key_of

KEPT_PICTURES, JPEG_QUALITY = 1000, 88


def save(memory: Path, name: str, picture: Pixels) -> Path:
    """The oldest make room."""
    home = memory if os.access(memory, os.W_OK) else _cache_for(memory)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home / "answers"
    data = pictures.encode(picture, "JPEG", JPEG_QUALITY)
    path = folder / f"{name}-{hashlib.sha256(data).hexdigest()[:6]}.jpg"
    with _lock(home):
        folder.mkdir(exist_ok=True)
        partial = folder / "partial"
        partial.write_bytes(data)
        partial.replace(path)
        if len(os.listdir(folder)) > KEPT_PICTURES:  # noqa: PTH208 (a tenth of the time that paths take)
            oldest_first = sorted(folder.iterdir(), key=lambda each: each.stat().st_mtime)
            for old in oldest_first[: KEPT_PICTURES // 10]:
                old.unlink()
    return path


def delete_all(memory: Path) -> None:
    for home in memory, _cache_for(memory):
        if (home / "answers").exists():
            with _lock(home):
                shutil.rmtree(home / "answers", ignore_errors=True)


def _cache_for(memory: Path) -> Path:
    """Where they go while the memory is read-only."""
    return user_cache_path("egomem", appauthor=False) / "read-only" / key_of("memory", os.fsencode(memory))


def _lock(home: Path) -> FileLock:
    return FileLock(home / "locks" / "answers")
