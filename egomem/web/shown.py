"""Values as the page shows them."""

import re
from datetime import datetime
from typing import Any, Literal

from egomem import wording
from egomem.records import Answer, Note, Sighting
from egomem.records.shown import later_number, worth_showing
from egomem.wording import readable

Role = Literal["sighting", "later_guess", "candidate"]

_COMMAND_AT_THE_END = re.compile(r"(?: with)?: egomem .*")
_COMMAND_OR_FLAG = re.compile(r"`egomem |(?:^| )--[a-z]")


def clock_of(time: datetime) -> str:
    return f"{time.astimezone(wording.now().tzinfo):%H:%M}"


def shown_note(note: Note) -> dict[str, Any]:
    return note.to_dict() | {"when": wording.when(note.time, wording.now()), "clock": clock_of(note.time)}


def all_sightings(answer: Answer) -> list[tuple[Role, Sighting]]:
    """In the order of their numbers on the sheet."""
    roles: dict[int | None, Role] = dict.fromkeys(range(1, len(answer.sightings) + 1), "sighting")
    roles[later_number(answer)] = "later_guess"
    return [(roles.get(number, "candidate"), each) for number, each in worth_showing(answer).items()]


def shown_answer(answer: Answer) -> dict[str, Any]:
    today, leading = wording.now(), wording.leading_notes(answer)
    understood = answer.understood
    sightings = [
        {
            name: value
            for name, value in each.to_dict().items()
            if name not in ("image", "closeup", "clearest", "source", "track")
        }
        | {
            "file": readable(each.source.name),
            "when": wording.when(each.time, today).removeprefix("on "),
            "ago": wording.ago(each.time, today),
            "lasted": wording.stretch(each.since, each.until, today).removeprefix("on "),
            "where": ", ".join(wording.whereabouts(each)),
            "afterwards": [
                {"offset_s": moment.offset_s, "place": moment.place} for moment in each.afterwards
            ],
            "role": role,
            "is_guess": role != "sighting" or answer.status != "seen",
            "has_closeup": each.closeup is not None,
        }
        for role, each in all_sightings(answer)
    ]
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
        "sightings": sightings,
        "notes": [shown_note(note) | {"leads": note in leading} for note in answer.notes],
    }


def without_commands(message: str) -> str:
    """A phone has no terminal. The first sentence stays, since it tells the cause."""
    cause, *advice = re.split(r"(?<=\.) ", readable(message))
    advice = [_COMMAND_AT_THE_END.sub(".", each) for each in advice]
    return " ".join([cause, *(each for each in advice if not _COMMAND_OR_FLAG.search(each))])
