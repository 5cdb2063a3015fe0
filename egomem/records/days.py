"""What the timeline returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from egomem.records.as_json import Record
from egomem.records.things import ListedThing
from egomem.records.words import Note

MAX_BREAK = timedelta(minutes=2)  # within one visit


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


def visits(episodes: Iterable[Episode]) -> list[list[Episode]]:
    """A camera cuts one stay into many files. So neighbouring episodes in one place are one visit."""
    grouped: list[list[Episode]] = []
    for each in episodes:
        last = grouped[-1] if grouped else []
        if last and each.place == last[0].place and each.start - max(one.end for one in last) <= MAX_BREAK:
            last.append(each)
        else:
            grouped.append([each])
    return grouped
