"""What questions leave behind: the answers' pictures, and the terminal's last answer.

All of it can be made again, so every erasure deletes all of it.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from egomem import pictures
from egomem.errors import StoreError
from egomem.records import Pixels, key_of
from egomem.system.files import move_over

KEPT_PICTURES, JPEG_QUALITY = 1000, 88


class AnswerFiles:
    def __init__(self, memory: Path) -> None:
        self._memory = memory
        cache = user_cache_path("egomem", appauthor=False)
        self._while_read_only = cache / "read-only" / key_of("memory", os.fsencode(memory))

    def save_picture(self, name: str, picture: Pixels) -> Path:
        data = pictures.encode(picture, "JPEG", JPEG_QUALITY)
        return self._save(f"{name}-{hashlib.sha256(data).hexdigest()[:6]}.jpg", data)

    def save_last_answer(self, data: bytes) -> None:
        self._save("last.json", data)

    def last_answer(self) -> bytes:
        return self._read("last.json")

    def delete_all(self) -> None:
        for home in self._memory, self._while_read_only:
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
        try:
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._home / "locks/answers"):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.with_name("partial").write_bytes(data)
                move_over(path.with_name("partial"), path)
                _drop_oldest(path.parent, KEPT_PICTURES)
        except OSError as error:
            raise StoreError(
                f"{path.parent}: cannot save the answer ({error.strerror}). Check its disk."
            ) from error
        return path


def _drop_oldest(folder: Path, kept: int) -> None:
    if len(os.listdir(folder)) > kept:  # noqa: PTH208 (a tenth of the time that paths take)
        for old in sorted(filter(Path.is_file, folder.iterdir()), key=os.path.getmtime)[: kept // 10]:
            old.unlink()
