"""Places, notes, digests and corrections, each in a line."""

from collections.abc import Sequence
from datetime import datetime

import humanize

from egomem.records import Correction, Digest, Note, Recalled, Sighting
from egomem.wording.times import when

CLOSE_COSINE = 0.3  # unrelated sentences seldom reach it in the notes' model
_PLACES_ONE_IS_ON = ("stairway", "balcony", "street", "bus or train")


def note_line(note: Note, today: datetime) -> str:
    return f'{"Heard" if note.recording_id else "Noted"} {when(note.time, today)}: "{note.text}"'


def recall_caveat(found: Sequence[Recalled]) -> str | None:
    """The scores are scaled over the candidates, so some note always has the highest."""
    if found and max(each.cosine for each in found) < CLOSE_COSINE:
        return "None of these notes is close to the question."
    return None


def digest_lines(digest: Digest, today: datetime) -> list[str]:
    def at(time: datetime) -> str:
        return f"{time.astimezone(today.tzinfo):%H:%M}"

    places = [f"{name} ({humanize.naturaldelta(seconds)})" for name, seconds in digest.places.items()]
    activities = dict.fromkeys(f"{each.name} ({at(each.start)})" for each in digest.activities)
    lines = [f"Places: {', '.join(places)}."] if places else []
    for thing in digest.things:
        lines.append(
            ", ".join([f"Handled: {thing.name}, last seen at {at(thing.time)}", *whereabouts(thing)]) + "."
        )
    return [*lines, f"It looks like: {', '.join(activities)}."] if activities else lines


def correction_line(correction: Correction) -> str:
    asked = f'"{correction.words}"' if correction.words else "a question"
    return {
        "name": f"Named a thing {asked}",
        "place": f"Named a place {asked}",
        "pick": f"Picked a picture for {asked}",
        "not_it": f'Said "not it" for {asked}',
        "not_mine": 'Said "not mine"',
    }[correction.kind]


def whereabouts(sighting: Sighting) -> list[str]:
    """As in "on the table in the hallway", "next to the lamp"."""
    spots = [f"{word} the {name}" for word, name in (("in", sighting.inside), ("on", sighting.on)) if name]
    where = " ".join([*spots, in_place(sighting.place)] if sighting.place else spots)
    next_to = sighting.next_to and f"next to the {sighting.next_to}"
    return list(filter(None, [where, next_to, "in a hand" if sighting.in_hand else None]))


def in_place(place: str) -> str:
    return f"{'on' if place in _PLACES_ONE_IS_ON else 'in'} {_with_article(place)}"


def _with_article(name: str) -> str:
    """ "Anna's room" and "her study" take none."""
    first = name.partition(" ")[0]
    return (
        name
        if (first.endswith("'s") and first[0].isupper()) or first in ("his", "her", "their")
        else f"the {name}"
    )
