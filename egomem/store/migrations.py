"""Bring a memory of an earlier format up to this one.

`MIGRATIONS[n]` turns format n - 1 into format n. The stamp changes last, so a step that was killed runs again
from its beginning and must be safe to repeat. A step needs no model. What does need one it marks on the
recordings, for ingest/backfill.py to do.
"""

import shutil
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from egomem.records import REGROUP, Regions, Span
from egomem.store.folder import FORMAT
from egomem.store.reader import Reader, within
from egomem.store.schema import matrix

if TYPE_CHECKING:
    from egomem.store.writer import Writer


def migrate(writer: "Writer", stored_format: int) -> None:
    for number in range(stored_format + 1, FORMAT + 1):
        MIGRATIONS[number](writer)
        writer.folder.update_stamp(format=number)


def _to_format_2(writer: "Writer") -> None:
    """Objects and views take the place of `regions`, which stays until every recording has them."""
    writer.create_tables()
    with_frames = [each.id for each in writer.stored().values() if each.frames]
    writer.update(with_frames, lambda each: each.with_pass(REGROUP, -1.0))
    drop_regions_when_done(writer)


MIGRATIONS: dict[int, Callable[["Writer"], None]] = {2: _to_format_2}


def read_regions(reader: Reader, span: Span) -> list[tuple[float, bytes, Regions]]:
    """Each frame's offset, picture and format 1 regions, in order."""
    table = reader.table("regions").to_table(["offset_s", "box", "vector"], filter=within([span]))
    boxes, vectors = matrix(table["box"]), matrix(table["vector"])
    frames = []
    for offset_s, webp in sorted(reader.pictures(span)):
        rows = np.flatnonzero(table["offset_s"].to_numpy() == offset_s)
        frames.append((offset_s, webp, Regions(boxes[rows], vectors[rows])))
    return frames


def drop_regions_when_done(writer: "Writer") -> None:
    """The table is renamed first, so that a crash never leaves half of one under its own name."""
    regions, dropped = writer.folder.tables / "regions.lance", writer.folder.tables / "dropped"
    with writer.writing():
        if regions.exists() and not any(REGROUP in dict(each.passes_s) for each in writer.stored().values()):
            regions.rename(dropped)
        if dropped.exists():
            shutil.rmtree(dropped)
