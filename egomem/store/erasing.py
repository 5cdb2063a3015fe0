"""Really erase footage, notes and names.

The recordings are marked first and the bytes removed after. A file with their ids lies in the memory in
between, so that the next writer finishes an erasure that was interrupted.
"""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from egomem.records import DESCRIBE, EVERYTHING_S, Note, Recording, Span
from egomem.store.filters import one_of
from egomem.store.migrations import drop_regions_when_done
from egomem.store.store import Store
from egomem.store.upkeep import tidy


def erase(
    store: Store,
    spans: Sequence[Span],
    notes: Sequence[Note] = (),
    name_keys: Sequence[str] = (),
    rejection_keys: Sequence[str] = (),
) -> None:
    with store.writing():
        with store.erasing.open("a") as marker:
            marker.write("".join(f"\n{span.recording.id}" for span in spans))
        store.delete("notes", "id", [note.id for note in notes])
        store.delete("names", "key", name_keys)
        store.delete("rejections", "key", rejection_keys)
        stored = store.stored(span.recording.id for span in spans)
        for span in spans:
            if span.recording.id in stored:
                stored[span.recording.id] = _marked(stored[span.recording.id], span)
        store.put(*stored.values())
        finish_erasing(store)


def finish_erasing(store: Store) -> None:
    with store.writing():
        if not store.erasing.exists():
            return
        _delete_answer_pictures(store)
        marked = store.stored(store.erasing.read_text().split()).values()
        store.put(*(_emptied(store, recording) for recording in marked))
        drop_regions_when_done(store)
        tidy(store, erase=True)
        _delete_answer_pictures(store)  # of a question that was being answered meanwhile
        store.erasing.unlink()


def _delete_answer_pictures(store: Store) -> None:
    with store.lock("answers"):
        shutil.rmtree(store.answers, ignore_errors=True)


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


def _emptied(store: Store, recording: Recording) -> Recording:
    store.drop_uncommitted(recording)  # a running ingest has none: it writes a batch under the same lock
    for first_s, last_s in recording.erased_s:
        store.delete_offsets(recording.id, first_s, last_s)
    frames = store.open_table("frames").count_rows(one_of("recording_id", [recording.id]))
    recording = replace(recording, frames=frames)
    return _tombstone(recording) if recording.complete and not frames else recording


def _tombstone(recording: Recording) -> Recording:
    """Only hashes remain, by which the same files are recognised and left out."""
    never = datetime.fromtimestamp(0, UTC)
    blank = Recording(recording.id, Path(), never, "", 0.0, (0, 0), parts=recording.parts)
    return replace(blank, complete=True, erased_s=EVERYTHING_S)
