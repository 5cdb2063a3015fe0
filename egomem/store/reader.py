"""Reads from the tables, through pylance, which starts in a quarter of the time that LanceDB takes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import lance
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from egomem.errors import StoreError
from egomem.records import (
    Columns,
    Detection,
    Floats,
    FrameViews,
    Ids,
    LatLon,
    Moment,
    Objects,
    Pose,
    Recording,
    Seconds,
    Span,
)
from egomem.store import schema
from egomem.store.folder import Folder

Result = TypeVar("Result")

PROBES = 16  # partitions of the index, of about 4,000 objects each
INDEX_CACHE_BYTES = 300 * 10**6


@dataclass(frozen=True)
class Views(Columns):
    """Views of some objects."""

    object_ids: Ids
    offsets_s: Seconds
    boxes_xyxy: Floats
    resemblances: Floats
    previous_s: Seconds  # the offset of the stored frame before each


@dataclass(frozen=True)
class StoredFrame:
    offset_s: float
    scene: Floats | None
    gps: LatLon | None
    pose: Pose | None


@dataclass(frozen=True)
class Scenes:
    span: Span
    offsets_s: NDArray[np.float64]
    values: Floats


class Reader:
    """The memory as it was when it was first read. Make a new one to see later writes."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._tables: dict[str, Any] = {}

    def table(self, name: str) -> Any:
        if name not in self._tables:
            self._tables[name] = lance.dataset(
                self.folder.tables / f"{name}.lance", index_cache_size_bytes=INDEX_CACHE_BYTES
            )
        return self._tables[name]

    def rows(
        self, name: str, columns: list[str] | None = None, key: str | None = None
    ) -> list[dict[str, Any]]:
        """Of a small table, whole or for one hexadecimal key."""
        if self.folder.stamp() is None:
            return []
        return list(self.table(name).to_table(columns, filter=key and f"key = '{_hex(key)}'").to_pylist())

    @cached_property
    def recordings(self) -> list[Recording]:
        """Oldest first."""
        return [each for each in self.with_forgotten if not each.forgotten]

    @cached_property
    def with_forgotten(self) -> list[Recording]:
        if self.folder.stamp() is None:
            return []
        with self.folder.explaining("read"):
            rows = self.table("recordings").to_table().to_pylist()
        return sorted(map(schema.recording_from, rows), key=lambda each: (each.start, each.id))

    def objects(self, spans: Sequence[Span]) -> Objects:
        """All that may have a view in the spans."""
        return schema.objects_from(self.table("objects").to_table(filter=_alive_in(spans)))

    def nearest_objects(self, spans: Sequence[Span], query: Floats, count: int) -> Objects:
        """Of the spans' recordings, those whose scene vectors are closest to the query, by the index."""
        ids = {span.recording.id for span in spans}
        everywhere = len(ids) == len(self.recordings) and all(map(_is_all_stored, spans))
        nearest = {"column": "scene", "q": query, "k": count, "metric": "cosine"}
        nearest |= {"minimum_nprobes": PROBES, "maximum_nprobes": 4 * PROBES}
        table = self.table("objects").to_table(
            [*schema.OBJECTS.names, "_distance"],
            filter=None if everywhere else _alive_in(spans),
            prefilter=True,
            nearest=nearest,
        )
        objects = schema.objects_from(table)
        return objects[np.isin(objects.recording_ids, list(ids))]

    def views_of(self, object_ids: Ids, spans: Sequence[Span]) -> Views:
        columns = ["recording_id", "offset_s", "objects", "boxes", "resemblances"]
        table = self.table("views").to_table(columns, filter=within(spans))
        table = table.sort_by([("recording_id", "ascending"), ("offset_s", "ascending")]).combine_chunks()
        offsets_s = table["offset_s"].to_numpy()
        ids = pc.list_flatten(table["objects"]).to_numpy()
        rows = np.flatnonzero(np.isin(ids, object_ids))
        frames = pc.list_parent_indices(table["objects"]).to_numpy()[rows]
        return Views(
            object_ids=ids[rows],
            offsets_s=offsets_s[frames],
            boxes_xyxy=pc.list_flatten(table["boxes"]).to_numpy().reshape(-1, 4)[rows],
            resemblances=pc.list_flatten(table["resemblances"]).to_numpy()[rows] / np.float32(255),
            previous_s=np.r_[np.nan, offsets_s][frames],
        )

    def in_frame(self, recording: Recording, offset_s: float) -> tuple[FrameViews, Objects] | None:
        """What one frame shows, with an object for each view. None if there is no such frame."""
        span = Span(recording, offset_s, offset_s)
        rows = self.table("views").to_table(filter=within([span])).to_pylist()
        if not rows:
            return None
        views = schema.views_from(rows[0])
        listed = ", ".join(map(str, [-1, *views.object_ids.tolist()]))
        wanted = f"({_alive_in([span])}) AND id IN ({listed})"
        objects = schema.objects_from(self.table("objects").to_table(filter=wanted))
        _, view_rows, object_rows = np.intersect1d(views.object_ids, objects.ids, return_indices=True)
        return views.only(view_rows), objects[object_rows]

    def views_without_objects(self, recording: Recording) -> list[FrameViews]:
        """Oldest first. Forgetting an exemplar leaves them."""
        stored = Span(recording, 0, recording.stored_until_s or 0)
        known = self.table("objects").to_table(["id"], filter=_alive_in([stored]))["id"].to_numpy()
        orphans = []
        for batch in self.table("views").to_batches(filter=within([stored])):
            lost = ~np.isin(pc.list_flatten(batch["objects"]).to_numpy(), known)
            frames = np.unique(pc.list_parent_indices(batch["objects"]).to_numpy()[lost])
            for views in map(schema.views_from, batch.take(frames).to_pylist()):
                orphans.append(views.only(~np.isin(views.object_ids, known)))
        return sorted(orphans, key=lambda views: views.offset_s)

    def frames(self, span: Span) -> list[StoredFrame]:
        rows = (
            self.table("frames")
            .to_table(["offset_s", "scene", "gps", "pose"], filter=within([span]))
            .to_pylist()
        )
        frames = [
            StoredFrame(
                row["offset_s"],
                None if row["scene"] is None else np.array(row["scene"], np.float32),
                tuple(row["gps"]) if row["gps"] else None,
                Pose(**row["pose"]) if row["pose"] else None,
            )
            for row in rows
        ]
        return sorted(frames, key=lambda frame: frame.offset_s)

    def moments(self, span: Span) -> list[Moment]:
        rows = self.table("frames").to_table(["offset_s", "gps", "pose"], filter=within([span])).to_pylist()
        moments = [
            Moment(row["offset_s"], row["gps"] and tuple(row["gps"]), row["pose"] and Pose(**row["pose"]))
            for row in rows
        ]
        return sorted(moments, key=lambda moment: moment.offset_s)

    def scenes(
        self, spans: Sequence[Span], reduce: Callable[[Floats], Floats], *, hands: bool = False
    ) -> list[Scenes]:
        """For each span, its scene vectors in order, after `reduce` has made a few numbers of each.

        With `hands`, a frame's close-up of the hands stands in for the whole frame.
        """
        parts = []
        columns = ["recording_id", "offset_s", *(["hands"] if hands else []), "scene"]
        for batch in (
            self.table("frames").to_batches(columns, filter=within(spans), batch_size=2048) if spans else ()
        ):
            column = pc.coalesce(*batch.columns[2:])
            if len(table := pa.Table.from_batches([batch.filter(column.is_valid())])):
                vectors = np.asarray(column.drop_null().flatten(), np.float32).reshape(len(table), -1)
                parts.append((_span_indices(table, spans), table["offset_s"].to_numpy(), reduce(vectors)))
        if not parts:
            return []
        indices, offsets_s, values = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((offsets_s, indices))
        groups = np.split(order, np.flatnonzero(np.diff(indices[order])) + 1)
        return [Scenes(spans[indices[rows[0]]], offsets_s[rows], values[rows]) for rows in groups]

    def detections(self, spans: Sequence[Span], wanted: Callable[[str], bool]) -> list[Detection]:
        """Those whose label is wanted."""
        table = self.table("detections")
        labels = table.to_table(["label"])["label"].unique().to_pylist()
        if not spans or not (labels := [label for label in labels if wanted(label)]):
            return []
        rows = [
            row
            for batch in table.to_batches(filter=within(spans))
            for row in batch.filter(pc.is_in(batch["label"], pa.array(labels))).to_pylist()
        ]
        return [Detection(**row | {"box": tuple(row["box"])}) for row in rows]

    def frame_times(self) -> Iterator[float]:
        """Of every stored frame, in seconds since 1970."""
        by_id = {recording.id: recording for recording in self.recordings}
        for batch in self.table("frames").to_batches(["recording_id", "offset_s"]):
            for recording_id, offset_s in zip(*batch.to_pydict().values(), strict=True):
                if recording := by_id.get(recording_id):
                    yield recording.time_at(offset_s).timestamp()

    def pictures(self, span: Span) -> list[tuple[float, bytes]]:
        table = self.table("frames").to_table(["offset_s", "webp"], filter=within([span]))
        return list(zip(*table.to_pydict().values(), strict=True))

    def picture(self, recording: Recording, offset_s: float) -> bytes:
        found = self.table("frames").to_table(
            ["webp"], filter=within([Span(recording, offset_s, offset_s)]), limit=1
        )
        if not len(found):
            raise ValueError(f"a frame of {recording.source.name} is missing")
        return bytes(found["webp"][0].as_py())


def consistently(folder: Folder, job: Callable[[Reader], Result]) -> Result:
    """Run a job that reads. Readers hold no lock, so a writer that tidies up can remove a file under one."""
    with suppress(StoreError), folder.explaining("read"):
        return job(Reader(folder))
    with folder.explaining("read"), folder.lock():
        return job(Reader(folder))


def vector_partitions(objects: Any) -> int:
    """How many the index of that table has, or 0 if it has none."""
    if not any(index.name == "scene_idx" for index in objects.describe_indices()):
        return 0
    return int(objects.stats.index_stats("scene_idx")["indices"][0]["num_partitions"])


def within(spans: Sequence[Span]) -> str:
    """A filter. Only hexadecimal ids and numbers go into it, never a user's text."""
    return _filter(spans, lambda span: f"offset_s BETWEEN {float(span.first_s)!r} AND {float(span.last_s)!r}")


def _alive_in(spans: Sequence[Span]) -> str:
    return _filter(
        spans, lambda span: f"until_s >= {float(span.first_s)!r} AND since_s <= {float(span.last_s)!r}"
    )


def _filter(spans: Sequence[Span], condition: Callable[[Span], str]) -> str:
    def listed(ids: Iterable[str]) -> str:
        return "recording_id IN (" + ", ".join(f"'{_hex(each)}'" for each in sorted(set(ids))) + ")"

    if not spans:
        return "false"
    whole = [span.recording.id for span in spans if _is_all_stored(span)]
    terms = [listed(whole)] if whole else []
    terms += [
        f"({listed([span.recording.id])} AND {condition(span)})" for span in spans if not _is_all_stored(span)
    ]
    # The first half is redundant, and is there because only it can use the index.
    return f"{listed(span.recording.id for span in spans)} AND ({' OR '.join(terms)})"


def _is_all_stored(span: Span) -> bool:
    """A recording that still grows may have rows that are not committed yet."""
    recording = span.recording
    covered = span.first_s <= 0 and span.last_s >= (recording.stored_until_s or 0)
    return covered and recording.complete and not recording.live


def _hex(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]+", text):
        raise ValueError("an id is damaged")
    return text


def _span_indices(table: pa.Table, spans: Sequence[Span]) -> NDArray[np.int64]:
    """For each row its span, or -1."""
    ids = table["recording_id"].combine_chunks().dictionary_encode()
    index_of = {span.recording.id: index for index, span in enumerate(spans)}
    indices = np.array([index_of.get(each, -1) for each in ids.dictionary.to_pylist()], np.int64)
    return np.asarray(indices[ids.indices.to_numpy()])
