"""Read every row of a memory once, and compare what is there with what its recordings say."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from egomem import pictures
from egomem.records import Ranges, RecordingRow
from egomem.store.folder import Folder, is_from_storage, raise_if_interrupted
from egomem.store.rows import recordings_from
from egomem.store.tidying import ROWS_PER_STEP
from egomem.system.access import refusal

Offsets = dict[str, list[float]]  # by recording


@dataclass(frozen=True)
class Gap:
    """What one recording lacks."""

    recording: RecordingRow
    lost_frames: int
    viewless_s: Ranges  # from its first frame without views to its last


@dataclass
class Attempt:
    failed: bool = False


@contextmanager
def attempt() -> Iterator[Attempt]:
    """For reading what may be damaged."""
    result = Attempt()
    try:
        yield result
    except BaseException as error:
        raise_if_interrupted(error)
        if not is_from_storage(error) or refusal(error):  # a repair would drop a sound file
            raise
        result.failed = True


@dataclass
class Scan:
    damaged: list[str] = field(default_factory=list)  # tables, of which a part cannot be read
    frames: Offsets = field(default_factory=lambda: defaultdict(list))  # whose pictures are whole
    broken_frames: Offsets = field(default_factory=lambda: defaultdict(list))
    objects: Offsets = field(default_factory=lambda: defaultdict(list))
    views: Offsets = field(default_factory=lambda: defaultdict(list))
    orphans: Offsets = field(default_factory=lambda: defaultdict(list))  # views whose object is missing
    broken_photos: list[bytes] = field(default_factory=list)  # of taught things

    def gap_in(self, recording: RecordingRow) -> Gap | None:
        frames = set(self.frames[recording.id])
        for first_s, until_s in recording.uncommitted_s:
            frames -= {each for each in frames if first_s <= each <= until_s}
        viewless = frames - set(self.views[recording.id])
        ungrouped = list(filter(recording.is_described, viewless))
        lost_frames = max(0, recording.frames - len(frames))
        orphans = filter(recording.is_described, self.orphans[recording.id])
        lacks_objects = not recording.has_orphans and not frames.isdisjoint(orphans)
        if lost_frames or ungrouped or lacks_objects:
            viewless_s = ((min(ungrouped), max(ungrouped)),) if ungrouped else ()
            return Gap(recording, lost_frames, viewless_s)
        return None


def scan(folder: Folder) -> Scan:
    result, object_ids = Scan(), [np.empty(0, np.int64)]

    def add_frames(batch: pa.RecordBatch) -> None:
        whole = np.array([pictures.is_whole(each.as_py() or b"") for each in batch["webp"]], bool)
        _add(result.frames, batch, whole)
        _add(result.broken_frames, batch, ~whole)

    def add_objects(batch: pa.RecordBatch) -> None:
        object_ids.append(batch["id"].to_numpy().copy())
        _add(result.objects, batch)

    def add_views(batch: pa.RecordBatch) -> None:
        if len(object_ids) > 1:
            object_ids[:] = [np.sort(np.concatenate(object_ids))]
        known, ids = object_ids[0], pc.list_flatten(batch["objects"]).to_numpy()
        lost = np.searchsorted(known, ids) == np.searchsorted(known, ids, "right")
        _add(result.views, batch)
        _add(result.orphans, batch, pc.list_parent_indices(batch["objects"]).to_numpy()[lost])

    def add_names(batch: pa.RecordBatch) -> None:
        result.broken_photos += filterfalse(_decodes, batch["webp"].drop_null().to_pylist())

    visitors = {"frames": add_frames, "objects": add_objects, "views": add_views, "names": add_names}
    for name in folder.table_names():
        with attempt() as opening:
            table = folder.open_table(name)
            is_sound = not unreadable_fragments(table, name, visitors.get(name, len))
            _search_indexes(table)
        if opening.failed or not is_sound:
            result.damaged.append(name)
    return result


def unreadable_fragments(table: Any, name: str, visit: Callable[[pa.RecordBatch], Any] = len) -> list[int]:
    unreadable = []
    for fragment in table.get_fragments():
        with attempt() as reading:
            for batch in fragment.to_batches(batch_size=ROWS_PER_STEP[name], batch_readahead=2):
                check_rows(name, pa.table(batch))
                visit(batch)
        if reading.failed:
            unreadable.append(fragment.fragment_id)
    return unreadable


def check_rows(name: str, rows: pa.Table) -> None:
    """Raises for values that cannot be, such as text that is none or the year 90,000."""
    rows.validate(full=True)
    rows.select([each.name for each in rows.schema if pa.types.is_timestamp(each.type)]).to_pylist()
    if name == "recordings" and "start" in rows.column_names:
        recordings_from(rows)


def _decodes(webp: bytes) -> bool:
    with attempt() as decoding:
        pictures.decode(webp)
    return not decoding.failed


def _search_indexes(table: Any) -> None:
    for index in table.describe_indices():
        if index.name == "scene_idx":
            query = np.ones(table.schema.field("scene").type.list_size, np.float32)
            nearest = {"column": "scene", "q": query, "k": 1, "metric": "cosine", "minimum_nprobes": 2**16}
            table.to_table(["id", "_distance"], nearest=nearest)
        else:
            table.count_rows("recording_id IS NOT NULL AND recording_id > ''")


def _add(offsets: Offsets, batch: pa.RecordBatch, rows: Any = slice(None)) -> None:
    ids = batch["recording_id"].to_numpy(zero_copy_only=False)[rows]
    offsets_s = batch["offset_s"].to_numpy()[rows]
    for recording_id in set(ids):
        offsets[recording_id] += np.unique(offsets_s[ids == recording_id]).tolist()
