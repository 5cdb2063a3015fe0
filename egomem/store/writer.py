"""Writes to the tables, through LanceDB. Every write holds the memory's lock.

A batch goes to `regions`, then `frames`, and counts once the recording's `stored_until_s` has moved past it.
Readers ignore later rows and a resumed ingest removes them, so a crash between the three leaves no trace.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import lancedb
import pyarrow as pa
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

    def stored(self, ids: Iterable[str] | None = None) -> dict[str, Recording]:
        """The recordings as they are now, forgotten ones included."""
        with self.writing():
            query = self.table("recordings").search().limit(None)
            query = query if ids is None else query.where(col("id").isin([*ids, ""]))
            return {row["id"]: schema.recording_from(row) for row in query.to_arrow().to_pylist()}

    def put(self, *recordings: Recording) -> None:
        if recordings:
            with self.writing():
                merge = self.table("recordings").merge_insert("id")
                rows = schema.recording_rows(list(recordings))
                merge.when_matched_update_all().when_not_matched_insert_all().execute(rows)

    def update(self, ids: Iterable[str], change: Callable[[Recording], Recording]) -> list[Recording]:
        """Change recordings as they are now, so that what another process has written is kept."""
        with self.writing():
            changed = [change(each) for each in self.stored(ids).values() if not each.forgotten]
            self.put(*changed)
        return changed

    def append(self, recording_id: str, keyframes: list[Keyframe], **changes: Any) -> Recording:
        """Commit a batch, less whatever the user has forgotten in the meantime."""
        with self.writing():
            recording = self.stored([recording_id])[recording_id]
            if recording.forgotten:
                return recording
            if kept := [each for each in keyframes if not recording.is_erased(each.offset_s)]:
                if any(len(each.regions.vectors) for each in kept):
                    self.table("regions").add(schema.region_rows(recording_id, kept))
                self.table("frames").add(schema.frame_rows(recording_id, kept))
                recording = replace(
                    recording,
                    stored_until_s=kept[-1].offset_s,
                    duration_s=max(recording.duration_s, kept[-1].offset_s),
                    frames=recording.frames + len(kept),
                )
            recording = replace(recording, **changes)
            self.put(recording)
        return recording

    def add(self, name: str, rows: list[dict[str, Any]]) -> None:
        if rows:
            with self.writing():
                self.table(name).add(pa.Table.from_pylist(rows, schema.TABLES[name]))

    def delete_frames(
        self,
        recording_id: str,
        first_s: float,
        last_s: float = 1e18,
        tables: Iterable[str] = schema.FOOTAGE_TABLES,
    ) -> None:
        """Hide the rows of these offsets, both included. Their bytes stay until the tables are compacted."""
        with self.writing():
            for name in tables:
                self.table(name).delete(offsets_of(recording_id, first_s, last_s))

    def drop_uncommitted(self, recording: Recording) -> None:
        until_s = recording.stored_until_s
        self.delete_frames(
            recording.id, -1.0 if until_s is None else until_s + 1e-7, tables=("regions", "frames")
        )

    def remove(self, recording_id: str) -> None:
        """Take a recording out, so that it can be ingested afresh."""
        with self.writing():
            self.table("recordings").delete(col("id") == lit(recording_id))
            self.delete_frames(recording_id, -1.0)


def offsets_of(recording_id: str, first_s: float, last_s: float) -> Any:
    first, last = (lit(float(min(max(each, -1.0), 1e18))) for each in (first_s, last_s))
    return (col("recording_id") == lit(recording_id)) & (col("offset_s") >= first) & (col("offset_s") <= last)
