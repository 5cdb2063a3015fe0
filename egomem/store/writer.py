"""Writes to the tables, through LanceDB.

A batch goes to `regions`, then `frames`, and counts once the recording's `stored_until_s` has moved past it.
Readers ignore later rows and a resumed ingest removes them, so a crash between the three leaves no trace.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import lancedb
from lancedb.expr import col, lit

from egomem.errors import StoreError
from egomem.records import Keyframe, ModelNames, Recording
from egomem.store import schema
from egomem.store.folder import Folder


class Writer:
    """Creates the memory if there is none."""

    def __init__(self, folder: Folder, models: ModelNames) -> None:
        self.folder = folder
        with folder.explaining("create"):
            folder.create()
        with self.writing():
            self._database = lancedb.connect(folder.tables)
            if folder.stamp() is None:
                for name, columns in schema.TABLES.items():
                    self._database.create_table(name, schema=columns, exist_ok=True)
                folder.write_stamp(models)  # last: a memory with a stamp has its tables
            elif folder.models() != models:
                raise StoreError(f"{folder.path}: other models filled this memory. Name a new folder.")

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.folder.explaining("write to"), self.folder.lock():
            yield

    def table(self, name: str) -> Any:
        return self._database.open_table(name)

    def put(self, *recordings: Recording) -> None:
        with self.writing():
            merge = self.table("recordings").merge_insert("id")
            rows = schema.recording_rows(list(recordings))
            merge.when_matched_update_all().when_not_matched_insert_all().execute(rows)

    def append(self, recording: Recording, keyframes: list[Keyframe]) -> None:
        """Store a batch. `recording` already counts it."""
        with self.writing():
            if keyframes:
                self.table("regions").add(schema.region_rows(recording.id, keyframes))
                self.table("frames").add(schema.frame_rows(recording.id, keyframes))
            self.put(recording)

    def drop_uncommitted(self, recording: Recording) -> None:
        until_s = -1.0 if recording.stored_until_s is None else recording.stored_until_s
        uncommitted = (col("recording_id") == lit(recording.id)) & (col("offset_s") > lit(until_s))
        with self.writing():
            for name in ("regions", "frames"):
                self.table(name).delete(uncommitted)
