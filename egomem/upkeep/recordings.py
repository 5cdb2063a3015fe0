"""Find the recordings or the moment that a user names, and correct their clocks."""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from egomem.errors import InputError
from egomem.query.times import parse_duration, parse_time
from egomem.records import Period, RecordingRow, spans_in
from egomem.sources.base import fingerprint
from egomem.store import Store

MIN_ID_CHARS = 4
MAX_MISS = timedelta(minutes=1)  # a time is often given only to the minute


def retime(
    store: Store, name: str, start: datetime | str | None, shift: timedelta | str | None, zone: tzinfo
) -> list[RecordingRow]:
    chosen = recordings_named(store, name)
    if start is not None and shift is None:
        began = parse_time(start, zone)
        by = began.astimezone(UTC) - chosen[0].start
        starts = {each.id: parse_time(each.start + by).astimezone(began.tzinfo) for each in chosen}
    elif shift is not None and start is None:
        starts = {each.id: parse_time(each.start + parse_duration(shift)) for each in chosen}
    else:
        raise InputError("Give either the right start, with --start, or how far to move it, with --shift.")
    return store.update(starts, lambda each: replace(each, start=starts[each.id], start_from="user"))


def moment(store: Store, name: str | None, at: datetime | str | float) -> tuple[RecordingRow, float]:
    """A recording and an offset. A number is that offset itself, and a time may fall between two frames."""
    named = store.recordings() if name is None else recordings_named(store, name)
    recordings = [each for each in named if each.frames]
    if name is not None and isinstance(at, int | float):
        moments = [(each, float(at)) for each in recordings if 0 <= at <= each.duration_s]
    else:
        time = parse_time(at)
        near = spans_in(recordings, Period.between(time, time))
        if not near:
            near = spans_in(recordings, Period.between(time - MAX_MISS, time + MAX_MISS))[-1:]
        moments = [(span.recording, span.first_s) for span in near]
    if not moments:
        raise InputError(
            f"The memory has no footage of {at}. `egomem list` and `egomem timeline` show its times."
        )
    if len(moments) > 1:
        ids = " and ".join(f"{each.id[:8]} ({each.source.name})" for each, _ in moments[:5])
        raise InputError(f"Several recordings show that moment: {ids}. Name one with --recording.")
    return moments[0]


def recordings_named(store: Store, name: str) -> list[RecordingRow]:
    """By the content of the file at that path, by path or folder, by file name, or by id or its beginning."""
    recordings = store.recordings()
    path = Path(os.path.normpath(Path(name).expanduser().absolute()))
    # A card reuses its paths, so a file that is there means its own content and not its predecessors'.
    with suppress(InputError):
        content_id = fingerprint(path)
        if matches := [each for each in recordings if content_id in (each.id, each.run)]:
            return matches
    if matches := [each for each in recordings if name and each.source.is_relative_to(path)]:
        return matches
    may_be_id = len(name) >= MIN_ID_CHARS
    matches = [
        each for each in recordings if each.source.name == name or (may_be_id and each.id.startswith(name))
    ]
    if not matches:
        raise InputError(f"{name}: the memory has no such recording. `egomem list` shows the ids and paths.")
    if len(matches) > 1:
        ids = " or ".join(each.id for each in matches[:5])
        raise InputError(f"{name}: this could be {ids}. Give the id.")
    return matches
