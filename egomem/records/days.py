"""What the timeline returns."""

from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

from egomem.records.as_json import Record
from egomem.records.things import ListedThing
from egomem.records.words import Note


@dataclass(frozen=True)
class Episode(Record):
    """A stretch of one recording that was spent in one place."""

    recording_id: str
    source: Path
    start: datetime
    end: datetime
    start_s: float
    end_s: float
    place: str | None


@dataclass(frozen=True)
class Gap(Record):
    """Footage that an exclusion kept out."""

    recording_id: str
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Activity(Record):
    """A guess, from how some frames look."""

    name: str
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Digest(Record):
    places: dict[str, int] = field(default_factory=dict, hash=False)  # the seconds in each, most first
    things: tuple[ListedThing, ...] = ()  # that were handled, each where it was left that day
    activities: tuple[Activity, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        places = [{"name": name, "seconds": seconds} for name, seconds in self.places.items()]
        return super().to_dict() | {"places": places}


@dataclass(frozen=True)
class Timeline(Record):
    day: date
    episodes: tuple[Episode, ...]  # oldest first, as are the notes
    notes: tuple[Note, ...]
    days: tuple[date, ...]  # all that have footage or notes
    gaps: tuple[Gap, ...] = ()
    digest: Digest | None = None
