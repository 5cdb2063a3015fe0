"""The memory's folder: its stamp, its locks and where things lie in it."""

import json
import os
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import lance
import pyarrow as pa
from filelock import FileLock

from egomem.errors import EgomemError, StoreError
from egomem.records import ModelNames, Ranges, Retention
from egomem.store import schema
from egomem.store.answer_files import AnswerFiles
from egomem.system.access import is_disk_full, refusal
from egomem.system.files import contents_of, write_durably
from egomem.system.lazy import lazy_import

lancedb = lazy_import("lancedb")

FORMAT = 4
_OWN_ENTRIES = {"locks", "tables", "answers", "spare", "reserve", "uploads", "memory.json", "memory.partial"}
INDEX_CACHE_BYTES = 300 * 10**6
LANCE_OPTIONS: dict[str, Any] = {
    "storage_options": {"local_fsync": "true"},
    # Writers hold the memory's lock. Lance's own guard is a hard link, which exFAT does not have.
    "commit_lock": lambda version: nullcontext(),
}
LATEST_VERSION = "_versions/latest_version_hint.json"  # which Lance writes after each commit


class DamageError(StoreError):
    """A memory that has to be repaired."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}. `egomem doctor --repair` keeps all that can be read.")


class FullDiskError(StoreError):
    """A write that found no room."""


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tables = path / "tables"
        self.answers = AnswerFiles(path)
        self.spare = path / "spare"
        self.reserve = path / "reserve"
        self.erasing = path / "erasing"
        self.purging = path / "purging"
        self.repairing = path / "repairing"
        self.set_aside = path / "set-aside"
        self.uploads = path / "uploads"
        self.stamp_copies = path / "memory.json", self.spare / "memory.json"
        self._locks: dict[str, FileLock] = {}

    # The stamp

    def stamp(self) -> dict[str, Any] | None:
        """The contents of memory.json, or None where no memory has been created yet."""
        for copy in self.stamp_copies:
            if stamp := self.read_stamp(copy):
                return stamp
        if self.stamp_copies[0].exists() or any(self.tables.glob("*.lance/data/*")):
            # Another process may have created the memory just now.
            if stamp := self.read_stamp(self.stamp_copies[0]):
                return stamp
            raise DamageError(self.stamp_copies[0], "the file is damaged or missing")
        return None

    def read_stamp(self, copy: Path) -> dict[str, Any] | None:
        """None if that copy is missing or damaged."""
        try:
            stamp = dict(json.loads(copy.read_text(encoding="utf-8")))
            newer = stamp["format"] > FORMAT
            if not newer:
                ModelNames.in_stamp(stamp)
                Retention(**stamp.get("retention", {}))
                _pauses_in(stamp)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None
        except OSError as error:
            cause = refusal(error) or f"{error.strerror}. Name a folder of your own."
            raise StoreError(f"{self.path}: cannot open the memory: {cause}") from error
        if newer:
            raise StoreError(
                f"{self.path}: a newer egomem wrote this memory (format {stamp['format']}; this one reads "
                f"up to {FORMAT}). Upgrade egomem to open it. Nothing was changed."
            )
        return stamp

    def write_stamp(self, stamp: dict[str, Any]) -> None:
        for copy in self.stamp_copies:
            write_durably(copy, json.dumps(stamp, indent=2).encode())

    def update_stamp(self, **entries: Any) -> None:
        self.write_stamp((self.stamp() or {}) | entries)

    def format(self) -> int:
        """The next writer migrates a memory of an earlier one."""
        return int((self.stamp() or {}).get("format", FORMAT))

    def retention(self) -> Retention:
        return Retention(**(self.stamp() or {}).get("retention", {}))

    def pauses(self) -> Ranges:
        """From and until when nothing is stored, in seconds since 1970."""
        return _pauses_in(self.stamp() or {})

    def deletions(self) -> list[tuple[str, str]]:
        """A table and a condition for each deletion whose rows may still lie in an old file."""
        return [(table, where) for table, where in (self.stamp() or {}).get("deletions", [])]

    @property
    def is_erasing(self) -> bool:
        return self.erasing.exists() or self.purging.exists()

    def erasures(self) -> int:
        """How many there have been. By this a reader notices one that overtook it."""
        return int((self.stamp() or {}).get("erasures", 0))

    # The folder

    @property
    def is_read_only(self) -> bool:
        return self.path.exists() and not os.access(self.path, os.W_OK)

    def check_usable(self) -> None:
        """Refuse to make a memory of a folder that holds something else: it would be made private."""
        if self.stamp() is None and self.path.is_dir() and contents_of(self.path) - _OWN_ENTRIES:
            raise StoreError(
                f"{self.path}: this folder holds other files and is not a memory. Name an empty or new "
                "folder."
            )

    def create(self) -> None:
        self.check_usable()
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(PermissionError):  # FAT drives have no permissions
            self.path.chmod(self.path.stat().st_mode & 0o700)

    def lock(self, name: str = "write") -> FileLock:
        """A lock between processes and threads. The system frees it when its holder dies."""
        return self._locks.setdefault(name, FileLock(self.path / "locks" / name))

    # The tables

    def table_path(self, name: str) -> Path:
        return self.tables / f"{name}.lance"

    def table_names(self) -> list[str]:
        """Those of the memory's format."""
        later = [
            name for number in range(self.format(), FORMAT) for name in schema.ADDED_IN_FORMAT[number + 1]
        ]
        return [name for name in schema.TABLES if name not in later]

    def create_tables(self, *names: str) -> None:
        """Unless they hold something. They are made elsewhere, since LanceDB cannot make one on exFAT."""
        with TemporaryDirectory() as scratch:
            database = lancedb.connect(scratch)
            for name in names:
                if not any(self.table_path(name).glob("data/*")):
                    database.create_table(name, schema=schema.TABLES[name])
            for file in sorted(filter(Path.is_file, Path(scratch).rglob("*"))):
                write_durably(self.tables / file.relative_to(scratch), file.read_bytes())

    def latest_version(self, name: str) -> int:
        """As Lance noted it after the last commit, or 0."""
        try:
            return int(json.loads((self.table_path(name) / LATEST_VERSION).read_bytes())["version"])
        except PermissionError:  # Lance would say that the table is missing
            raise
        except (OSError, ValueError, KeyError, TypeError):
            return 0

    def open_table(self, name: str) -> Any:
        """At its latest version, through LanceDB's own engine, which starts in a quarter of the time."""
        committed = self.latest_version(name)
        table = lance.dataset(
            self.table_path(name), index_cache_size_bytes=INDEX_CACHE_BYTES, **LANCE_OPTIONS
        )
        if table.version < committed:  # Lance goes back to an earlier version without a word
            raise DamageError(self.path, f"the latest version of its table of {name} is missing")
        return table

    @contextmanager
    def explaining(self, action: str) -> Iterator[None]:
        """Turn the errors of Lance, Arrow and the system into one that a user can act on."""
        try:
            yield
        except BaseException as error:
            raise_if_interrupted(error)
            if isinstance(error, EgomemError) or not is_from_storage(error):
                raise
            if cause := refusal(error):
                kind = FullDiskError if is_disk_full(error) else StoreError
                raise kind(f"{self.path}: cannot {action} the memory: {cause}") from error
            cause = re.split(r", (?:location: )?/|\n", str(error))[0]
            raise DamageError(self.path, f"cannot {action} the memory: {cause}") from error


def _pauses_in(stamp: dict[str, Any]) -> Ranges:
    return tuple((float(first), float(last)) for first, last in stamp.get("pauses", []))


def raise_if_interrupted(error: BaseException) -> None:
    """A Ctrl-C that comes while Lance calls back into Python survives only in the text of its error."""
    if isinstance(error, Exception) and KeyboardInterrupt.__name__ in str(error):
        raise KeyboardInterrupt from error


def is_from_storage(error: BaseException) -> bool:
    """Lance raises the same kinds of error as a fault of ours would, so it is known by where they arise."""
    if isinstance(error, OSError | StoreError | pa.ArrowException):
        return True
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
    is_failure = isinstance(error, Exception) or type(error).__name__ == "PanicException"
    return is_failure and any(module.startswith(("lance", "pyarrow")) for module in modules)
