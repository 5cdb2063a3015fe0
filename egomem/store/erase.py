"""Really erase footage, notes and names.

The recordings are marked first and the bytes removed after. A file with their ids lies in the memory in
between, so that the next writer finishes an erasure that was interrupted.
"""

import math
import shutil
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from lancedb.expr import col

from egomem.records import DESCRIBE, EVERYTHING_S, Note, Recording, Span
from egomem.store.migrations import drop_regions_when_done
from egomem.store.upkeep import tidy
from egomem.store.writer import Writer, offsets_of


def erase(
    writer: Writer, spans: Sequence[Span], notes: Sequence[Note] = (), name_keys: Sequence[str] = ()
) -> None:
    with writer.writing():
        with writer.folder.erasing.open("a") as marker:
            marker.write("".join(f"\n{span.recording.id}" for span in spans))
        if notes:
            writer.table("notes").delete(col("id").isin([note.id for note in notes]))
        for table in ("names", "rejections") if name_keys else ():
            writer.table(table).delete(col("key").isin(list(name_keys)))
        stored = writer.stored(span.recording.id for span in spans)
        for span in spans:
            if span.recording.id in stored:
                stored[span.recording.id] = _marked(stored[span.recording.id], span)
        writer.put(*stored.values())
        finish_erasing(writer)


def finish_erasing(writer: Writer) -> None:
    with writer.writing():
        if not writer.folder.erasing.exists():
            return
        with writer.folder.lock("answers"):
            shutil.rmtree(writer.folder.answers, ignore_errors=True)
        marked = writer.stored(writer.folder.erasing.read_text().split()).values()
        writer.put(*(_emptied(writer, recording) for recording in marked))
        drop_regions_when_done(writer)
        tidy(writer, erase=True)
        writer.folder.erasing.unlink()


def _marked(recording: Recording, span: Span) -> Recording:
    if span.is_whole:
        return _tombstone(recording)
    erased_s: list[tuple[float, float]] = []
    for first_s, last_s in sorted([*recording.erased_s, (span.first_s, span.last_s)]):
        if erased_s and first_s <= erased_s[-1][1]:
            erased_s[-1] = erased_s[-1][0], max(last_s, erased_s[-1][1])
        else:
            erased_s.append((first_s, last_s))
    # The recording's position is where it began.
    gps = None if span.first_s <= 0 else recording.gps
    # Objects lose the exemplars that lay in the span, and need new ones if they have views outside it.
    return replace(recording, erased_s=tuple(erased_s), gps=gps).with_pass(DESCRIBE, 0.0)


def _emptied(writer: Writer, recording: Recording) -> Recording:
    writer.drop_uncommitted(recording)  # a running ingest has none: it writes a batch under the same lock
    for first_s, last_s in recording.erased_s:
        writer.delete_frames(recording.id, first_s, last_s)
    left = writer.table("frames").search().where(offsets_of(recording.id, 0, math.inf))
    frames = left.select(["offset_s"]).limit(None).to_arrow().num_rows
    recording = replace(recording, frames=frames)
    return _tombstone(recording) if recording.complete and not frames else recording


def _tombstone(recording: Recording) -> Recording:
    """Only hashes remain, by which the same files are recognised and left out."""
    never = datetime.fromtimestamp(0, UTC)
    blank = Recording(recording.id, Path(), never, "", 0.0, (0, 0), parts=recording.parts)
    return replace(blank, complete=True, erased_s=EVERYTHING_S)
