"""The table of notes."""

import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from egomem.records import NOTE_DIMS, Floats, Note
from egomem.store import schema
from egomem.store.reader import Reader

if TYPE_CHECKING:
    from egomem.store.writer import Writer

_COLUMNS = [name for name in schema.NOTES.names if name != "vector"]


def new_note_id() -> str:
    return secrets.token_hex(4)


def note_row(note: Note, vector: Floats) -> dict[str, Any]:
    row = vars(note) | {"vector": vector.astype(np.float16)}
    if note.recording_id:
        return row | {"time": None}
    return row | {"utc_offset_s": int((note.time.utcoffset() or timedelta()).total_seconds())}


def read_notes(reader: Reader) -> list[Note]:
    """Newest first."""
    recordings = {each.id: each for each in reader.recordings}
    notes = []
    for row in reversed(reader.rows("notes", _COLUMNS)):
        utc_offset_s = row.pop("utc_offset_s")
        if row["recording_id"] is None:
            notes.append(
                Note(**row | {"time": row["time"].astimezone(timezone(timedelta(seconds=utc_offset_s)))})
            )
        elif (recording := recordings.get(row["recording_id"])) and not recording.is_erased(row["offset_s"]):
            notes.append(Note(**row | {"time": recording.time_at(row["offset_s"])}))
    return sorted(notes, key=lambda note: -note.time.timestamp())


def cosines(reader: Reader, notes: Sequence[Note], query: Floats) -> Floats:
    by_id: dict[str, float] = {}
    for batch in reader.table("notes").to_batches(["id", "vector"]):
        vectors = np.asarray(batch["vector"].flatten(), np.float32).reshape(-1, NOTE_DIMS)
        by_id.update(zip(batch["id"].to_pylist(), (vectors @ query).tolist(), strict=True))
    return np.array([by_id[note.id] for note in notes], np.float32)


def mark_recalled(writer: "Writer", notes: Sequence[Note], now: datetime) -> None:
    columns = pa.schema([schema.NOTES.field("id"), schema.NOTES.field("recalled")])
    rows = pa.Table.from_pylist([{"id": note.id, "recalled": now} for note in notes], columns)
    with writer.writing():
        writer.table("notes").merge_insert("id").when_matched_update_all().execute(rows)
