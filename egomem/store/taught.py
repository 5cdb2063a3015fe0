"""What a user has taught: the names of things and places, and which sightings were not the thing."""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from egomem import pictures
from egomem.records import Box, Floats, Name, Pixels, Sighting
from egomem.store.reader import Reader

if TYPE_CHECKING:
    from egomem.store.writer import Writer

WEBP_QUALITY = 92


@dataclass(frozen=True)
class Rejection:
    recording_id: str
    offset_s: float
    start_s: float
    end_s: float
    box: Box | None


def key_of(kind: str, *parts: str | bytes) -> str:
    digest = hashlib.sha256(kind.encode())
    for part in parts:
        digest.update(b"\0" + (part.encode(errors="replace") if isinstance(part, str) else part))
    return digest.hexdigest()[:16]


def thing_row(key: str, name: str, photo: Pixels, box: Box) -> dict[str, Any]:
    webp = pictures.encode(photo, "WEBP", WEBP_QUALITY)
    return {"key": key, "name": name, "kind": "thing", "webp": webp, "box": box}


def place_row(key: str, name: str, scene: Floats) -> dict[str, Any]:
    return {"key": key, "name": name, "kind": "place", "scene": scene.astype(np.float16)}


def read_names(reader: Reader) -> dict[str, Name]:
    """By key, in alphabetical order."""
    rows = reader.rows("names", ["key", "name", "kind"])
    counts = Counter(row["key"] for row in rows)
    rows.sort(key=lambda row: row["name"])
    return {row["key"]: Name(row["name"], row["kind"], counts[row["key"]]) for row in rows}


def read_photos(reader: Reader, key: str) -> list[tuple[Pixels, Box]]:
    rows = reader.rows("names", ["webp", "box"], key)
    return [(pictures.decode(row["webp"]), tuple(row["box"])) for row in rows]


def read_places(reader: Reader) -> list[tuple[str, Floats]]:
    rows = reader.rows("names", ["name", "scene"])
    return [(row["name"], np.array(row["scene"], np.float32)) for row in rows if row["scene"]]


def rejection_row(key: str, sighting: Sighting) -> dict[str, Any]:
    return {"key": key} | {name: getattr(sighting, name) for name in Rejection.__annotations__}


def read_rejections(reader: Reader, key: str) -> list[Rejection]:
    rows = reader.rows("rejections", list(Rejection.__annotations__), key)
    return [replace(Rejection(**row), box=row["box"] and tuple(row["box"])) for row in rows]


def drop_rejections(writer: "Writer", key: str) -> None:
    from lancedb.expr import col, lit  # which reading does without

    with writer.writing():
        writer.table("rejections").delete(col("key") == lit(key))
