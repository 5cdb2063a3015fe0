"""What questions return."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from egomem.records.footage import Box, LatLon, Pixels, Pose, iso
from egomem.records.words import Note

Status = Literal["seen", "unsure", "not_seen"]
Kind = Literal["object", "activity", "scene"]
Asks = Literal["where", "when", "what", "colour", "count", "state", "who"]
Which = Literal["last", "first", "all"]
Ending = Literal["resting", "in_hand", "inside"]


@dataclass(frozen=True)
class Sighting:
    """One stretch in which the thing was in view. `offset_s` and `time` are its last clear view."""

    recording_id: str
    source: Path
    offset_s: float
    time: datetime
    start_s: float
    end_s: float
    confidence: float
    box: Box | None
    image: Path
    place: str | None
    gps: LatLon | None
    pose: Pose | None
    time_is_guess: bool
    since: datetime  # when it began, which in a merged history may be in an earlier recording
    until: datetime
    on: str | None = None
    next_to: str | None = None
    in_hand: bool = False
    label: str | None = None  # the class, where a user's own detector found it
    object_id: str | None = None  # names the object; a scene or an activity has none
    closeup: Path | None = None  # a crop of this view, around the box
    ending: Ending | None = None  # what had become of it when it was last in view, where egomem can tell
    inside: str | None = None  # what it was put into
    gone_by: datetime | None = None  # always None; programs for 0.2 may read it
    handled: bool = False  # the wearer had it in a hand
    with_someone: bool = False  # another person wears or holds it
    thing_id: str | None = None  # the same for every sighting of one physical thing

    def to_dict(self) -> dict[str, Any]:
        return {
            "recording_id": self.recording_id,
            "source": str(self.source),
            "offset_s": round(self.offset_s, 3),
            "time": iso(self.time),
            "time_is_guess": self.time_is_guess,
            "since": iso(self.since),
            "until": iso(self.until),
            "start_s": round(self.start_s, 3),
            "end_s": round(self.end_s, 3),
            "confidence": round(self.confidence, 3),
            "box": [round(edge, 4) for edge in self.box] if self.box else None,
            "image": str(self.image),
            "place": self.place,
            "on": self.on,
            "next_to": self.next_to,
            "in_hand": self.in_hand,
            "label": self.label,
            "gps": list(self.gps) if self.gps else None,
            "pose": asdict(self.pose) if self.pose else None,
            "object_id": self.object_id,
            "thing_id": self.thing_id,
            "closeup": str(self.closeup) if self.closeup else None,
            "ending": self.ending,
            "inside": self.inside,
            "gone_by": self.gone_by and iso(self.gone_by),
            "handled": self.handled,
            "with_someone": self.with_someone,
        }


@dataclass(frozen=True)
class Coverage:
    """How far an answer can be trusted to be the latest."""

    until: datetime | None  # where the footage ends, if there is any
    pending: int = 0  # recordings in the range that are not fully ingested
    searched_all: bool = True  # false when the search stopped with likely frames unchecked
    has_footage: bool = True  # false when nothing was recorded in the range
    # These two count only where a better answer could have been: after a last sighting, or else anywhere.
    excluded_s: float = 0.0  # that was kept out for privacy
    thinned: int = 0  # recordings
    unread_s: float = 0.0  # of the pending recordings, in the range
    unread_matters: bool = True  # false when all of that is older than a last sighting

    @property
    def complete(self) -> bool:
        return self.searched_all and not (self.pending or self.excluded_s or self.thinned)


@dataclass(frozen=True)
class Reference:
    """A user's photo of the thing."""

    path: Path
    pixels: Pixels
    box: Box | None


@dataclass(frozen=True)
class Subject:
    """The part of a user's photo that was searched for."""

    photo: Path
    box: Box
    image: Path  # a copy with the box drawn

    def to_dict(self) -> dict[str, Any]:
        box = [round(edge, 4) for edge in self.box]
        return {"photo": str(self.photo), "box": box, "image": str(self.image)}


@dataclass(frozen=True)
class Understood:
    """How a question was read."""

    kind: Kind = "object"
    subject: str | None = None
    which: Which = "last"
    after: datetime | None = None
    before: datetime | None = None
    place: str | None = None
    relation: str | None = None  # such as "before opening the fridge"
    taught: bool = False
    cannot_answer: str | None = None  # who, why, whether and so on
    asks: Asks = "where"
    excluded_place: str | None = None
    translation: str | None = None  # of a question in another language
    determiner: str | None = None  # the word before the thing's name, such as "my" or "her"
    near: tuple[float, float] | None = None  # where the camera had to stand
    usually: bool = False  # it asks where the thing most often is

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "after": self.after and iso(self.after),
            "before": self.before and iso(self.before),
            "near": list(self.near) if self.near else None,
        }


@dataclass(frozen=True)
class Asked:
    """The arguments of `Memory.ask`, by which a question is asked again after a pick."""

    question: str = ""
    photos: tuple[str, ...] = ()
    box: tuple[float, ...] | None = None
    after: str | None = None
    before: str | None = None
    every: bool = False
    near: tuple[float, ...] | None = None
    radius: float | None = None


@dataclass(frozen=True)
class Answer:
    """With `seen`, the first sighting is the answer. With `unsure`, the sightings are guesses."""

    status: Status
    sightings: tuple[Sighting, ...]
    coverage: Coverage
    later_guess: Sighting | None = None
    understood: Understood = field(default_factory=Understood)
    subjects: tuple[Subject, ...] = ()
    notes: tuple[Note, ...] = ()  # about the thing, newest first
    caveats: tuple[str, ...] = ()  # sentences to show with the answer
    calibrated: bool = True
    rejected: int = 0  # sightings that were passed over because the user had said "not it"
    key: str = field(default="", repr=False)  # what was looked for, as a hash that "not it" is filed under
    candidates: tuple[Sighting, ...] = ()  # other objects that might be meant, best first; always guesses
    reply: str | None = None  # a few words that say what, which colour or how many
    explanation: str | None = None  # what the user's own model made of the pictures
    sheet: Path | None = None  # one picture: the boxed frame, and numbered close-ups
    also: "tuple[Answer, ...]" = ()  # for the further things of "my keys and my wallet"
    usual: Sighting | None = None  # where it most often lay, if that was asked or it was last seen in a hand
    name: str = field(default="", repr=False)  # what a pick would teach
    asked: Asked | None = field(default=None, repr=False, compare=False)

    @property
    def thing(self) -> str | None:
        return self.understood.subject

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "thing": self.thing,
            "reply": self.reply,
            "explanation": self.explanation,
            "understood": self.understood.to_dict(),
            "subjects": [subject.to_dict() for subject in self.subjects],
            "sightings": [sighting.to_dict() for sighting in self.sightings],
            "later_guess": self.later_guess.to_dict() if self.later_guess else None,
            "candidates": [candidate.to_dict() for candidate in self.candidates],
            "sheet": str(self.sheet) if self.sheet else None,
            "also": [answer.to_dict() for answer in self.also],
            "usual": self.usual.to_dict() if self.usual else None,
            "count": len(self.sightings)
            if self.understood.which == "all" and self.status == "seen"
            else None,
            "notes": [note.to_dict() for note in self.notes],
            "caveats": list(self.caveats),
            "rejected": self.rejected,
            "calibrated": self.calibrated,
            "coverage": {
                "until": self.coverage.until and iso(self.coverage.until),
                "complete": self.coverage.complete,
                "pending": self.coverage.pending,
                "unread_s": round(self.coverage.unread_s, 3),
                "excluded_s": round(self.coverage.excluded_s, 3),
                "thinned": self.coverage.thinned,
            },
        }
