"""Bring a memory of an earlier format up to this one.

`MIGRATIONS[n]` turns format n - 1 into format n. The stamp changes last, so a step that was killed runs again
from its beginning and must be safe to repeat. A step needs no model. What does need one it marks on the
recordings, for ingest/missing_objects.py to do.
"""

import shutil
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

import pyarrow as pa

from egomem.records import Keyframe, Recording, Regions, Span
from egomem.store import legacy, schema
from egomem.store.filters import within
from egomem.store.folder import FORMAT
from egomem.store.reader import Reader
from egomem.store.rows import matrix, recording_rows, recordings_from
from egomem.store.tidying import remove_old_versions
from egomem.store.writer import Writer


def migrate(store: Writer, stored_format: int) -> None:
    for number in range(stored_format + 1, FORMAT + 1):
        MIGRATIONS[number](store)
        store.update_stamp(format=number)


def _to_format_2(store: Writer) -> None:
    """Objects and views take the place of `regions`, which stays until every recording has them."""
    store.create_tables(*schema.ADDED_IN_FORMAT[2])
    rewrite(store, "recordings")

    def upgraded(recording: Recording) -> Recording:
        if recording.forgotten:
            return recording
        return replace(
            recording, ingested=datetime.now(UTC), ungrouped_from_s=0.0 if recording.frames else None
        )

    store.put(*map(upgraded, store.stored().values()))
    drop_regions_when_done(store)


def _to_format_3(store: Writer) -> None:
    """Three tables get new columns. Objects are sorted into things when they are next needed."""
    store.create_tables(*schema.ADDED_IN_FORMAT[3])
    for name in "recordings", "names", "rejections":
        rewrite(store, name)
    store.put(*(_with_true_gaps(store, each) for each in store.stored().values() if each.private_s))


def _with_true_gaps(store: Writer, recording: Recording) -> Recording:
    """`--again` used to call footage excluded and to keep it. The next erasure then took it unasked."""
    offsets_s = store.frame_offsets(recording.id)
    false_s = [
        gap_s
        for gap_s in recording.private_s
        if any(Span(recording, *gap_s).holds(each) for each in offsets_s)
    ]
    return replace(
        recording,
        private_s=tuple(each for each in recording.private_s if each not in false_s),
        erased_s=tuple(each for each in recording.erased_s if each not in false_s),
    )


def rewrite(store: Writer, name: str) -> None:
    """With this format's columns."""
    table = store.open_table(name)
    if name == "recordings":
        rows = recording_rows(recordings_from(table.to_table()))
    else:
        rows = pa.Table.from_pylist(legacy.current(name, table.to_table().to_pylist()), schema.TABLES[name])
    table.insert(rows, mode="overwrite")
    remove_old_versions(store, [name])


MIGRATIONS: dict[int, Callable[[Writer], None]] = {2: _to_format_2, 3: _to_format_3}


def read_regions(reader: Reader, span: Span) -> list[tuple[Keyframe, Regions | None]]:
    """Each frame, with its picture, and its format 1 regions if it has them."""
    frames = reader.frames(span, "webp")
    if "regions" not in reader.folder.table_names():
        return [(frame, None) for frame in frames]
    table = reader.table("regions").to_table(["offset_s", "box", "vector"], filter=within([span]))
    offsets_s, boxes, vectors = table["offset_s"].to_numpy(), matrix(table["box"]), matrix(table["vector"])
    rows = [offsets_s == frame.offset_s for frame in frames]
    return [
        (frame, Regions(boxes[own], vectors[own]) if own.any() else None)
        for frame, own in zip(frames, rows, strict=True)
    ]


def drop_regions_when_done(store: Writer) -> None:
    with store.writing():
        if not any(each.is_upgrading for each in store.stored().values()):
            drop_regions(store)


def drop_regions(store: Writer) -> None:
    """The table is renamed first, so that a crash never leaves half of one under its own name."""
    regions, dropped = store.table_path("regions"), store.tables / "dropped"
    if regions.exists():
        regions.rename(dropped)
    if dropped.exists():
        shutil.rmtree(dropped)
