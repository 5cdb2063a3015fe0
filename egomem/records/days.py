"""What the timeline returns."""

from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

from egomem.records.footage import iso
from egomem.records.things import ListedThing
from egomem.records.words import Note


@dataclass(frozen=True)
class Episode:
    """A stretch of one recording that was spent in one place."""

    recording_id: str
    source: Path
    start: datetime
    end: datetime
    start_s: float
    end_s: float
    place: str | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"source": str(self.source), "start": iso(self.start), "end": iso(self.end)}


@dataclass(frozen=True)
class Gap:
    """Footage that an exclusion kept out."""

    recording_id: str
    start: datetime
    end: datetime

    def to_dict(self) -> dict[str, Any]:
        return {"recording_id": self.recording_id, "start": iso(self.start), "end": iso(self.end)}


@dataclass(frozen=True)
class Activity:
    """A guess, from how some frames look."""

    name: str
    start: datetime
    end: datetime

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "start": iso(self.start), "end": iso(self.end)}


@dataclass(frozen=True)
class Digest:
    places: dict[str, int] = field(default_factory=dict, hash=False)  # the seconds in each, most first
    things: tuple[ListedThing, ...] = ()  # that were handled, each where it was left that day
    activities: tuple[Activity, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "places": [{"name": name, "seconds": seconds} for name, seconds in self.places.items()],
            "things": [thing.to_dict() for thing in self.things],
            "activities": [activity.to_dict() for activity in self.activities],
        }


@dataclass(frozen=True)
class Timeline:
    day: date
    episodes: tuple[Episode, ...]  # oldest first, as are the notes
    notes: tuple[Note, ...]
    days: tuple[date, ...]  # all that have footage or notes
    gaps: tuple[Gap, ...] = ()
    digest: Digest | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "day": self.day.isoformat(),
            "episodes": [episode.to_dict() for episode in self.episodes],
            "notes": [note.to_dict() for note in self.notes],
            "days": [day.isoformat() for day in self.days],
            "gaps": [gap.to_dict() for gap in self.gaps],
            "digest": self.digest and self.digest.to_dict(),
        }
