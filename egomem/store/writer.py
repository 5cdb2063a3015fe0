"""Writes to the tables, through LanceDB. Every write holds the memory's lock.

A batch goes to `objects`, `views` and `frames`, and counts once the recording's `stored_until_s` has moved
past it. Readers ignore later rows and a resumed ingest removes them, so a crash in between leaves no trace.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import lancedb
import pyarrow as pa
from lancedb.expr import col, lit

from egomem.errors import StoreError
from egomem.records import DESCRIBE, Batch, Exemplars, ModelNames, Objects, Recording
from egomem.store import migrations, schema
from egomem.store.folder import Folder


class Writer:
    """Creates the memory if there is none, and migrates one of an earlier format."""

    def __init__(self, folder: Folder, models: ModelNames) -> None:
        self.folder = folder
        with folder.explaining("create"):
            folder.create()
        with self.writing():
            self._database = lancedb.connect(folder.tables)
            if (stamp := folder.stamp()) is None:
                self.create_tables()
                folder.write_stamp(models)  # last: a memory with a stamp has its tables
            elif folder.models() != models:
                raise StoreError(f"{folder.path}: other models filled this memory. Name a new folder.")
            else:
                migrations.migrate(self, stamp["format"])

    def create_tables(self) -> None:
        """Those that are not there yet."""
        for name, columns in schema.TABLES.items():
            self._database.create_table(name, schema=columns, exist_ok=True)

    def table_names(self) -> list[str]:
        """With format 1's `regions`, for as long as that is there."""
        return [*schema.TABLES, *(path.stem for path in self.folder.tables.glob("regions.lance"))]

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

    def open_objects(self, recording: Recording, after_s: float | None) -> Exemplars:
        """Those that can take views from frames after that offset."""
        wanted = (col("recording_id") == lit(recording.id)) & (col("until_s") >= lit(float(after_s or 0)))
        with self.writing():
            query = self.table("objects").search().where(wanted).select(schema.EXEMPLAR_COLUMNS)
            return schema.exemplars_from(query.limit(None).to_arrow())

    def append(
        self, grouped: Recording, batch: Batch, change: Callable[[Recording], Recording] | None = None
    ) -> Recording:
        """Commit a batch, and a change to its recording, less whatever has been forgotten in the meantime.

        `grouped` is the recording as it was when its open objects were read.
        """
        with self.writing():
            recording = self.stored([grouped.id])[grouped.id]
            if recording.forgotten:
                return recording
            if batch.objects:
                objects = Objects.joined(batch.objects)
                self._add_objects(objects[[not recording.is_erased(each) for each in objects.offsets_s]])
            if views := [each for each in batch.views if not recording.is_erased(each.offset_s)]:
                self.table("views").add(schema.view_rows(recording.id, views))
            if kept := [each for each in batch.keyframes if not recording.is_erased(each.offset_s)]:
                self.table("frames").add(schema.frame_rows(recording.id, kept))
                recording = replace(
                    recording,
                    stored_until_s=kept[-1].offset_s,
                    duration_s=max(recording.duration_s, kept[-1].offset_s),
                    frames=recording.frames + len(kept),
                )
            recording = change(recording) if change else recording
            if recording.erased_s != grouped.erased_s:  # these views may be of objects that went with it
                recording = recording.with_pass(DESCRIBE, 0.0)
            self.put(recording)
        return recording

    def _add_objects(self, objects: Objects) -> None:
        if len(objects):
            rows, table = schema.object_rows(objects), self.table("objects")
            is_first = table.schema.field("scene") == schema.OBJECTS.field("scene")
            table.add(rows, mode="overwrite" if is_first else "append")

    def add(self, name: str, rows: list[dict[str, Any]]) -> None:
        if rows:
            with self.writing():
                self.table(name).add(pa.Table.from_pylist(rows, schema.TABLES[name]))

    def delete_frames(
        self,
        recording_id: str,
        first_s: float,
        last_s: float = 1e18,
        tables: Collection[str] | None = None,
    ) -> None:
        """Hide the rows of these offsets, both included. Their bytes stay until the tables are compacted."""
        with self.writing():
            for name in self.table_names():
                table = self.table(name)
                if name in (tables or [name]) and "offset_s" in table.schema.names:
                    table.delete(offsets_of(recording_id, first_s, last_s))

    def drop_uncommitted(self, recording: Recording) -> None:
        until_s = recording.stored_until_s
        first_s = -1.0 if until_s is None else until_s + 1e-7
        self.delete_frames(recording.id, first_s, tables=("regions", "objects", "views", "frames"))

    def remove(self, recording_id: str) -> None:
        """Take a recording out, so that it can be ingested afresh."""
        with self.writing():
            self.table("recordings").delete(col("id") == lit(recording_id))
            self.delete_frames(recording_id, -1.0)


def offsets_of(recording_id: str, first_s: float, last_s: float) -> Any:
    first, last = (lit(float(min(max(each, -1.0), 1e18))) for each in (first_s, last_s))
    return (col("recording_id") == lit(recording_id)) & (col("offset_s") >= first) & (col("offset_s") <= last)
