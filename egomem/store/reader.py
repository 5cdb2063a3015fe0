"""Everything that can be read from a memory."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from egomem import pictures
from egomem.records import (
    Box,
    Detection,
    Example,
    Exemplars,
    Floats,
    FrameViews,
    Ids,
    Keyframe,
    Members,
    Name,
    Note,
    Objects,
    Pixels,
    RecordingRow,
    Rejection,
    Scenes,
    Span,
    Step,
    Views,
    by_name,
    keys_agree,
    newest_piece,
    runs_of,
)
from egomem.store import schema, spares
from egomem.store.filters import needs_no_offsets, numbered, one_of, open_in, within
from egomem.store.folder import DamageError, Folder
from egomem.store.rows import (
    examples_from,
    exemplars_from,
    frame_from,
    matrix,
    members_from,
    note_from,
    objects_from,
    recordings_from,
    rejection_from,
    steps_from,
    views_from,
)

MAX_ID = 2**63 - 1
PROBES = 16  # partitions of the index, of about 4,000 objects each


class Reader:
    """Each table as it was when it was first read. `Store.read` makes a new one for each job."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.table = cache(folder.open_table)
        self._newest: dict[int, list[Span]] = {}

    def _rows(
        self, name: str, columns: list[str] | None = None, where: str | None = None
    ) -> list[dict[str, Any]]:
        if self.folder.stamp() is None:
            return []
        return list(self.table(name).to_table(columns, filter=where).to_pylist())

    # Recordings and frames

    @cached_property
    def recordings(self) -> list[RecordingRow]:
        """Oldest first."""
        return [each for each in self.with_forgotten if not each.forgotten]

    @cached_property
    def with_forgotten(self) -> list[RecordingRow]:
        spare_ids = spares.ids(self.folder)  # first, since a writer may be adding one
        recordings = recordings_from(self.table("recordings").to_table()) if self.folder.stamp() else []
        if spare_ids - {each.id for each in recordings}:
            raise DamageError(self.folder.path, "a recording is missing from its list")
        return sorted(recordings, key=lambda each: (each.start, each.id))

    def recording(self, recording_id: str) -> RecordingRow:
        return self._by_id[recording_id]

    def newest_footage(self, frames: int) -> list[Span]:
        """With about that many."""
        if frames not in self._newest:
            self._newest[frames] = newest_piece(
                (each.stored for each in self.recordings if each.frames), frames
            )
        return self._newest[frames]

    def recordings_among(self, ids: Iterable[str]) -> list[RecordingRow]:
        """Oldest first."""
        return sorted(filter(None, map(self._by_id.get, ids)), key=lambda each: (each.start, each.id))

    @cached_property
    def _by_id(self) -> dict[str, RecordingRow]:
        return {each.id: each for each in self.recordings}

    def frames(self, span: Span, *columns: str, outdated: bool = False) -> list[Keyframe]:
        """In order, with their positions and poses, and with the other columns that are named."""
        rows = self._rows("frames", ["offset_s", "gps", "pose", *columns], within([span]))
        frames = sorted(map(frame_from, rows), key=lambda frame: frame.offset_s)
        is_described = span.recording.is_described
        return [
            each if outdated or is_described(each.offset_s) else replace(each, scene=None, hands=None)
            for each in frames
        ]

    def picture(self, recording: RecordingRow, offset_s: float) -> Pixels:
        rows = self._rows("frames", ["webp"], within([Span(recording, offset_s, offset_s)]))
        if not rows:
            raise DamageError(self.folder.path, f"a frame of {recording.source.name} is missing")
        return pictures.decode(rows[0]["webp"])

    def scenes(
        self,
        spans: Sequence[Span],
        reduce: Callable[[Floats], Floats],
        *,
        hands: bool = False,
        outdated: bool = False,
    ) -> list[Scenes]:
        """For each span, its scene vectors in order, after `reduce` has made a few numbers of each.

        With `hands`, a frame's close-up of the hands stands in for the whole frame. Frames that have yet
        to be described again are left out, and with `outdated` all others are.
        """
        undescribed = within([part for span in spans for part in span.recording.undescribed])
        where = f"({within(spans)}) AND {'' if outdated else 'NOT '}({undescribed})"
        span_ids = pa.array([span.recording.id for span in spans], pa.string())
        columns = ["recording_id", "offset_s", *(["hands"] if hands else []), "scene"]
        parts = []
        for batch in self.table("frames").to_batches(columns, filter=where, batch_size=2048):
            column = pc.coalesce(*batch.columns[2:])
            if len(keys := batch.filter(column.is_valid())):
                vectors = np.asarray(column.drop_null().flatten(), np.float32).reshape(len(keys), -1)
                of_span = pc.index_in(keys["recording_id"], span_ids).to_numpy()
                parts.append((of_span, keys["offset_s"].to_numpy(), reduce(vectors)))
        if not parts:
            return []
        indices, offsets_s, values = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((offsets_s, indices))
        groups = runs_of(order, np.diff(indices[order]))
        return [Scenes(spans[indices[rows[0]]], offsets_s[rows], values[rows]) for rows in groups]

    def detections(self, spans: Sequence[Span], wanted: Callable[[str], bool]) -> list[Detection]:
        """Those whose label is wanted."""
        table = self.table("detections")
        labels = list(filter(wanted, table.to_table(["label"])["label"].unique().to_pylist()))
        rows = [
            row
            for batch in (table.to_batches(filter=within(spans)) if labels else ())
            for row in batch.filter(pc.is_in(batch["label"], pa.array(labels))).to_pylist()
        ]
        return [Detection(**row | {"box": tuple(row["box"])}) for row in rows]

    # Objects and their views

    def objects(self, spans: Sequence[Span]) -> Objects:
        """All that may have a view in the spans."""
        return objects_from(self.table("objects").to_table(filter=open_in(spans)))

    @property
    def objects_version(self) -> int:
        return int(self.table("objects").version)

    def objects_numbered(self, lowest: int, highest: int) -> Objects:
        """Those whose ids lie between the two, both included."""
        return self._objects_where(lowest <= MAX_ID and f"id BETWEEN {lowest:d} AND {min(highest, MAX_ID):d}")

    def objects_with_ids(self, ids: Sequence[int]) -> Objects:
        return self._objects_where(bool(ids) and numbered("id", ids))

    def _objects_where(self, where: str | Literal[False]) -> Objects:
        stored = [each.stored for each in self.recordings if each.frames]
        if not (where and stored):
            return objects_from(schema.OBJECTS.empty_table())
        return objects_from(self.table("objects").to_table(filter=f"{where} AND ({within(stored)})"))

    def open_objects(self, recording: RecordingRow, after_s: float) -> Exemplars:
        """Those that can take views from frames after that offset."""
        where = f"{one_of('recording_id', [recording.id])} AND since_s <= {float(after_s)}"
        where += f" AND until_s >= {float(after_s)}"
        return exemplars_from(self.table("objects").to_table(schema.EXEMPLAR_COLUMNS, filter=where))

    def nearest_objects(self, spans: Sequence[Span], query: Floats, count: int) -> Objects:
        """Of the spans' recordings, those whose scene vectors are closest to the query, by the index."""
        everywhere = len(spans) == len(self.recordings) and all(map(needs_no_offsets, spans))
        nearest = {"column": "scene", "q": query, "k": count, "metric": "cosine"}
        nearest |= {"minimum_nprobes": PROBES, "maximum_nprobes": 4 * PROBES}
        columns, where = [*schema.OBJECTS.names, "_distance"], None if everywhere else open_in(spans)
        table = self.table("objects").to_table(columns, filter=where, prefilter=True, nearest=nearest)
        objects = objects_from(table)
        return objects[np.isin(objects.recording_ids, [span.recording.id for span in spans])]

    def views_of(self, object_ids: Ids, spans: Sequence[Span]) -> Views:
        columns = ["recording_id", "offset_s", "objects", "boxes", "resemblances"]
        table = self.table("views").to_table(columns, filter=within(spans))
        table = table.sort_by([("recording_id", "ascending"), ("offset_s", "ascending")]).combine_chunks()
        offsets_s = table["offset_s"].to_numpy()
        recording_ids = table["recording_id"].to_numpy()
        previous_s = np.roll(offsets_s, 1)
        for span in spans:
            # Before each of these offsets lie frames that were not read, or that were forgotten.
            gaps_s = *span.recording.erased_s, *span.recording.unread_s
            for gap_s in (span.first_s, *(last_s for _, last_s in gaps_s)):
                across = np.flatnonzero((previous_s < gap_s) & (offsets_s >= gap_s))
                previous_s[across[recording_ids[across] == span.recording.id]] = np.nan
        ids = pc.list_flatten(table["objects"]).to_numpy()
        rows = np.flatnonzero(np.isin(ids, object_ids))
        frames = pc.list_parent_indices(table["objects"]).to_numpy()[rows]
        return Views(
            object_ids=ids[rows],
            offsets_s=offsets_s[frames],
            boxes_xyxy=pc.list_flatten(table["boxes"]).to_numpy().reshape(-1, 4)[rows],
            resemblances=pc.list_flatten(table["resemblances"]).to_numpy()[rows] / np.float32(255),
            ranks=rows - np.r_[0, np.cumsum(pc.list_value_length(table["objects"]))][frames],
            previous_s=previous_s[frames],
        )

    def in_frame(self, recording: RecordingRow, offset_s: float) -> tuple[FrameViews, Objects] | None:
        """What one frame shows, with an object for each view. None if there is no such frame."""
        span = Span(recording, offset_s, offset_s)
        if not (rows := self._rows("views", None, within([span]))):
            return None
        views = views_from(rows[0])
        objects = self.objects_among(views.object_ids.tolist(), [span])
        _, view_rows, object_rows = np.intersect1d(views.object_ids, objects.ids, return_indices=True)
        return views.only(view_rows), objects[object_rows]

    def frame_views(self, recording: RecordingRow, offsets_s: Sequence[float]) -> list[FrameViews]:
        """What each of these frames shows."""
        span = Span(recording, min(offsets_s), max(offsets_s))
        table = self.table("views").to_table(filter=within([span]))
        wanted = table.filter(pc.is_in(table["offset_s"], pa.array(offsets_s, pa.float64())))
        return list(map(views_from, wanted.to_pylist()))

    def views_in(self, span: Span) -> list[FrameViews]:
        """Of each of its frames, in order."""
        rows = self._rows("views", None, within([span]))
        return sorted(map(views_from, rows), key=lambda views: views.offset_s)

    def objects_among(self, ids: Sequence[int], spans: Sequence[Span]) -> Objects:
        if not ids:
            return objects_from(schema.OBJECTS.empty_table())
        where = f"({open_in(spans)}) AND {numbered('id', ids)}"
        return objects_from(self.table("objects").to_table(filter=where))

    def unsorted_ids(self, spans: Sequence[Span]) -> Ids:
        """Of the objects whose exemplars lie in the spans, those that have no row in `members` yet."""
        ids = self.table("objects").to_table(["id"], filter=within(spans))["id"].to_numpy()
        return np.setdiff1d(ids, self.members({span.recording.id for span in spans}, ids).object_ids)

    def members(self, recording_ids: Collection[str], object_ids: Ids | None = None) -> Members:
        """Those objects of the recordings, or else the samples of their things."""
        where = one_of("recording_id", recording_ids)
        if object_ids is None:
            return members_from(self.table("members").to_table(filter=f"{where} AND is_sample"))
        table = self.table("members").to_table(filter=where)
        return members_from(table.filter(pc.is_in(table["object_id"], pa.array(object_ids))))

    def views_without_objects(self, span: Span) -> list[FrameViews]:
        """Oldest first. Forgetting and a change of model leave them."""
        known = self.table("objects").to_table(["id"], filter=open_in([span]))["id"].to_numpy()
        orphans = []
        for batch in self.table("views").to_batches(filter=within([span])):
            lost = ~np.isin(pc.list_flatten(batch["objects"]).to_numpy(), known)
            frames = np.unique(pc.list_parent_indices(batch["objects"]).to_numpy()[lost])
            for views in map(views_from, batch.take(frames).to_pylist()):
                orphans.append(views.only(~np.isin(views.object_ids, known)))
        return sorted(orphans, key=lambda views: views.offset_s)

    def steps(self, after_version: int) -> tuple[int, Iterator[Step]]:
        """The table's version, and the steps that have been added since an earlier one."""
        if self.folder.stamp() is None:
            return 0, iter(())
        table = self.table("steps")
        return table.version, steps_from(table.to_table(filter=f"version >= {after_version:d}"))

    def first_steps(self) -> list[Step]:
        """The first, and the first that has an action. They set the kind of all others."""
        table = self.table("steps")
        with_action = table.to_table(filter="action IS NOT NULL OR motion IS NOT NULL", limit=1)
        return [*steps_from(table.to_table(limit=1)), *steps_from(with_action)]

    def steps_in(self, span: Span) -> list[Step]:
        return list(steps_from(self.table("steps").to_table(filter=within([span]))))

    def step_offsets(self, recording: RecordingRow) -> list[float]:
        return [
            row["offset_s"]
            for row in self._rows("steps", ["offset_s"], one_of("recording_id", [recording.id]))
        ]

    # What the user has told it

    def notes(self) -> list[Note]:
        """Newest first."""
        rows = self._rows("notes", [name for name in schema.NOTES.names if name != "vector"])
        notes = filter(None, (note_from(row, self._by_id) for row in reversed(rows)))
        return sorted(notes, key=lambda note: -note.time.timestamp())

    def note_cosines(self, notes: Sequence[Note], query: Floats) -> Floats:
        by_id: dict[str, float] = {}
        for batch in self.table("notes").to_batches(["id", "vector"]):
            cosines = matrix(pa.chunked_array([batch["vector"]])) @ query
            by_id.update(zip(batch["id"].to_pylist(), cosines.tolist(), strict=True))
        return np.array([by_id[note.id] for note in notes], np.float32)

    def names(self) -> dict[str, Name]:
        """By key, in alphabetical order."""
        names = {key: Name(own[-1].name, own[-1].kind, len(own)) for key, own in self.examples.items()}
        in_order = sorted(names, key=lambda key: names[key].name.casefold())
        return {key: names[key] for key in in_order if names[key].name}

    @cached_property
    def examples(self) -> dict[str, list[Example]]:
        """Those that count for each key, oldest first."""
        return by_name(self.all_examples)

    @cached_property
    def all_examples(self) -> list[Example]:
        """Oldest first."""
        if self.folder.stamp() is None:
            return []
        table = self.table("names")
        columns = [name for name in table.schema.names if name not in ("webp", "box")]
        return sorted(examples_from(table.to_table(columns)), key=_when_told)

    @property
    def all_told(self) -> list[Example | Rejection]:
        return [*self.all_examples, *self.all_rejections]

    def has_photo(self, example: Example) -> bool:
        """A place has one only if it was taught from a photo, from format 4 on."""
        return bool(self.table("names").take([example.row], ["box"])["box"][0].is_valid)

    def photo_of(self, example: Example) -> tuple[Pixels, Box]:
        (row,) = self.table("names").take([example.row], ["webp", "box"]).to_pylist()
        return pictures.decode(row["webp"]), tuple(row["box"])

    def rejections(self, *keys: str) -> list[Rejection]:
        """For the things with those keys, in any wording."""
        return [each for each in self.all_rejections if any(keys_agree(key, each.key) for key in keys)]

    @property
    def not_mine(self) -> list[Rejection]:
        return [each for each in self.all_rejections if each.is_not_mine]

    @cached_property
    def all_rejections(self) -> list[Rejection]:
        """Oldest first."""
        rejections = [
            rejection_from(row, recording)
            for row in self._rows("rejections")
            if (recording := self._by_id.get(row["recording_id"]))
        ]
        return sorted(rejections, key=_when_told)


def _when_told(told: Example | Rejection) -> float:
    return told.time.timestamp() if told.time else 0.0
