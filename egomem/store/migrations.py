"""Bring a memory of an earlier format up to this one.

`MIGRATIONS[n]` turns format n - 1 into format n. The stamp changes last, so a step that was killed runs again
from its beginning and must be safe to repeat. A step needs no model. What does need one it marks on the
recordings, for ingest/missing_objects.py to do.
"""

import shutil
from collections.abc import Callable
from typing import TYPE_CHECKING

from egomem.records import REGROUP, Keyframe, Regions, Span
from egomem.store.filters import within
from egomem.store.folder import FORMAT
from egomem.store.reader import Reader
from egomem.store.schema import matrix

if TYPE_CHECKING:
    from egomem.store.store import Store


def migrate(store: "Store", stored_format: int) -> None:
    for number in range(stored_format + 1, FORMAT + 1):
        MIGRATIONS[number](store)
        store.update_stamp(format=number)


def _to_format_2(store: "Store") -> None:
    """Objects and views take the place of `regions`, which stays until every recording has them."""
    store.create_tables()
    with_frames = [each.id for each in store.stored().values() if each.frames]
    store.update(with_frames, lambda each: each.with_pass(REGROUP, -1.0))
    drop_regions_when_done(store)


MIGRATIONS: dict[int, Callable[["Store"], None]] = {2: _to_format_2}


def read_regions(reader: Reader, span: Span) -> list[tuple[Keyframe, Regions]]:
    """Each frame, with its picture, and its format 1 regions."""
    if not (frames := reader.frames(span, "webp")):  # they have been forgotten, and the table may be gone
        return []
    table = reader.table("regions").to_table(["offset_s", "box", "vector"], filter=within([span]))
    offsets_s, boxes, vectors = table["offset_s"].to_numpy(), matrix(table["box"]), matrix(table["vector"])
    return [
        (frame, Regions(boxes[offsets_s == frame.offset_s], vectors[offsets_s == frame.offset_s]))
        for frame in frames
    ]


def drop_regions_when_done(store: "Store") -> None:
    """The table is renamed first, so that a crash never leaves half of one under its own name."""
    regions, dropped = store.tables / "regions.lance", store.tables / "dropped"
    with store.writing():
        if regions.exists() and not any(each.is_upgrading for each in store.stored().values()):
            regions.rename(dropped)
        if dropped.exists():
            shutil.rmtree(dropped)
