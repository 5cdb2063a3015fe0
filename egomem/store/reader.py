"""Reads from the tables, through pylance, which starts in a quarter of the time that LanceDB takes."""

import re
from collections.abc import Callable, Iterator, Sequence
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
from egomem.records import COLOUR_DIMS, REGION_DIMS, Detection, Floats, LatLon, Moment, Pose, Recording, Span
from egomem.store import schema
from egomem.store.folder import Folder

Result = TypeVar("Result")

# The newest footage matters most, so a search of this many frames reads every vector. Longer ones use the
# index.
EXACT_FRAMES = 1000
PROBES = 24  # of 64 partitions, which hold 19 in 20 of the best matches
# Filtering hours of rows by time costs five times as much as searching them. So long stretches share one
# search of the whole table, for that many times more matches.
BROAD_FRAMES, BROAD_SHARE, BROAD_FACTOR = 8000, 0.1, 4
INDEX_CACHE_BYTES = 100 * 10**6
_REGION_COLUMNS = ["recording_id", "offset_s", "box", "vector", "colour"]


@dataclass(frozen=True)
class RegionRows:
    """Stored regions, as columns. `spans` holds each one's index among the spans that were asked for."""

    spans: NDArray[np.int64]
    offsets_s: NDArray[np.float64]
    boxes_xyxy: Floats
    vectors: Floats
    colours: Floats

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, rows: Any) -> "RegionRows":
        return RegionRows(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True)
class Matches:
    """Regions that match a query, best first, without their vectors."""

    row_ids: NDArray[np.uint64]
    spans: NDArray[np.int64]
    offsets_s: NDArray[np.float64]
    dots: Floats

    def __getitem__(self, rows: Any) -> "Matches":
        return Matches(*(column[rows] for column in vars(self).values()))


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
        self._everywhere: dict[bytes, pa.Table] = {}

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

    def matches(self, spans: Sequence[Span], query: Floats, count: int) -> Matches:
        """The regions with the highest dot product. No two spans may share a recording."""
        frames = sum(span.frames for span in spans)
        if frames > max(BROAD_FRAMES, BROAD_SHARE * sum(each.frames for each in self.recordings)):
            if (key := query.tobytes()) not in self._everywhere:
                self._everywhere[key] = self._nearest(query, BROAD_FACTOR * count, None, indexed=True)
            found = _matches_in(self._everywhere[key], spans)
            if len(found.dots) >= count / BROAD_FACTOR:  # or else other times have crowded these out
                return found[:count]
        return _matches_in(self._nearest(query, count, _within(spans), indexed=frames > EXACT_FRAMES), spans)

    def _nearest(self, query: Floats, count: int, where: str | None, *, indexed: bool) -> pa.Table:
        nearest = {"column": "vector", "q": query, "k": count, "metric": "dot", "use_index": indexed}
        nearest |= {"minimum_nprobes": PROBES, "maximum_nprobes": PROBES}
        columns = ["recording_id", "offset_s", "_distance"]
        return self.table("regions").to_table(
            columns, filter=where, prefilter=True, nearest=nearest, with_row_id=True
        )

    def take(self, row_ids: NDArray[np.uint64], spans: Sequence[Span]) -> RegionRows:
        return _region_rows(self.table("regions")._take_rows(row_ids.tolist(), _REGION_COLUMNS), spans)

    def regions(self, span: Span) -> RegionRows:
        return _region_rows(self.table("regions").to_table(_REGION_COLUMNS, filter=_within([span])), [span])

    def frames(self, span: Span) -> list[StoredFrame]:
        rows = (
            self.table("frames")
            .to_table(["offset_s", "scene", "gps", "pose"], filter=_within([span]))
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
        rows = self.table("frames").to_table(["offset_s", "gps", "pose"], filter=_within([span])).to_pylist()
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
            self.table("frames").to_batches(columns, filter=_within(spans), batch_size=2048) if spans else ()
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
            for batch in table.to_batches(filter=_within(spans))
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
        table = self.table("frames").to_table(["offset_s", "webp"], filter=_within([span]))
        return list(zip(*table.to_pydict().values(), strict=True))

    def picture(self, recording: Recording, offset_s: float) -> bytes:
        found = self.table("frames").to_table(
            ["webp"], filter=_within([Span(recording, offset_s, offset_s)]), limit=1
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


def _within(spans: Sequence[Span]) -> str:
    """A filter. Only hexadecimal ids and numbers go into it, never a user's text."""
    whole, terms = [], []
    for span in spans:
        recording = span.recording
        _hex(recording.id)
        if (
            recording.complete
            and not recording.live
            and span.first_s <= 0
            and span.last_s >= (recording.stored_until_s or 0)
        ):
            whole.append(f"'{recording.id}'")
        else:
            first_s, last_s = float(span.first_s), float(span.last_s)
            terms.append(f"(recording_id = '{recording.id}' AND offset_s BETWEEN {first_s!r} AND {last_s!r})")
    return " OR ".join([*terms, f"recording_id IN ({', '.join(whole)})"] if whole else terms)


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


def _matches_in(table: pa.Table, spans: Sequence[Span]) -> Matches:
    indices, offsets_s = _span_indices(table, spans), table["offset_s"].to_numpy()
    firsts_s, lasts_s = np.array([(span.first_s, span.last_s) for span in spans])[indices].T
    matches = Matches(table["_rowid"].to_numpy(), indices, offsets_s, 1 - table["_distance"].to_numpy())
    return matches[(indices >= 0) & (offsets_s >= firsts_s) & (offsets_s <= lasts_s)]


def _region_rows(table: pa.Table, spans: Sequence[Span]) -> RegionRows:
    def matrix(column: str, width: int) -> Floats:
        return np.asarray(table[column].combine_chunks().flatten(), np.float32).reshape(-1, width)

    return RegionRows(
        _span_indices(table, spans),
        table["offset_s"].to_numpy(),
        matrix("box", 4),
        matrix("vector", REGION_DIMS),
        matrix("colour", COLOUR_DIMS) / np.float32(255),
    )
