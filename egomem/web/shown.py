"""Values as the page shows them."""

import re
from datetime import datetime
from typing import Any

from egomem import wording
from egomem.records import Answer, Note, Sighting
from egomem.records.shown import later_number, worth_showing
from egomem.wording import readable

_NOT_SHOWN = "image", "closeup", "clearest", "source", "track"
_COMMAND_AT_THE_END = re.compile(r"(?: with)?: egomem .*")
_COMMAND_OR_FLAG = re.compile(r"`egomem |(?:^| )--[a-z]")


def clock_of(time: datetime) -> str:
    return f"{time.astimezone(wording.now().tzinfo):%H:%M}"


def shown_note(note: Note) -> dict[str, Any]:
    return note.to_dict() | {"when": wording.when(note.time, wording.now()), "clock": clock_of(note.time)}


def _shown_sighting(number: int, sighting: Sighting, answer: Answer, today: datetime) -> dict[str, Any]:
    if number == later_number(answer):
        role = "later_guess"
    else:
        role = "sighting" if number <= len(answer.sightings) else "candidate"
    fields = {name: value for name, value in sighting.to_dict().items() if name not in _NOT_SHOWN}
    return fields | {
        "file": readable(sighting.source.name),
        "when": wording.when(sighting.time, today).removeprefix("on "),
        "ago": wording.ago(sighting.time, today),
        "lasted": wording.stretch(sighting.since, sighting.until, today).removeprefix("on "),
        "where": ", ".join(wording.whereabouts(sighting)),
        "afterwards": [{"offset_s": each.offset_s, "place": each.place} for each in sighting.afterwards],
        "role": role,
        "is_guess": role != "sighting" or answer.status != "seen",
        "has_closeup": sighting.closeup is not None,
    }


def shown_answer(answer: Answer) -> dict[str, Any]:
    today, leading = wording.now(), wording.leading_notes(answer)
    understood = answer.understood
    numbered = worth_showing(answer).items()  # in the order of their numbers on the sheet
    return {
        "status": answer.status,
        "thing": answer.thing,
        "which": understood.which,
        "kind": understood.kind,
        "asks": understood.asks,
        "cannot_answer": understood.cannot_answer is not None,
        "has_relation": understood.relation is not None,
        "reading": wording.reading(answer, today),
        "headline": wording.headline(answer, today),
        "warnings": wording.warnings(answer, today, numbers=False),
        "candidates_heading": wording.candidates_heading(answer),
        "caveats": list(map(without_commands, wording.caveats(answer, today))),
        "has_subject": bool(answer.subjects),
        "sightings": [_shown_sighting(number, each, answer, today) for number, each in numbered],
        "notes": [shown_note(note) | {"leads": note in leading} for note in answer.notes],
    }


def without_commands(message: str) -> str:
    """A phone has no terminal. The first sentence stays, since it tells the cause."""
    cause, *advice = re.split(r"(?<=\.) ", readable(message))
    advice = [_COMMAND_AT_THE_END.sub(".", each) for each in advice]
    return " ".join([cause, *(each for each in advice if not _COMMAND_OR_FLAG.search(each))])
