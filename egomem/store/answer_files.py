"""What questions leave behind: the answers' pictures, the judge's vectors, and the terminal's last answer.

All of it can be made again, so every erasure deletes all of it.
"""

import hashlib
import os
import shutil
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from egomem import pictures
from egomem.records import Floats, Pixels, key_of

KEPT_PICTURES, JPEG_QUALITY = 1000, 88
KEPT_VECTORS = 10_000
LAST_ANSWER = Path("answers", "last.json")


def save_picture(memory: Path, name: str, picture: Pixels) -> Path:
    data = pictures.encode(picture, "JPEG", JPEG_QUALITY)
    file = Path("answers", f"{name}-{hashlib.sha256(data).hexdigest()[:6]}.jpg")
    return _save(memory, file, data, KEPT_PICTURES)


def save_vector(memory: Path, key: str, vector: Floats) -> None:
    _save(memory, _vector_file(key), vector.astype("<f2").tobytes(), KEPT_VECTORS)


def kept_vector(memory: Path, key: str) -> Floats | None:
    """None too for one that a power cut has spoilt, which is then no unit vector."""
    try:
        vector = np.fromfile(_home(memory) / _vector_file(key), "<f2").astype(np.float32)
    except OSError:
        return None
    return vector if np.isclose(vector @ vector, 1, atol=1e-3) else None


def save_last_answer(memory: Path, data: bytes) -> None:
    _save(memory, LAST_ANSWER, data, KEPT_PICTURES)


def last_answer(memory: Path) -> bytes | None:
    try:
        return (_home(memory) / LAST_ANSWER).read_bytes()
    except OSError:
        return None


def delete_all(memory: Path) -> None:
    for home in memory, _cache_for(memory):
        if (home / "answers").exists():
            with _lock(home):
                shutil.rmtree(home / "answers", ignore_errors=True)


def _save(memory: Path, file: Path, data: bytes, kept: int) -> Path:
    """The oldest files of its folder make room."""
    home = _home(memory)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home / file.parent
    with _lock(home):
        folder.mkdir(parents=True, exist_ok=True)
        partial = folder / "partial"
        partial.write_bytes(data)
        partial.replace(home / file)
        if len(os.listdir(folder)) > kept:  # noqa: PTH208 (a tenth of the time that paths take)
            oldest_first = sorted(filter(Path.is_file, folder.iterdir()), key=os.path.getmtime)
            for old in oldest_first[: kept // 10]:
                old.unlink()
    return home / file


def _vector_file(key: str) -> Path:
    return Path("answers", "vectors", key)


def _home(memory: Path) -> Path:
    return memory if os.access(memory, os.W_OK) else _cache_for(memory)


def _cache_for(memory: Path) -> Path:
    """Where they go while the memory is read-only."""
    return user_cache_path("egomem", appauthor=False) / "read-only" / key_of("memory", os.fsencode(memory))


def _lock(home: Path) -> FileLock:
    return FileLock(home / "locks" / "answers")
