"""The routes that erase a recording, a time range, a note or a name."""

from datetime import datetime
from typing import Any

from fastapi import APIRouter

from egomem import wording
from egomem.errors import InputError
from egomem.memory import Memory
from egomem.query.times import parse_time
from egomem.records import Erasure, Span, key_of
from egomem.web.forms import Text
from egomem.web.shown import shown_note
from egomem.wording import readable

MAX_PREVIEWS = 3
MAX_PREVIEWED = 20  # recordings; the rest are listed without pictures


def add_routes(router: APIRouter, memory: Memory) -> None:
    @router.delete("/recordings/{recording_id}")
    def forget_recording(recording_id: str) -> None:
        memory.forget(memory.player(recording_id).recording.id)

    @router.delete("/notes/{note_id}")
    def forget_note(note_id: str) -> None:
        memory.forget(note=note_id)

    @router.post("/unteach")
    def unteach(name: Text = "", kind: Text = "") -> None:
        memory.forget(name=name, kind=kind or None)

    @router.get("/range")
    def what_would_go(after: str = "", before: str = "") -> dict[str, Any]:
        erasure = _planned(memory, *_range(after, before))
        spans = list(map(_shown_span, erasure.spans))
        for number, span in enumerate(erasure.spans):
            spans[number]["previews_s"] = _previews_s(memory, span) if number < MAX_PREVIEWED else []
        return {"spans": spans, "notes": list(map(shown_note, erasure.notes)), "shown": _fingerprint(erasure)}

    @router.post("/range/forget")
    def forget_range(after: Text = "", before: Text = "", shown: Text = "") -> None:
        def is_as_shown(erasure: Erasure) -> bool:
            if _fingerprint(erasure) != shown:
                raise InputError(
                    "That time has changed since it was shown, so nothing was erased. Show it again."
                )
            return True

        first, last = _range(after, before)
        memory.forget(after=first, before=last, confirm=is_as_shown)


def _range(after: str, before: str) -> tuple[datetime, datetime]:
    """Both ends are needed, so that an empty field cannot erase everything before or since."""
    if not (after and before):
        raise InputError("Give both the beginning and the end of the time to forget.")
    first, last = parse_time(after), parse_time(before)
    if first.timestamp() > last.timestamp():
        raise InputError("That time ends before it begins. Swap the two.")
    return first, last


def _fingerprint(erasure: Erasure) -> str:
    spans = (f"{span.recording.id} {span.first_s} {span.last_s}" for span in erasure.spans)
    return key_of("erasure", *sorted(spans), *sorted(note.id for note in erasure.notes))


def _planned(memory: Memory, first: datetime, last: datetime) -> Erasure:
    planned = Erasure()

    def decline(erasure: Erasure) -> bool:
        nonlocal planned
        planned = erasure
        return False

    memory.forget(after=first, before=last, confirm=decline)
    return planned


def _previews_s(memory: Memory, span: Span) -> list[float]:
    return memory.player(span.recording.id).previews_s([(span.first_s, span.last_s)], MAX_PREVIEWS)[0]


def _shown_span(span: Span) -> dict[str, Any]:
    recording = span.recording
    stretch = wording.stretch(recording.time_at(span.first_s), recording.time_at(span.last_s), wording.now())
    return {
        "recording_id": recording.id,
        "file": readable(recording.source.name),
        "is_whole": span.is_whole,
        "when": stretch.removeprefix("on "),
    }
