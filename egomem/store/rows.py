"""Records as rows of the tables, and back."""

import json
import os
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from egomem import pictures
from egomem.records import (
    COLOUR_DIMS,
    Box,
    Example,
    Exemplars,
    Floats,
    FrameViews,
    Keyframe,
    Looks,
    Members,
    Note,
    Objects,
    Pixels,
    Pose,
    RecordingRow,
    Rejection,
    Scenery,
    Span,
    Step,
)
from egomem.store import legacy
from egomem.store.schema import FRAMES, MEMBERS, RECORDINGS, STEPS, VIEWS

TAUGHT_WEBP_QUALITY = 92


def recording_rows(recordings: Sequence[RecordingRow]) -> pa.Table:
    rows = [
        asdict(recording)
        | {
            "source": os.fsencode(recording.source),
            "utc_offset_s": int((recording.start.utcoffset() or timedelta()).total_seconds()),
        }
        for recording in recordings
    ]
    table = pa.Table.from_pylist(rows, RECORDINGS).drop_columns("checksum")
    return table.append_column(
        RECORDINGS.field("checksum"), pa.array(map(_checksum, table.to_pylist()), pa.int64())
    )


def _checksum(row: dict[str, Any]) -> int:
    def plain(value: bytes | datetime) -> str | float:
        return value.hex() if isinstance(value, bytes) else value.timestamp()

    return zlib.crc32(json.dumps(row, default=plain).encode())


def recordings_from(table: pa.Table) -> list[RecordingRow]:
    try:
        rows = list(map(_verified, table.to_pylist()))
        return list(map(_recording_from, legacy.current("recordings", rows)))
    except (ValueError, OverflowError, TypeError) as error:
        raise pa.ArrowInvalid("the row of a recording has changed by itself") from error


def _verified(row: dict[str, Any]) -> dict[str, Any]:
    if "checksum" in row and row.pop("checksum") != _checksum(row):
        raise ValueError
    return row


def _recording_from(row: dict[str, Any]) -> RecordingRow:
    zone = timezone(timedelta(seconds=row.pop("utc_offset_s")))
    lists: dict[str, Any] = {
        name: tuple(map(tuple, row.get(name) or ()))
        for name in ("pace", "erased_s", "private_s", "unread_s", "unheard_s", "undescribed_s")
    }
    converted: dict[str, Any] = {
        "source": Path(os.fsdecode(row["source"])),
        "start": row["start"].astimezone(zone),
        "size": tuple(row["size"]),
        "gps": tuple(row["gps"]) if row["gps"] else None,
        "parts": tuple(row["parts"]),
        "passes_s": tuple((each["name"], each["until_s"]) for each in row["passes_s"]),
    }
    return RecordingRow(**row | lists | converted)


def frame_rows(recording_id: str, keyframes: Sequence[Keyframe]) -> pa.Table:
    columns = {
        "recording_id": [recording_id] * len(keyframes),
        "offset_s": [each.offset_s for each in keyframes],
        "webp": [each.webp for each in keyframes],
        "scene": [None if each.scene is None else each.scene.astype(np.float16) for each in keyframes],
        "hands": [None if each.hands is None else each.hands.astype(np.float16) for each in keyframes],
        "gps": [each.gps for each in keyframes],
        "pose": [asdict(each.pose) if each.pose else None for each in keyframes],
    }
    return pa.table(columns, FRAMES)


def frame_from(row: dict[str, Any]) -> Keyframe:
    converted: dict[str, Any] = {
        "gps": tuple(row["gps"]) if row["gps"] else None,
        "pose": Pose(**row["pose"]) if row["pose"] else None,
        "scene": np.array(row["scene"], np.float32) if row.get("scene") else None,
        "hands": np.array(row["hands"], np.float32) if row.get("hands") else None,
    }
    return Keyframe(**row | converted)


def note_row(note: Note, vector: Floats) -> dict[str, Any]:
    row = vars(note) | {"vector": vector.astype(np.float16)}
    if note.recording_id:
        return row | {"time": None}
    return row | {"utc_offset_s": int((note.time.utcoffset() or timedelta()).total_seconds())}


def note_from(row: dict[str, Any], recordings: dict[str, RecordingRow]) -> Note | None:
    """None for speech that is being forgotten."""
    utc_offset_s = row.pop("utc_offset_s")
    if row["recording_id"] is None:
        row["time"] = row["time"].astimezone(timezone(timedelta(seconds=utc_offset_s)))
    elif (recording := recordings.get(row["recording_id"])) and not recording.is_erased(row["offset_s"]):
        row["time"] = recording.time_at(row["offset_s"])
    else:
        return None
    return Note(**row)


def example_row(example: Example, photo: tuple[Pixels, Box] | None) -> dict[str, Any]:
    row = vars(example) | vector_cells(example)
    if photo is None:
        return row
    pixels, box = photo
    return row | {"webp": pictures.encode(pixels, "WEBP", TAUGHT_WEBP_QUALITY), "box": box}


def vector_cells(example: Example) -> dict[str, Any]:
    looks = example.looks and [part.astype(np.float16).ravel() for part in vars(example.looks).values()]
    scene = None if example.scene is None else example.scene.astype(np.float16)
    return {"looks": looks, "scene": scene, "is_stale": example.is_stale}


def examples_from(table: pa.Table) -> Iterator[Example]:
    """From all columns but the photo's."""
    for number, row in enumerate(table.drop_columns(["scene", "looks"]).to_pylist()):
        if (scene := table["scene"][number]).is_valid:
            row["scene"] = np.asarray(scene.values, np.float32)
        if (looks := table["looks"][number]).is_valid:
            count = len(looks[-1]) // COLOUR_DIMS
            row["looks"] = Looks(*(np.asarray(part.values, np.float32).reshape(count, -1) for part in looks))
        yield Example(**row, row=number)


def rejection_row(rejection: Rejection) -> dict[str, Any]:
    span = rejection.span
    return vars(rejection) | {
        "recording_id": span.recording.id,
        "start_s": span.first_s,
        "end_s": span.last_s,
    }


def rejection_from(row: dict[str, Any], recording: RecordingRow) -> Rejection:
    span, box = Span(recording, row["start_s"], row["end_s"]), row["box"] and tuple(row["box"])
    told = row["object_id"], row["words"], row["is_not_mine"], row["id"], row["time"]
    return Rejection(row["key"], span, row["offset_s"], box, *told)


def member_rows(members: Members) -> pa.Table:
    columns = {
        "recording_id": members.recording_ids,
        "offset_s": members.offsets_s,
        "object_id": members.object_ids,
        "thing_id": members.thing_ids,
        "is_sample": members.are_samples,
    }
    return pa.table(columns, MEMBERS)


def members_from(table: pa.Table) -> Members:
    return Members(
        object_ids=table["object_id"].to_numpy(),
        recording_ids=table["recording_id"].to_numpy().astype(str),
        offsets_s=table["offset_s"].to_numpy(),
        thing_ids=table["thing_id"].to_numpy(),
        are_samples=table["is_sample"].to_numpy(),
    )


def object_rows(objects: Objects) -> pa.Table:
    columns = {
        "recording_id": pa.array(objects.recording_ids, pa.string()),
        "offset_s": objects.offsets_s.astype(np.float64),
        "id": objects.ids,
        "since_s": objects.since_s.astype(np.float64),
        "until_s": objects.until_s.astype(np.float64),
        "box": _vector_column(objects.boxes_xyxy.astype(np.float32)),
        "side_px": objects.sides_px.astype(np.float32),
        "region": _vector_column(objects.regions.astype(np.float16)),
        "colour": _vector_column((objects.colours * 255).round().astype(np.uint8)),
        "scene": _vector_column(objects.scenes.astype(np.float16)),
        "pooled_s": _vector_column(objects.pooled_s.astype(np.float64)),
    }
    return pa.table(columns)


def exemplars_from(table: pa.Table) -> Exemplars:
    return Exemplars(
        ids=table["id"].to_numpy(),
        offsets_s=table["offset_s"].to_numpy(),
        boxes_xyxy=matrix(table["box"]),
        sides_px=table["side_px"].to_numpy(),
        regions=matrix(table["region"]),
        colours=matrix(table["colour"]) / np.float32(255),
        since_s=table["since_s"].to_numpy(),
        until_s=table["until_s"].to_numpy(),
    )


def objects_from(table: pa.Table) -> Objects:
    return Objects(
        **vars(exemplars_from(table)),
        recording_ids=table["recording_id"].to_numpy().astype(str),
        scenes=matrix(table["scene"]),
        pooled_s=matrix(table["pooled_s"], np.float64),
    )


def view_rows(recording_id: str, frames: Sequence[FrameViews]) -> pa.Table:
    columns = {
        "recording_id": [recording_id] * len(frames),
        "offset_s": [each.offset_s for each in frames],
        "objects": [each.object_ids for each in frames],
        "boxes": [each.boxes_xyxy.ravel() for each in frames],
        "resemblances": [(each.resemblances.clip(0, 1) * 255).round().astype(np.uint8) for each in frames],
        "scenery": [[asdict(part) for part in each.scenery] for each in frames],
    }
    return pa.table(columns, VIEWS)


def views_from(row: dict[str, Any]) -> FrameViews:
    return FrameViews(
        row["offset_s"],
        np.array(row["objects"], np.int64),
        np.array(row["boxes"], np.float32).reshape(-1, 4),
        np.array(row["resemblances"], np.float32) / np.float32(255),
        tuple(Scenery(each["name"], each["logit"], tuple(each["box"])) for each in row["scenery"]),
    )


def step_rows(steps: Sequence[Step], version: int) -> pa.Table:
    rows = [
        vars(step)
        | {"version": version}
        | ({"action": None, "motion": step.action} if isinstance(step.action, tuple) else {})
        for step in steps
    ]
    return pa.Table.from_pylist(rows, STEPS)


def steps_from(table: pa.Table) -> Iterator[Step]:
    """Each episode's in the order in which they were taken."""
    table = table.sort_by([("version", "ascending"), ("episode", "ascending"), ("number", "ascending")])
    for batch in filter(len, table.to_batches(2**13)):
        ends = batch["state"].value_lengths().to_numpy().cumsum()
        states = np.split(batch["state"].flatten().to_numpy(), ends[:-1])
        for state, row in zip(states, batch.drop_columns(["state", "version"]).to_pylist(), strict=True):
            motion = row.pop("motion")
            yield Step(**row | {"state": state, "action": tuple(motion) if motion else row["action"]})


def as_file(rows: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, rows.schema) as writer:
        writer.write_table(rows)
    return bytes(sink.getvalue())


def from_file(data: bytes) -> pa.Table:
    rows = pa.ipc.open_file(data).read_all()
    rows.validate(full=True)
    return rows


def matrix(column: pa.ChunkedArray, kind: type = np.float32) -> NDArray[Any]:
    """From a column of lists of one length."""
    return np.asarray(column.combine_chunks().flatten(), kind).reshape(-1, column.type.list_size)


def _vector_column(rows: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(pa.array(rows.ravel()), rows.shape[1])
