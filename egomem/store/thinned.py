"""The rows that take the place of a recording's own when it is thinned.

They are saved beside the tables first, so that an erasure can put them in as often as it is cut short.
"""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from egomem.records import THINNED, Batch, Objects
from egomem.store import schema
from egomem.store.disk import write_durably
from egomem.store.filters import one_of

if TYPE_CHECKING:
    from egomem.store.store import Store


def stage(store: "Store", recording_id: str, kept: Batch) -> None:
    detections = store.open_table("detections").to_table(filter=one_of("recording_id", [recording_id]))
    offsets_s = pa.array([frame.offset_s for frame in kept.keyframes], pa.float64())
    tables = {
        "frames": schema.frame_rows(recording_id, kept.keyframes),
        "objects": schema.object_rows(Objects.joined(kept.objects)),
        "views": schema.view_rows(recording_id, kept.views),
        "detections": detections.filter(pc.is_in(detections["offset_s"], offsets_s)),
    }
    for name, rows in tables.items():
        write_durably(_path(store, recording_id, name), schema.as_file(rows))


def put_in(store: "Store", recording_id: str) -> None:
    """If the saved rows are damaged, the recording stays as it is."""
    try:
        tables = dict(_staged(store, recording_id))
    except (OSError, pa.ArrowException):
        return
    store.delete_footage([one_of("recording_id", [recording_id])], list(tables))
    for name, rows in tables.items():
        if len(rows):
            store.open_table(name).insert(rows)
    store.keep_members(recording_id, tables["objects"]["id"].to_pylist())
    store.update(
        [recording_id], lambda now: replace(now, frames=len(tables["frames"])).with_pass(THINNED, 0.0)
    )


def discard(store: "Store") -> None:
    shutil.rmtree(store.path / "thinned", ignore_errors=True)


def _staged(store: "Store", recording_id: str) -> Iterator[tuple[str, pa.Table]]:
    for name in "frames", "objects", "views", "detections":
        yield name, schema.from_file(_path(store, recording_id, name).read_bytes())


def _path(store: "Store", recording_id: str, name: str) -> Path:
    return store.path / "thinned" / f"{recording_id}-{name}.arrow"
