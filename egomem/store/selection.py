"""Which footage a user means."""

import math
import os
from datetime import datetime
from pathlib import Path

from egomem.errors import InputError
from egomem.records import Note, Recording, Span

MIN_ID_CHARS = 4


def named(recordings: list[Recording], name: str, content_id: str | None) -> list[Recording]:
    """By id or its beginning, by path or folder, by the content of the file at that path, or by file name."""
    path = Path(os.path.normpath(Path(name).expanduser().absolute()))
    # A card reuses its paths, so a file that is there means its own content and not its predecessors'.
    for matches in (
        [each for each in recordings if content_id and content_id in (each.id, each.run)],
        [each for each in recordings if name and each.source.is_relative_to(path)],
    ):
        if matches:
            return matches
    matches = [
        each
        for each in recordings
        if each.source.name == name or (len(name) >= MIN_ID_CHARS and each.id.startswith(name))
    ]
    if not matches:
        raise InputError(f"{name}: the memory has no such recording. `egomem list` shows the ids and paths.")
    if len(matches) > 1:
        raise InputError(
            f"{name}: this could be {' or '.join(each.id for each in matches[:5])}. Give the id."
        )
    return matches


def between(recordings: list[Recording], after: datetime | None, before: datetime | None) -> list[Span]:
    """The parts that lie in the range and have not been forgotten yet."""
    spans = []
    for recording in recordings:
        first_s, last_s = (
            default
            if time is None
            else recording.offset_after(time.timestamp() - recording.start.timestamp())
            for time, default in ((after, 0.0), (before, math.inf))
        )
        first_s, last_s = max(0.0, round(first_s, 6)), min(recording.duration_s, round(last_s, 6))
        erased = any(low <= first_s and last_s <= high for low, high in recording.erased_s)
        if first_s <= last_s and not erased:
            spans.append(Span(recording, first_s, last_s))
    return spans


def notes_with(
    notes: list[Note], spans: list[Span], times: tuple[datetime | None, datetime | None] | None
) -> tuple[Note, ...]:
    """Those that were spoken in the spans, even in part, and those from between the times."""
    by_id = {span.recording.id: span for span in spans}

    def goes(note: Note) -> bool:
        if times and (times[0] or note.time) <= note.time <= (times[1] or note.time):
            return True
        span = by_id.get(note.recording_id or "")
        return bool(
            span
            and (span.is_whole or (span.first_s <= (note.end_s or 0) and (note.offset_s or 0) <= span.last_s))
        )

    return tuple(filter(goes, notes))
