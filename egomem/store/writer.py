"""Everything that can be written to a memory. Every write holds the memory's lock.

A batch goes to `frames`, `objects` and `views`, and counts once the recording's `stored_until_s` has moved
past it and it has left `unread_s`. A resumed ingest removes other rows, so a crash leaves no trace.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from itertools import zip_longest
from typing import Any

import pyarrow as pa

from egomem.records import (
    Batch,
    Box,
    Example,
    Floats,
    FrameViews,
    Keyframe,
    LatLon,
    Members,
    Note,
    Objects,
    Pixels,
    RecordingRow,
    Rejection,
    Retention,
    Span,
    Step,
    new_correction_id,
)
from egomem.store import schema, spares
from egomem.store.filters import any_of, numbered, offsets_of, one_of, within
from egomem.store.folder import Folder
from egomem.store.reader import Reader
from egomem.store.reserve import keep_reserve
from egomem.store.rows import (
    example_row,
    frame_rows,
    member_rows,
    note_row,
    object_rows,
    recording_rows,
    recordings_from,
    rejection_row,
    step_rows,
    vector_cells,
    view_rows,
)

Change = Callable[[RecordingRow], RecordingRow]


class Writer(Folder):
    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lock over several steps. It can be taken again inside."""
        is_outermost = not self.lock().is_locked
        if is_outermost:
            with self.explaining("create"):
                self.create()
        with self.explaining("write to"), self.lock():
            if is_outermost:
                self._catch_up()
            yield

    def _catch_up(self) -> None:
        """What has to be done before anything is written. `Store` knows that."""
        raise NotImplementedError

    def set_retention(self, rule: Retention) -> None:
        with self.writing():
            self.update_stamp(retention=asdict(rule))

    # Recordings

    def stored(self, ids: Iterable[str] | None = None) -> dict[str, RecordingRow]:
        """The recordings as they are now, forgotten ones included."""
        with self.writing():
            rows = self.open_table("recordings").to_table(filter=None if ids is None else one_of("id", ids))
        return {each.id: each for each in recordings_from(rows)}

    def put(self, *recordings: RecordingRow) -> None:
        if recordings:
            with self.writing():
                merge = self.open_table("recordings").merge_insert("id")
                merge.when_matched_update_all().when_not_matched_insert_all().execute(
                    recording_rows(recordings)
                )
                for recording in recordings:
                    spares.save(self, recording)

    def update(self, ids: Iterable[str], change: Change) -> list[RecordingRow]:
        """Change recordings as they are now, so that what another process has written is kept."""
        with self.writing():
            changed = [change(each) for each in self.stored(ids).values() if not each.forgotten]
            self.put(*changed)
        return changed

    def remove(self, recording_id: str) -> None:
        """Take a recording out, so that it can be ingested afresh."""
        with self.writing():
            spares.remove(self, recording_id)
            self.open_table("recordings").delete(one_of("id", [recording_id]))
            self.delete_offsets(recording_id, -1.0)

    # Footage

    def append(self, grouped: RecordingRow, batch: Batch, change: Change | None = None) -> RecordingRow:
        """Commit a batch, and a change to its recording, less whatever has been forgotten in the meantime.

        `grouped` is the recording as it was when its open objects were read.
        """
        with self.writing():
            recording = self.stored([grouped.id])[grouped.id]
            if recording.forgotten:
                return recording
            batch = batch.less_erased(recording)
            keep_reserve(self.reserve, self.tables)
            if batch.keyframes:
                self.open_table("frames").insert(frame_rows(recording.id, batch.keyframes))
                last_s = max(recording.stored.last_s, batch.keyframes[-1].offset_s)
                frames = recording.frames + len(batch.keyframes)
                duration_s = max(recording.duration_s, last_s)
                recording = replace(recording, stored_until_s=last_s, duration_s=duration_s, frames=frames)
            if batch.objects:
                self._add_objects(Objects.joined(batch.objects))
            if batch.views:
                self.open_table("views").insert(view_rows(recording.id, batch.views))
            self._add("detections", [asdict(each) for each in batch.detections])
            self._add("notes", [note_row(*each) for each in batch.speech])
            was_forgotten = {*recording.erased_s} - {*recording.private_s, *grouped.erased_s}
            recording = change(recording) if change else recording
            if was_forgotten:  # these views may be of objects that went with it
                recording = replace(recording, has_orphans=True)
            self.put(recording)
        return recording

    def replace_frames(self, recording_id: str, keyframes: Sequence[Keyframe]) -> None:
        """One that has been forgotten meanwhile stays forgotten."""
        if keyframes:
            with self.writing():
                merge = self.open_table("frames").merge_insert(["recording_id", "offset_s"])
                merge.when_matched_update_all().execute(frame_rows(recording_id, keyframes))

    def replace_scenery(self, recording_id: str, frames: Sequence[FrameViews]) -> None:
        if frames:
            with self.writing():
                merge = self.open_table("views").merge_insert(key := ["recording_id", "offset_s"])
                merge.when_matched_update_all().execute(
                    view_rows(recording_id, frames).select([*key, "scenery"])
                )

    def replace_states(self, span: Span, states: Mapping[float, Floats]) -> None:
        """Of its steps at these offsets."""
        with self.writing():
            table = self.open_table("steps")
            rows = table.to_table(filter=within([span])).to_pylist()
            changed = [row | {"state": states[row["offset_s"]]} for row in rows if row["offset_s"] in states]
            if changed:
                merge = table.merge_insert(["episode", "number"]).when_matched_update_all()
                merge.execute(pa.Table.from_pylist(changed, schema.STEPS))

    def _add_objects(self, objects: Objects) -> None:
        table = self.open_table("objects")
        is_first = table.schema.field("scene") == schema.OBJECTS.field("scene")
        table.insert(object_rows(objects), mode="overwrite" if is_first else "append")

    def delete_offsets(
        self,
        recording_id: str,
        first_s: float,
        last_s: float = math.inf,
        tables: Collection[str] | None = None,
    ) -> None:
        """Both ends are included."""
        self.delete_footage([offsets_of(recording_id, first_s, last_s)], tables)

    def delete_footage(self, conditions: Sequence[str], tables: Collection[str] | None = None) -> None:
        """Hide the rows that meet any of the conditions. Their bytes stay until the tables are compacted."""
        with self.writing():
            for name in self.keyed_tables(tables):
                table = self.open_table(name)
                for where in any_of(conditions):
                    if table.count_rows(where):
                        table.delete(where)

    def keyed_tables(self, among: Collection[str] | None = None) -> list[str]:
        """Those whose rows have a recording and an offset."""
        names = [name for name in self.table_names() if among is None or name in among]
        return [name for name in names if "offset_s" in self.open_table(name).schema.names]

    def frame_offsets(self, recording_id: str) -> list[float]:
        return self._offsets("frames", recording_id)

    def _offsets(self, table: str, recording_id: str) -> list[float]:
        with self.writing():
            rows = self.open_table(table).to_table(
                ["offset_s"], filter=one_of("recording_id", [recording_id])
            )
        return list(rows["offset_s"].to_pylist())

    def first_position(self, recording_id: str) -> LatLon | None:
        """That of its earliest frame that has one."""
        where = one_of("recording_id", [recording_id])
        rows = self.open_table("frames").to_table(["offset_s", "gps"], filter=where).sort_by("offset_s")
        positions = rows["gps"].drop_null()
        return tuple(positions[0].as_py()) if len(positions) else None

    def drop_uncommitted(self, *recordings: RecordingRow) -> None:
        stretches = [
            offsets_of(each.id, *offsets_s) for each in recordings for offsets_s in each.uncommitted_s
        ]
        self.delete_footage(stretches, ("objects", "members", "views", "frames"))

    def whole_frames(self, recording: RecordingRow) -> list[float]:
        """The offsets that have all their rows. Others, left by a crash in filling holes, are deleted."""
        with self.writing():
            frames, views = (set(self._offsets(name, recording.id)) for name in ("frames", "views"))
            halves = [offsets_of(recording.id, each, each) for each in frames - views]
            self.delete_footage(halves, ["objects"])
            self.delete_footage(halves, ["frames"])
            self.update([recording.id], lambda now: replace(now, frames=len(frames & views)))
        return sorted(frames & views)

    def drop_detections(self, recording_id: str, first_s: float, detector_id: str) -> None:
        with self.writing():
            where = f"{offsets_of(recording_id, first_s)} AND {one_of('detector', [detector_id])}"
            self.open_table("detections").delete(where)

    def add_members(self, members: Members) -> None:
        with self.writing():
            self.open_table("members").insert(member_rows(members))

    def keep_members(self, recording_id: str, object_ids: Sequence[int]) -> None:
        """And delete the others of that recording."""
        others = f"{one_of('recording_id', [recording_id])} AND NOT ({numbered('object_id', object_ids)})"
        with self.writing():
            self.open_table("members").delete(others)

    def add_steps(self, steps: Sequence[Step]) -> None:
        """Their recordings grow first, so that no step lies beyond what forgetting them would cover."""
        ends_s = {step.recording_id: step.offset_s for step in sorted(steps, key=lambda step: step.offset_s)}
        if steps:
            with self.writing():
                self.update(ends_s, lambda now: replace(now, duration_s=max(now.duration_s, ends_s[now.id])))
                table = self.open_table("steps")
                table.insert(step_rows(steps, table.version))

    # What the user tells it

    def add_note(self, note: Note, vector: Floats) -> None:
        self._add("notes", [note_row(note, vector)])

    def mark_recalled(self, notes: Sequence[Note], now: datetime) -> None:
        self._set("notes", [{"id": note.id, "recalled": now} for note in notes])

    def add_correction(
        self,
        examples: Sequence[Example] = (),
        photos: Sequence[tuple[Pixels, Box]] = (),
        rejections: Sequence[Rejection] = (),
        time: datetime | None = None,
    ) -> None:
        """Its rows share an id. By default its time is later than any other's, whatever the clock says."""
        with self.writing():
            times = [each.time for each in Reader(self).all_told if each.time]
            time = time or max([datetime.now(UTC), *(each + timedelta(microseconds=1) for each in times)])
            stamp = {"id": new_correction_id(), "time": time}
            self._add("names", [example_row(*each) | stamp for each in zip_longest(examples, photos)])
            self._add("rejections", [rejection_row(each) | stamp for each in rejections])

    def set_vectors(self, examples: Sequence[Example]) -> None:
        """Of examples that were read from the table as it is now."""
        if not examples:
            return
        with self.writing():
            table = self.open_table("names")
            rows = table.to_table().to_pylist()
            for example in examples:
                rows[example.row] |= vector_cells(example)
            table.insert(pa.Table.from_pylist(rows, schema.NAMES), mode="overwrite")
            self.open_table("names").cleanup_old_versions(retain_versions=1, delete_unverified=True)

    def delete_corrections(self, ids: Collection[str]) -> None:
        self.delete("names", "id", ids)
        self.delete("rejections", "id", ids)

    def delete_rejection(self, rejection: Rejection) -> None:
        """And not the others of its correction."""
        where = f"{one_of('id', [rejection.id])} AND "
        if rejection.object_id is None:
            where += offsets_of(rejection.span.recording.id, rejection.offset_s, rejection.offset_s)
        else:
            where += f"object_id = {rejection.object_id:d}"
        self._delete_told("rejections", where)

    def delete(self, table: str, column: str, ids: Collection[str]) -> None:
        if ids:
            self._delete_told(table, one_of(column, ids))

    def _delete_told(self, table: str, where: str) -> None:
        """The stamp lists it first, so that a repair that reads an old file can delete the rows again."""
        with self.writing():
            if self.open_table(table).count_rows(where):
                self.update_stamp(deletions=[*self.deletions(), (table, where)])
                self.open_table(table).delete(where)

    def _add(self, table: str, rows: list[dict[str, Any]]) -> None:
        if rows:
            with self.writing():
                self.open_table(table).insert(pa.Table.from_pylist(rows, schema.TABLES[table]))

    def _set(self, table: str, rows: list[dict[str, Any]]) -> None:
        """Some columns of the rows with these ids."""
        if rows:
            changes = pa.Table.from_pylist(rows, pa.schema(map(schema.TABLES[table].field, rows[0])))
            with self.writing():
                self.open_table(table).merge_insert("id").when_matched_update_all().execute(changes)
