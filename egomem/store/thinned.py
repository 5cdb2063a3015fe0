"""The rows that take the place of a recording's own when it is thinned.

They are saved beside the tables first, so that an erasure can put them in as often as it is cut short.
"""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from egomem.records import Batch, Objects
from egomem.store.filters import one_of
from egomem.store.rows import as_file, frame_rows, from_file, object_rows, view_rows
from egomem.store.writer import Writer
from egomem.system.files import write_durably


def stage(store: Writer, recording_id: str, kept: Batch) -> None:
    detections = store.open_table("detections").to_table(filter=one_of("recording_id", [recording_id]))
    offsets_s = pa.array([frame.offset_s for frame in kept.keyframes], pa.float64())
    tables = {
        "frames": frame_rows(recording_id, kept.keyframes),
        "objects": object_rows(Objects.joined(kept.objects)),
        "views": view_rows(recording_id, kept.views),
        "detections": detections.filter(pc.is_in(detections["offset_s"], offsets_s)),
    }
    for name, rows in tables.items():
        write_durably(_path(store, recording_id, name), as_file(rows))


def put_in(store: Writer, recording_id: str) -> None:
    """If the saved rows are damaged, the recording stays as it is."""
    try:
        tables = dict(_staged(store, recording_id))
    except (OSError, pa.ArrowException):
        return
    store.delete_footage([one_of("recording_id", [recording_id])], list(tables))
    # Thinning that was cut short before a change of model has staged the old model's objects.
    is_outdated = any(each.is_upgrading for each in store.stored([recording_id]).values())
    for name, rows in tables.items():
        if len(rows) and not (name == "objects" and is_outdated):
            store.open_table(name).insert(rows)
    store.keep_members(recording_id, tables["objects"]["id"].to_pylist())
    store.update([recording_id], partial(replace, frames=len(tables["frames"]), is_thinned=True))


def discard(store: Writer) -> None:
    shutil.rmtree(store.path / "thinned", ignore_errors=True)


def _staged(store: Writer, recording_id: str) -> Iterator[tuple[str, pa.Table]]:
    for name in "frames", "objects", "views", "detections":
        yield name, from_file(_path(store, recording_id, name).read_bytes())


def _path(store: Writer, recording_id: str, name: str) -> Path:
    return store.path / "thinned" / f"{recording_id}-{name}.arrow"
