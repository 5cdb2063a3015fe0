"""Bring a memory of an earlier format up to this one.

`MIGRATIONS[n]` turns format n - 1 into format n. The stamp changes last, so a step that was killed runs again
from its beginning and must be safe to repeat. A step needs no model: the vectors of an earlier format are
outdated like those of any other model, by outdating.py.
"""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from egomem.records import MAX_STATE, RecordingRow, Span
from egomem.store import legacy, schema
from egomem.store.folder import FORMAT
from egomem.store.rows import recording_rows, recordings_from
from egomem.store.tidying import remove_old_versions
from egomem.store.writer import Writer
from egomem.system.files import write_durably


def migrate(store: Writer, stored_format: int) -> None:
    for number in range(stored_format + 1, FORMAT + 1):
        store.reserve.unlink(missing_ok=True)  # someone may want to forget on a full disk
        store.answers.delete_all()
        MIGRATIONS[number](store)
        store.update_stamp(format=number)


def _to_format_2(store: Writer) -> None:
    """Objects and views take the place of `regions`. They are made from the stored pictures."""
    drop_regions(store)
    store.create_tables(*schema.ADDED_IN_FORMAT[2])
    rewrite(store, "recordings")
    store.update(store.stored(), lambda each: replace(each, ingested=datetime.now(UTC)))


def _to_format_3(store: Writer) -> None:
    """Three tables get new columns. Objects are sorted into things when they are next needed."""
    store.create_tables(*schema.ADDED_IN_FORMAT[3])
    for name in "recordings", "names", "rejections":
        rewrite(store, name)
    store.put(*(_with_true_gaps(store, each) for each in store.stored().values() if each.private_s))


def _with_true_gaps(store: Writer, recording: RecordingRow) -> RecordingRow:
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


def _to_format_4(store: Writer) -> None:
    """Two tables get new columns. `regions` is still there if format 1 was only partly upgraded."""
    drop_regions(store)
    for name in "recordings", "names":
        rewrite(store, name)
    _erase_by_keys(store)
    _clip_states(store)


def _erase_by_keys(store: Writer) -> None:
    """An erasure that was cut short may list names and rejections by key, as no plan does now."""
    with suppress(FileNotFoundError, ValueError, TypeError):
        plan = dict(json.loads(store.erasing.read_bytes()))
        store.delete("names", "key", plan.pop("name_keys", []))
        store.delete("rejections", "key", plan.pop("rejection_keys", []))
        write_durably(store.erasing, json.dumps(plan).encode())


def _clip_states(store: Writer) -> None:
    """Format 2 took states so large that their distances overflow."""
    table = store.open_table("steps")
    for batch in table.to_batches():
        if np.abs(batch["state"].flatten().to_numpy()).max(initial=0) > MAX_STATE:
            rows = [
                row | {"state": np.clip(row["state"], -MAX_STATE, MAX_STATE)} for row in batch.to_pylist()
            ]
            merge = store.open_table("steps").merge_insert(["episode", "number"]).when_matched_update_all()
            merge.execute(pa.Table.from_pylist(rows, schema.STEPS))


def rewrite(store: Writer, name: str) -> None:
    """With this format's columns."""
    table = store.open_table(name)
    if name == "recordings":
        rows = recording_rows(recordings_from(table.to_table()))
    else:
        rows = pa.Table.from_pylist(legacy.current(name, table.to_table().to_pylist()), schema.TABLES[name])
    table.insert(rows, mode="overwrite")
    remove_old_versions(store, [name])


MIGRATIONS: dict[int, Callable[[Writer], None]] = {2: _to_format_2, 3: _to_format_3, 4: _to_format_4}


def drop_regions(store: Writer) -> None:
    """The table is renamed first, so that a crash never leaves half of one under its own name."""
    regions, dropped = store.table_path("regions"), store.tables / "dropped"
    if regions.exists():
        regions.rename(dropped)
    if dropped.exists():
        shutil.rmtree(dropped)
