"""What every kind of source has in common."""

import errno
import hashlib
import math
import secrets
import stat
import sys
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from egomem.errors import InputError
from egomem.records import Frame, RecordingRow
from egomem.system.access import full_disk_access

ID_CHARS = 12
_SAMPLES, _SAMPLE_BYTES = 32, 64 * 1024
_BLANK_BYTES = 4096


@dataclass(frozen=True)
class Sampling:
    """Which frames a source delivers, and how large."""

    long_side_px: int
    interval_s: float = 1.0  # of real time
    sharpest: bool = False  # decode every frame, and take each interval's sharpest

    def slot(self, recording: RecordingRow, offset_s: float) -> int:
        """The interval that an offset lies in. It depends on no other frame, so a resumed run agrees."""
        return math.floor(recording.elapsed_s(offset_s) / self.interval_s + 1e-3)

    def fitted(self, width: float, height: float) -> tuple[int, int]:
        scale = min(1.0, self.long_side_px / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))


class Source(Protocol):
    recording: RecordingRow
    warnings: list[str]  # what the user should know about it, complete once its frames have been read

    @property
    def can_seek(self) -> bool:
        """Whether starting late costs no more than starting at the beginning."""

    def frames(self, sampling: Sampling, from_s: float = 0.0) -> Iterator[Frame]:
        """The sampled frames at and after `from_s`, in order."""


def fingerprint(path: Path, first_bytes: int | None = None) -> str:
    """Identify a file by its size and by samples from all over it: hashing a whole card takes minutes."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path}: this is not an ordinary file. Save it as one first.")
        if status.st_size == 0:
            raise InputError(f"{path}: the file is empty. Copy it from the camera again.")
        size = first_bytes or status.st_size
        digest = hashlib.sha256(str(size).encode())
        last = max(0, size - _SAMPLE_BYTES)
        with path.open("rb") as file:
            for position in sorted({last * number // (_SAMPLES - 1) for number in range(_SAMPLES)}):
                file.seek(position)
                digest.update(file.read(min(size, _SAMPLE_BYTES)))
    except OSError as error:
        raise unreadable(path, error) from error
    return digest.hexdigest()[:ID_CHARS]


def written_part(path: Path, size_bytes: int) -> tuple[int, str] | None:
    """Its length and fingerprint, if a file ends in zeros. A stalled copy that reserved its size does."""
    with path.open("rb") as file:

        def is_blank_from(position: int) -> bool:
            file.seek(position)
            return not file.read(_BLANK_BYTES).strip(b"\0")

        if size_bytes < _BLANK_BYTES or not is_blank_from(size_bytes - _BLANK_BYTES):
            return None
        length = bisect_left(range(size_bytes - _BLANK_BYTES), True, key=is_blank_from)
    return (length, fingerprint(path, length)) if length >= _BLANK_BYTES else None


def new_id() -> str:
    """For a recording that has no file."""
    return secrets.token_hex(ID_CHARS // 2)


def combined(*fingerprints: str) -> str:
    return hashlib.sha256(" ".join(fingerprints).encode()).hexdigest()[:ID_CHARS]


def unreadable(path: Path, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path}: there is no such file. Check the name, and that its drive is plugged in.")
    if sys.platform == "darwin" and error.errno == errno.EPERM:
        return InputError(f"{path}: macOS blocks access to it. {full_disk_access()}")
    return InputError(f"{path}: cannot read it ({error.strerror}). Check its permissions and its drive.")


def require_present(path: Path, identity: str, size_bytes: int | None = None) -> None:
    """To a reader, a card that is pulled can look like a file that ends, or like a damaged one."""
    with suppress(InputError):
        if fingerprint(path, size_bytes) == identity:
            return
    raise InputError(
        f"{path}: it vanished or changed while it was being read. Plug its drive in, and run the same "
        "command again, which goes on from there."
    )
