"""The memory's folder: its stamp, its locks and where things lie in it."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import lance
from filelock import FileLock

from egomem import pictures
from egomem.errors import EgomemError, StoreError
from egomem.lazy import lazy_import
from egomem.records import ModelNames, Pixels, Retention
from egomem.store import schema

lancedb = lazy_import("lancedb")

FORMAT = 2
_OWN_ENTRIES = {"locks", "tables", "answers", "memory.json", "memory.partial"}
INDEX_CACHE_BYTES = 300 * 10**6
KEPT_PICTURES, JPEG_QUALITY = 1000, 88


def size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # another process may be tidying up
                total += Path(parent, name).stat().st_size
    return total


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tables = path / "tables"
        self.answers = path / "answers"
        self.erasing = path / "erasing"
        self._stamp = path / "memory.json"
        self._locks: dict[str, FileLock] = {}

    def stamp(self) -> dict[str, Any] | None:
        """The contents of memory.json, or None where no memory has been created yet."""
        try:
            stamp = dict(json.loads(self._stamp.read_text(encoding="utf-8")))
            newer = stamp["format"] > FORMAT
            if not newer:
                ModelNames(**stamp["models"])
                Retention(**stamp.get("retention", {}))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StoreError(
                f"{self.path}: cannot open the memory ({error.strerror}). Name a folder of your own."
            ) from error
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(
                f"{self._stamp}: the file is damaged. Restore it from a backup, or start a new memory."
            ) from error
        if newer:
            raise StoreError(
                f"{self.path}: a newer egomem wrote this memory (format {stamp['format']}; this one reads "
                f"up to {FORMAT}). Upgrade egomem to open it. Nothing was changed."
            )
        return stamp

    def is_current(self) -> bool:
        """False for a memory of an earlier format, which the next writer migrates."""
        stamp = self.stamp()
        return stamp is None or bool(stamp["format"] == FORMAT)

    def retention(self) -> Retention:
        return Retention(**(self.stamp() or {}).get("retention", {}))

    def check_usable(self) -> None:
        """Refuse to make a memory of a folder that holds something else: it would be made private."""
        if self.stamp() is None and self.path.is_dir():
            names = {entry.name for entry in self.path.iterdir() if not entry.name.startswith(".")}
            if names - _OWN_ENTRIES:
                raise StoreError(
                    f"{self.path}: this folder holds other files and is not a memory. "
                    "Name an empty or new folder."
                )

    def create(self) -> None:
        self.check_usable()
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self.path.chmod(0o700)
        except PermissionError:  # FAT drives have no permissions
            return

    def create_tables(self) -> None:
        """Those that are not there yet."""
        database = lancedb.connect(self.tables)
        for name, columns in schema.TABLES.items():
            database.create_table(name, schema=columns, exist_ok=True)

    def open_table(self, name: str) -> Any:
        """At its latest version, through LanceDB's own engine, which starts in a quarter of the time."""
        return lance.dataset(self.tables / f"{name}.lance", index_cache_size_bytes=INDEX_CACHE_BYTES)

    def table_names(self) -> list[str]:
        """With format 1's `regions`, for as long as that is there."""
        return [*schema.TABLES, *(path.stem for path in self.tables.glob("regions.lance"))]

    def update_stamp(self, **entries: Any) -> None:
        stamp = (self.stamp() or {}) | entries
        partial = self._stamp.with_suffix(".partial")
        with partial.open("w", encoding="utf-8") as file:
            json.dump(stamp, file, indent=2)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self._stamp)

    def lock(self, name: str = "write") -> FileLock:
        """A lock between processes and threads. The system frees it when its holder dies."""
        return self._locks.setdefault(name, FileLock(self.path / "locks" / name))

    def save_picture(self, name: str, picture: Pixels) -> Path:
        """One that an answer points to. The oldest make room."""
        data = pictures.encode(picture, "JPEG", JPEG_QUALITY)
        path = self.answers / f"{name}-{hashlib.sha256(data).hexdigest()[:6]}.jpg"
        with self.explaining("save the answer's picture in"), self.lock("answers"):
            self.answers.mkdir(exist_ok=True)
            partial = self.answers / "partial"
            partial.write_bytes(data)
            partial.replace(path)
            if len(os.listdir(self.answers)) > KEPT_PICTURES:  # noqa: PTH208 (a tenth of the time that paths take)
                oldest_first = sorted(self.answers.iterdir(), key=lambda each: each.stat().st_mtime)
                for old in oldest_first[: KEPT_PICTURES // 10]:
                    old.unlink()
        return path

    @contextmanager
    def explaining(self, action: str) -> Iterator[None]:
        """Turn the errors of Lance, Arrow and the system into one that a user can act on."""
        try:
            yield
        except EgomemError:
            raise
        except (OSError, ValueError, RuntimeError) as error:
            if re.search(r"No space left|quota exceeded|File too large|not enough space", str(error)):
                advice = "the disk is full. Free some space and run the command again; it resumes"
            elif re.search(r"Permission denied|Read-only", str(error)):
                advice = "it is read-only or another user's. Change its permissions, or name another folder"
            else:
                cause = re.split(r", (?:location: )?/|\n", str(error))[0]
                advice = f"{cause}. `egomem doctor` looks for damage"
            raise StoreError(f"{self.path}: cannot {action} the memory: {advice}.") from error
