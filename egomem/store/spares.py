"""A second copy of each recording's row, without which its frames would have no clock and no file."""

from contextlib import suppress

import pyarrow as pa

from egomem.records import RecordingRow
from egomem.store.folder import Folder
from egomem.store.rows import as_file, from_file, recording_rows, recordings_from
from egomem.system.files import write_durably


def save(folder: Folder, recording: RecordingRow) -> None:
    write_durably(folder.spare / f"{recording.id}.arrow", as_file(recording_rows([recording])))


def remove(folder: Folder, recording_id: str) -> None:
    (folder.spare / f"{recording_id}.arrow").unlink(missing_ok=True)


def load(folder: Folder) -> list[RecordingRow]:
    """Those that can be read."""
    recordings: list[RecordingRow] = []
    for path in folder.spare.glob("*.arrow"):
        with suppress(OSError, ValueError, OverflowError, KeyError, TypeError, pa.ArrowException):
            recordings += (
                each for each in recordings_from(from_file(path.read_bytes())) if each.id == path.stem
            )
    return recordings


def ids(folder: Folder) -> set[str]:
    """A copy is saved after its row and removed before it, so a sound table has all of these."""
    names = (path.stem for path in folder.spare.glob("*.arrow"))
    return set(filter(str.isalnum, names))  # macOS and sync programs put files of their own beside them
