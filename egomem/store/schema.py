"""The tables' columns, and records as rows. docs/design.md describes them."""

import os
from dataclasses import asdict
from datetime import timedelta, timezone
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from egomem.records import COLOUR_DIMS, NOTE_DIMS, REGION_DIMS, Keyframe, Recording

_PAIR = pa.list_(pa.float64())
_VECTOR = pa.list_(pa.float16())
_KEY = [pa.field("recording_id", pa.string()), pa.field("offset_s", pa.float64())]
_POSE = pa.struct([("frame", pa.string()), *((axis, pa.float64()) for axis in ("x", "y", "z", "yaw"))])

RECORDINGS = pa.schema(
    [
        ("id", pa.string()),
        ("source", pa.binary()),  # file names need not be UTF-8
        ("start", pa.timestamp("us", "UTC")),
        ("utc_offset_s", pa.int32()),
        ("start_from", pa.string()),
        ("duration_s", pa.float64()),
        ("size", pa.list_(pa.int32())),
        ("gps", _PAIR),
        ("pace", pa.list_(_PAIR)),
        ("parts", pa.list_(pa.string())),
        ("file_bytes", pa.int64()),
        ("stored_until_s", pa.float64()),
        ("frames", pa.int64()),
        ("complete", pa.bool_()),
        ("erased_s", pa.list_(_PAIR)),
        ("topic", pa.string()),
        ("run", pa.string()),
        ("live", pa.bool_()),
        ("passes_s", pa.list_(pa.struct([("name", pa.string()), ("until_s", pa.float64())]))),
    ]
)
FRAMES = pa.schema(
    [
        *_KEY,
        ("webp", pa.large_binary()),
        ("scene", _VECTOR),
        ("hands", _VECTOR),
        ("gps", _PAIR),
        ("pose", _POSE),
    ]
)
REGIONS = pa.schema(
    [
        *_KEY,
        ("box", pa.list_(pa.float32(), 4)),
        ("vector", pa.list_(pa.float16(), REGION_DIMS)),
        ("colour", pa.list_(pa.uint8(), COLOUR_DIMS)),
    ]
)
DETECTIONS = pa.schema(
    [*_KEY, ("detector", pa.string()), ("label", pa.string()), ("confidence", pa.float32()), ("box", _PAIR)]
)
# Speech has a key and no time; a typed note has a time and no key.
NOTES = pa.schema(
    [
        *_KEY,
        ("end_s", pa.float64()),
        ("id", pa.string()),
        ("text", pa.string()),
        ("time", pa.timestamp("us", "UTC")),
        ("utc_offset_s", pa.int32()),
        ("kind", pa.string()),
        ("importance", pa.int8()),
        ("recalled", pa.timestamp("us", "UTC")),
        ("vector", pa.list_(pa.float16(), NOTE_DIMS)),
    ]
)
# One row for each photo: its pixels for a thing, its scene vector for a place.
# `key` is a hash, so that no user's word has to go into a filter.
NAMES = pa.schema(
    [
        ("key", pa.string()),
        ("name", pa.string()),
        ("kind", pa.string()),
        ("webp", pa.large_binary()),
        ("box", _PAIR),
        ("scene", _VECTOR),
    ]
)
REJECTIONS = pa.schema(
    [*_KEY, ("key", pa.string()), ("start_s", pa.float64()), ("end_s", pa.float64()), ("box", _PAIR)]
)
TABLES = {
    "recordings": RECORDINGS,
    "frames": FRAMES,
    "regions": REGIONS,
    "detections": DETECTIONS,
    "notes": NOTES,
    "names": NAMES,
    "rejections": REJECTIONS,
}
FOOTAGE_TABLES = [name for name, columns in TABLES.items() if "recording_id" in columns.names]


def recording_rows(recordings: list[Recording]) -> pa.Table:
    rows = [
        asdict(recording)
        | {
            "source": os.fsencode(recording.source),
            "passes_s": [{"name": name, "until_s": until_s} for name, until_s in recording.passes_s],
            "utc_offset_s": int((recording.start.utcoffset() or timedelta()).total_seconds()),
        }
        for recording in recordings
    ]
    return pa.Table.from_pylist(rows, RECORDINGS)


def recording_from(row: dict[str, Any]) -> Recording:
    zone = timezone(timedelta(seconds=row["utc_offset_s"]))
    return Recording(
        id=row["id"],
        source=Path(os.fsdecode(row["source"])),
        start=row["start"].astimezone(zone),
        start_from=row["start_from"],
        duration_s=row["duration_s"],
        size=tuple(row["size"]),
        gps=tuple(row["gps"]) if row["gps"] else None,
        pace=tuple(map(tuple, row["pace"])),
        parts=tuple(row["parts"]),
        file_bytes=row["file_bytes"],
        stored_until_s=row["stored_until_s"],
        frames=row["frames"],
        complete=row["complete"],
        erased_s=tuple(map(tuple, row["erased_s"])),
        topic=row["topic"],
        run=row["run"],
        live=row["live"],
        passes_s=tuple((each["name"], each["until_s"]) for each in row["passes_s"]),
    )


def frame_rows(recording_id: str, keyframes: list[Keyframe]) -> pa.Table:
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


def region_rows(recording_id: str, keyframes: list[Keyframe]) -> pa.Table:
    counts = [len(each.regions.vectors) for each in keyframes]
    boxes = np.concatenate([each.regions.boxes_xyxy for each in keyframes]).astype(np.float32)
    vectors = np.concatenate([each.regions.vectors for each in keyframes]).astype(np.float16)
    colours = (np.concatenate([each.colours for each in keyframes]) * 255).round().astype(np.uint8)
    columns = {
        "recording_id": pa.repeat(recording_id, sum(counts)),
        "offset_s": np.repeat([each.offset_s for each in keyframes], counts).astype(np.float64),
        "box": pa.FixedSizeListArray.from_arrays(pa.array(boxes.ravel()), 4),
        "vector": pa.FixedSizeListArray.from_arrays(pa.array(vectors.ravel()), REGION_DIMS),
        "colour": pa.FixedSizeListArray.from_arrays(pa.array(colours.ravel()), COLOUR_DIMS),
    }
    return pa.table(columns, REGIONS)
