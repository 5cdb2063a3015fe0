"""Notice a prepared model's file that is gone or changed. Garbled weights would load, and give wrong vectors.

Reading a gigabyte would delay every question, so a file is read only when its size or its time has changed.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from egomem.system.files import sync, write_durably

_LIST = "checksums.json"


@dataclass(frozen=True)
class _File:
    name: str
    size: int
    modified_ns: int
    sha256: str


def record(folder: Path) -> None:
    """List the folder's files as they are now. An archive of vectors has a checksum of its own."""
    files = []
    for path in sorted(each for each in folder.rglob("*") if each.is_file() and each.suffix != ".npz"):
        with path.open("rb+") as file:
            sync(file.fileno())  # or a power cut could leave zeros, with the right size and time
        status, name = path.stat(), path.relative_to(folder).as_posix()
        files.append(_File(name, status.st_size, status.st_mtime_ns, sha256_of(path)))
    _write_list(folder, files)


def discard(folder: Path) -> None:
    (folder / _LIST).unlink(missing_ok=True)


def match(folder: Path) -> bool:
    """Whether the files are listed, and as they were then."""
    try:
        listed = [_File(**each) for each in json.loads((folder / _LIST).read_bytes())]
        found = [_as_it_is_now(each, folder / each.name) for each in listed]
    except (OSError, ValueError, TypeError):
        return False
    if [each.sha256 for each in found] != [each.sha256 for each in listed]:
        return False
    if found != listed:  # as after copying the cache
        with suppress(OSError):  # a read-only cache only costs time
            _write_list(folder, found)
    return True


def _as_it_is_now(listed: _File, path: Path) -> _File:
    status = path.stat()
    found = replace(listed, size=status.st_size, modified_ns=status.st_mtime_ns)
    return listed if found == listed else replace(found, sha256=sha256_of(path))


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write_list(folder: Path, files: list[_File]) -> None:
    write_durably(folder / _LIST, json.dumps([asdict(each) for each in files]).encode())
