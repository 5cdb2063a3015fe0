"""The tables' columns. docs/design.md describes them."""

import pyarrow as pa

from egomem.records import COLOUR_DIMS, MAX_POOLED, NOTE_DIMS, REGION_DIMS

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
        ("private_s", pa.list_(_PAIR)),
        ("ingested", pa.timestamp("us", "UTC")),
        ("unread_s", pa.list_(_PAIR)),
        *((name, pa.bool_()) for name in ("has_holes", "is_thinned", "has_orphans")),
        ("undescribed_s", pa.list_(_PAIR)),
        ("written_bytes", pa.int64()),
        ("written_id", pa.string()),
        ("is_replaced", pa.bool_()),
        ("unheard_s", pa.list_(_PAIR)),
        ("checksum", pa.int64()),  # of the other columns, since one changed bit could call frames forgotten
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
_BOX = pa.list_(pa.float32(), 4)
# The key is that of the exemplar. Forgetting any frame of `pooled_s` takes the object too.
OBJECTS = pa.schema(
    [
        *_KEY,
        ("id", pa.int64()),
        ("since_s", pa.float64()),
        ("until_s", pa.float64()),
        ("box", _BOX),
        ("side_px", pa.float32()),
        ("region", pa.list_(pa.float16(), REGION_DIMS)),
        ("colour", pa.list_(pa.uint8(), COLOUR_DIMS)),
        ("scene", pa.list_(pa.float16(), 1)),  # the first objects give it their model's width
        ("pooled_s", pa.list_(pa.float64(), MAX_POOLED)),
    ]
)
# One row for each frame.
VIEWS = pa.schema(
    [
        *_KEY,
        ("objects", pa.list_(pa.int64())),
        ("boxes", pa.list_(pa.float32())),
        ("resemblances", pa.list_(pa.uint8())),
        ("scenery", pa.list_(pa.struct([("name", pa.string()), ("logit", pa.float32()), ("box", _BOX)]))),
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
# One row for each object that has been sorted. The key is that of its exemplar.
MEMBERS = pa.schema([*_KEY, ("object_id", pa.int64()), ("thing_id", pa.int64()), ("is_sample", pa.bool_())])
_CORRECTION = [("id", pa.string()), ("time", pa.timestamp("us", "UTC")), ("object_id", pa.int64())]
# One row for each `Example`. See `keys_agree` for the keys.
NAMES = pa.schema(
    [
        ("key", pa.string()),
        ("name", pa.string()),
        ("kind", pa.string()),
        ("webp", pa.large_binary()),
        ("box", _PAIR),
        ("scene", _VECTOR),
        ("is_stale", pa.bool_()),
        ("looks", pa.list_(_VECTOR)),
        ("thing_id", pa.int64()),
        ("replaces", pa.bool_()),
        ("renames", pa.string()),
        *_CORRECTION,
        *_KEY,
    ]
)
REJECTIONS = pa.schema(
    [
        *_KEY,
        ("key", pa.string()),
        ("start_s", pa.float64()),
        ("end_s", pa.float64()),
        ("box", _PAIR),
        ("words", pa.string()),
        ("is_not_mine", pa.bool_()),
        *_CORRECTION,
    ]
)
# `version` is the table's before the step was added, by which a reader finds those that are new to it.
STEPS = pa.schema(
    [
        *_KEY,
        *((name, pa.int64()) for name in ("version", "episode", "number", "action")),
        ("motion", pa.list_(pa.float32())),  # in place of `action`, for one that is a vector
        ("reward", pa.float64()),
        ("done", pa.bool_()),
        ("state", pa.list_(pa.float32())),
    ]
)
TABLES = {
    "recordings": RECORDINGS,
    "frames": FRAMES,
    "objects": OBJECTS,
    "views": VIEWS,
    "detections": DETECTIONS,
    "notes": NOTES,
    "names": NAMES,
    "rejections": REJECTIONS,
    "steps": STEPS,
    "members": MEMBERS,
}
ADDED_IN_FORMAT = {2: ("objects", "views", "steps"), 3: ("members",), 4: ()}
EXEMPLAR_COLUMNS = ["id", "offset_s", "box", "side_px", "region", "colour", "since_s", "until_s"]
