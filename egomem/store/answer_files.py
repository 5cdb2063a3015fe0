"""What questions leave behind: the answers' pictures, and the terminal's last answer.

All of it can be made again, so every erasure deletes all of it.
"""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from egomem import pictures
from egomem.errors import StoreError
from egomem.records import Pixels, key_of
from egomem.system.access import is_disk_full
from egomem.system.files import move_over

KEPT_PICTURES, JPEG_QUALITY = 1000, 88
KEPT_OUTSIDE_S = 600.0  # those of a read-only memory lie in the user's cache, until they have been looked at


class AnswerFiles:
    def __init__(self, memory: Path) -> None:
        self._memory = memory
        self._outside = user_cache_path("egomem", appauthor=False) / "read-only"
        self._while_read_only = self._outside / key_of("memory", os.fsencode(memory))

    def save_picture(self, name: str, picture: Pixels) -> Path:
        """On a full disk there is no file at that path."""
        data = pictures.encode(picture, "JPEG", JPEG_QUALITY)
        return self._save(f"{name}-{hashlib.sha256(data).hexdigest()[:6]}.jpg", data)

    def save_last_answer(self, data: bytes) -> None:
        self._save("last.json", data)

    def last_answer(self) -> bytes:
        return self._read("last.json")

    def delete_all(self) -> None:
        """Also those of every read-only memory, since one of them may be this one by another path."""
        for home in self._memory, *self._outside.glob("*"):
            if (home / "answers").exists():
                with FileLock(home / "locks/answers"):
                    shutil.rmtree(home / "answers", ignore_errors=True)

    @property
    def _home(self) -> Path:
        return self._memory if os.access(self._memory, os.W_OK) else self._while_read_only

    def _read(self, name: str) -> bytes:
        with suppress(OSError):
            return (self._home / "answers" / name).read_bytes()
        return b""

    def _save(self, name: str, data: bytes) -> Path:
        path = self._home / "answers" / name
        self._drop_stale()
        try:
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._home / "locks/answers"):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.with_name("partial").write_bytes(data)
                move_over(path.with_name("partial"), path)
                _drop_oldest(path.parent, KEPT_PICTURES)
        except OSError as error:
            if is_disk_full(error):
                for useless in path, path.with_name("partial"):  # an older last answer would get the pick
                    useless.unlink(missing_ok=True)
                return path
            raise StoreError(
                f"{path.parent}: cannot save the answer ({error.strerror}). Check its disk."
            ) from error
        return path

    def _drop_stale(self) -> None:
        for path in self._outside.glob("*/answers/*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > KEPT_OUTSIDE_S:
                    path.unlink()


def _drop_oldest(folder: Path, kept: int) -> None:
    if len(os.listdir(folder)) > kept:  # noqa: PTH208 (a tenth of the time that paths take)
        for old in sorted(filter(Path.is_file, folder.iterdir()), key=os.path.getmtime)[: kept // 10]:
            old.unlink()
