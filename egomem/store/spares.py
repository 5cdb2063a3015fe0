"""A second copy of each recording's row, without which its frames would have no clock and no file."""

from contextlib import suppress

import pyarrow as pa

from egomem.records import Recording
from egomem.store import schema
from egomem.store.disk import write_durably
from egomem.store.folder import Folder


def save(folder: Folder, recording: Recording) -> None:
    write_durably(folder.spare / f"{recording.id}.arrow", schema.as_file(schema.recording_rows([recording])))


def remove(folder: Folder, recording_id: str) -> None:
    (folder.spare / f"{recording_id}.arrow").unlink(missing_ok=True)


def load(folder: Folder) -> list[Recording]:
    """Those that can be read."""
    recordings: list[Recording] = []
    for path in folder.spare.glob("*.arrow"):
        with suppress(OSError, pa.ArrowException):
            rows = schema.from_file(path.read_bytes()).to_pylist()
            recordings += map(schema.recording_from, rows)
    return recordings
