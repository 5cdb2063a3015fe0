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
from numpy.typing import NDArray

from egomem.errors import StoreError
from egomem.records import COLOUR_DIMS, REGION_DIMS, Floats, LatLon, Pose, Recording, Span
from egomem.store import schema
from egomem.store.folder import Folder

Result = TypeVar("Result")

# The newest footage matters most, so a search of this many frames reads every vector. Longer ones use the index.
EXACT_FRAMES = 1000
PROBES = 32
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


@dataclass(frozen=True)
class StoredFrame:
    offset_s: float
    scene: Floats | None
    gps: LatLon | None
    pose: Pose | None


class Reader:
    """The memory as it was when it was first read. Make a new one to see later writes."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    def _open(self, name: str) -> Any:
        return lance.dataset(self.folder.tables / f"{name}.lance")

    @cached_property
    def recordings(self) -> list[Recording]:
        """Oldest first."""
        return [each for each in self.with_forgotten if not each.forgotten]

    @cached_property
    def with_forgotten(self) -> list[Recording]:
        if self.folder.stamp() is None:
            return []
        with self.folder.explaining("read"):
            rows = self._open("recordings").to_table().to_pylist()
        return sorted(map(schema.recording_from, rows), key=lambda each: (each.start, each.id))

    @cached_property
    def _frames(self) -> Any:
        return self._open("frames")

    @cached_property
    def _regions(self) -> Any:
        return self._open("regions")

    def matches(self, spans: Sequence[Span], query: Floats, count: int) -> Matches:
        """The regions with the highest dot product. No two spans may share a recording."""
        nearest = {
            "column": "vector",
            "q": query,
            "k": count,
            "metric": "dot",
            "use_index": sum(span.frames for span in spans) > EXACT_FRAMES,
        }
        nearest |= {"minimum_nprobes": PROBES, "maximum_nprobes": PROBES}
        table = self._regions.to_table(
            ["recording_id", "offset_s", "_distance"],
            filter=_within(spans),
            prefilter=True,
            nearest=nearest,
            with_row_id=True,
        )
        dots = 1 - table["_distance"].to_numpy()
        return Matches(
            table["_rowid"].to_numpy(), _span_indices(table, spans), table["offset_s"].to_numpy(), dots
        )

    def take(self, row_ids: NDArray[np.uint64], spans: Sequence[Span]) -> RegionRows:
        return _region_rows(self._regions._take_rows(row_ids.tolist(), _REGION_COLUMNS), spans)

    def regions(self, span: Span) -> RegionRows:
        return _region_rows(self._regions.to_table(_REGION_COLUMNS, filter=_within([span])), [span])

    def frames(self, span: Span) -> list[StoredFrame]:
        rows = self._frames.to_table(["offset_s", "scene", "gps", "pose"], filter=_within([span])).to_pylist()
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

    def frame_times(self) -> Iterator[float]:
        """Of every stored frame, in seconds since 1970."""
        by_id = {recording.id: recording for recording in self.recordings}
        for batch in self._frames.to_batches(["recording_id", "offset_s"]):
            for recording_id, offset_s in zip(*batch.to_pydict().values(), strict=True):
                if recording := by_id.get(recording_id):
                    yield recording.time_at(offset_s).timestamp()

    def picture(self, recording: Recording, offset_s: float) -> bytes:
        found = self._frames.to_table(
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
        if not re.fullmatch(r"[0-9a-f]+", recording.id):
            raise ValueError("a recording's id is damaged")
        if recording.complete and span.first_s <= 0 and span.last_s >= (recording.stored_until_s or 0):
            whole.append(f"'{recording.id}'")
        else:
            first_s, last_s = float(span.first_s), float(span.last_s)
            terms.append(f"(recording_id = '{recording.id}' AND offset_s BETWEEN {first_s!r} AND {last_s!r})")
    return " OR ".join([*terms, f"recording_id IN ({', '.join(whole)})"] if whole else terms)


def _span_indices(table: pa.Table, spans: Sequence[Span]) -> NDArray[np.int64]:
    ids = table["recording_id"].combine_chunks().dictionary_encode()
    index_of = {span.recording.id: index for index, span in enumerate(spans)}
    indices = np.array([index_of[each] for each in ids.dictionary.to_pylist()], np.int64)
    return np.asarray(indices[ids.indices.to_numpy()])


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
