"""What questions return."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from egomem.records.as_json import Record
from egomem.records.footage import Box, Pixels, Pose
from egomem.records.recording import LatLon
from egomem.records.words import Note

Status = Literal["seen", "unsure", "not_seen"]
Kind = Literal["object", "activity", "scene"]
Asks = Literal["where", "when", "what", "colour", "count", "state", "who"]
Which = Literal["last", "first", "all"]
Ending = Literal["resting", "in_hand", "inside"]


@dataclass(frozen=True)
class TrackPoint(Record):
    offset_s: float
    box: Box


@dataclass(frozen=True)
class Moment(Record):
    """A frame from just after a thing was last seen in a hand."""

    offset_s: float
    time: datetime
    place: str | None
    image: Path
    open: str | None = None  # what stood open in it, such as "refrigerator"


@dataclass(frozen=True)
class Sighting(Record):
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
    handled: bool = False  # the wearer had it in a hand
    with_someone: bool = False  # another person wears or holds it
    thing_id: str | None = None  # the same for every sighting of one physical thing
    track: tuple[TrackPoint, ...] = field(default=(), repr=False)  # oldest first; empty without a box
    afterwards: tuple[Moment, ...] = ()  # where it was last seen in a hand


@dataclass(frozen=True)
class Coverage(Record):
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

    _not_in_json = "searched_all", "has_footage", "unread_matters"

    @property
    def complete(self) -> bool:
        return self.searched_all and not (self.pending or self.excluded_s or self.thinned)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"complete": self.complete}


@dataclass(frozen=True)
class Reference:
    """A user's photo of the thing."""

    path: Path | None  # None for one that a program handed over as pixels
    pixels: Pixels
    box: Box | None


@dataclass(frozen=True)
class Subject(Record):
    """The part of a user's photo that was searched for."""

    photo: Path | None
    box: Box
    image: Path  # a copy with the box drawn

    @property
    def photo_name(self) -> str:
        return self.photo.name if self.photo else "the photo"


@dataclass(frozen=True)
class Understood(Record):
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
    handled: bool = False  # it asks for the things that were in the wearer's hand


@dataclass(frozen=True)
class Asked:
    """The arguments of `Memory.ask`, by which a question is asked again after a pick."""

    question: str = ""
    photos: tuple[Any, ...] = ()  # each is a path as text, or a Pillow image
    box: tuple[float, ...] | None = None
    after: str | None = None
    before: str | None = None
    every: bool = False
    near: tuple[float, ...] | None = None
    radius: float | None = None
    recording_ids: tuple[str, ...] | None = None
    limit: int | None = None
    kind: str | None = None


@dataclass(frozen=True)
class Answer(Record):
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
    explanation: str | None = None  # what the user's own model made of the pictures
    sheet: Path | None = None  # one picture: the boxed frame, and numbered close-ups
    also: "tuple[Answer, ...]" = ()  # for the further things of "my keys and my wallet"
    usual: Sighting | None = None  # where it most often lay, if that was asked or it was last seen in a hand
    text: str = field(default="", repr=False, compare=False)  # the sentences that the terminal prints
    name: str = field(default="", repr=False)  # what a pick would teach
    asked: Asked | None = field(default=None, repr=False, compare=False)

    _not_in_json = "key", "name", "asked"

    @property
    def thing(self) -> str | None:
        return self.understood.subject

    def to_dict(self) -> dict[str, Any]:
        count = len(self.sightings) if self.understood.which == "all" and self.status == "seen" else None
        return {"status": self.status, "thing": self.thing, "count": count} | super().to_dict()
