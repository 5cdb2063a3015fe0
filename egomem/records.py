"""The values that cross module borders."""

import math
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Pixels = NDArray[np.uint8]  # height x width x RGB, upright
Box = tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the picture
LatLon = tuple[float, float]
Status = Literal["seen", "unsure", "not_seen"]

REGION_DIMS = 192  # a direction, and in the last place a shift
COLOUR_DIMS = 30
EVERYTHING_S = ((0.0, math.inf),)


@dataclass(frozen=True)
class ModelNames:
    """The models that filled a memory. Vectors of different models cannot be compared."""

    scene: str
    regions: str
    identity: str


@dataclass(frozen=True)
class Pose:
    """Where the camera stood in the coordinate frame `frame`, in metres and radians."""

    frame: str
    x: float
    y: float
    z: float
    yaw: float


@dataclass(frozen=True)
class Recording:
    """One video, photo or folder of photos. Its frames are keyed by offset, and its clock lives here."""

    id: str
    source: Path
    start: datetime
    start_from: str
    duration_s: float
    size: tuple[int, int]
    gps: LatLon | None = None
    # (offset_s, real seconds since the start) for footage that does not play in real time. The line
    # through these points starts at (0, 0), and its last piece goes on for ever.
    pace: tuple[tuple[float, float], ...] = ()
    parts: tuple[str, ...] = field(default=(), hash=False, repr=False)  # the fingerprints of its photos
    file_bytes: int = 0  # of a video, by which a cut-off copy of it is recognised
    stored_until_s: float | None = None  # the last committed frame, after which an ingest resumes
    frames: int = 0
    complete: bool = False
    erased_s: tuple[tuple[float, float], ...] = ()  # forgotten offsets, which an ingest leaves out

    @property
    def start_is_guess(self) -> bool:
        return self.start_from in ("file_date", "chapter_guess")

    @property
    def forgotten(self) -> bool:
        return self.erased_s == EVERYTHING_S

    def is_erased(self, offset_s: float) -> bool:
        return any(first_s <= offset_s <= last_s for first_s, last_s in self.erased_s)

    def work_s(self, offset_s: float) -> float:
        """How much ingesting up to an offset takes, in seconds of ordinary video."""
        if self.parts:
            return len(self.parts) * (offset_s / self.duration_s if self.duration_s else 1)
        return min(self.elapsed_s(offset_s), 30 * offset_s)

    def elapsed_s(self, offset_s: float) -> float:
        return _along(self.pace, offset_s)

    def time_at(self, offset_s: float) -> datetime:
        instant = self.start.astimezone(UTC) + timedelta(seconds=self.elapsed_s(offset_s))
        return instant.astimezone(self.start.tzinfo)

    def offset_after(self, elapsed_s: float) -> float:
        return _along(tuple((real_s, offset_s) for offset_s, real_s in self.pace), elapsed_s)

    @property
    def end(self) -> datetime:
        return self.time_at(self.duration_s)

    @property
    def stored_until(self) -> datetime:
        return self.end if self.complete else self.time_at(self.stored_until_s or 0.0)

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "source": str(self.source),
            "start": _iso(self.start),
            "start_from": self.start_from,
            "start_is_guess": self.start_is_guess,
            "end": _iso(self.end),
            "duration_s": round(self.duration_s, 3),
            "size": list(self.size),
            "gps": list(self.gps) if self.gps else None,
            "frames": self.frames,
            "complete": self.complete,
        }


@dataclass(frozen=True)
class Frame:
    """A picture as a source delivers it."""

    offset_s: float
    pixels: Pixels
    gps: LatLon | None = None
    pose: Pose | None = None


@dataclass(frozen=True)
class Regions:
    """Boxes in one picture, and a vector for each."""

    boxes_xyxy: Floats
    vectors: Floats


@dataclass(frozen=True)
class Keyframe:
    """A frame as the memory keeps it."""

    offset_s: float
    webp: bytes
    scene: Floats | None
    regions: Regions
    colours: Floats  # one signature per region
    gps: LatLon | None = None
    pose: Pose | None = None


@dataclass(frozen=True)
class Span:
    """A stretch of one recording, both ends included."""

    recording: Recording
    first_s: float
    last_s: float

    @property
    def frames(self) -> float:
        """About how many are stored."""
        stored_s = self.recording.stored_until_s
        return max(
            1.0,
            self.recording.frames * (min(1.0, (self.last_s - self.first_s) / stored_s) if stored_s else 1),
        )

    @property
    def is_whole(self) -> bool:
        return self.first_s <= 0 and self.last_s >= self.recording.duration_s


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

    def to_dict(self) -> dict[str, Any]:
        return {
            "recording_id": self.recording_id,
            "source": str(self.source),
            "offset_s": round(self.offset_s, 3),
            "time": _iso(self.time),
            "time_is_guess": self.time_is_guess,
            "start_s": round(self.start_s, 3),
            "end_s": round(self.end_s, 3),
            "confidence": round(self.confidence, 3),
            "box": [round(edge, 4) for edge in self.box] if self.box else None,
            "image": str(self.image),
            "place": self.place,
            "gps": list(self.gps) if self.gps else None,
            "pose": asdict(self.pose) if self.pose else None,
        }


@dataclass(frozen=True)
class Coverage:
    """How far an answer can be trusted to be the latest."""

    until: datetime  # where the memory ends
    pending: int = 0  # recordings in the range that are not fully ingested
    searched_all: bool = True  # false when the search stopped with likely frames unchecked
    has_footage: bool = True  # false when nothing was recorded in the range

    @property
    def complete(self) -> bool:
        return self.searched_all and not self.pending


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
class Answer:
    """With `seen`, the first sighting is the answer. With `unsure`, the sightings are guesses."""

    status: Status
    sightings: tuple[Sighting, ...]
    coverage: Coverage
    later_guess: Sighting | None = None
    thing: str | None = None  # what the question was understood to ask for
    subjects: tuple[Subject, ...] = ()
    calibrated: bool = True

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "thing": self.thing,
            "subjects": [subject.to_dict() for subject in self.subjects],
            "sightings": [sighting.to_dict() for sighting in self.sightings],
            "later_guess": self.later_guess.to_dict() if self.later_guess else None,
            "notes": [],
            "calibrated": self.calibrated,
            "coverage": {
                "until": _iso(self.coverage.until),
                "complete": self.coverage.complete,
                "pending": self.coverage.pending,
            },
        }


@dataclass(frozen=True)
class Retention:
    """How much to keep. With neither set, everything."""

    days: float | None = None
    gigabytes: float | None = None


@dataclass(frozen=True)
class Health:
    """What `egomem doctor` reports."""

    path: Path
    models: dict[str, bool]  # each one's name, and whether it is ready for use offline
    device: str
    recordings: int
    pending: int
    sources_offline: int
    memory_bytes: int
    models_bytes: int
    free_bytes: int
    retention: Retention
    problems: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"path": str(self.path), "problems": list(self.problems)}


@dataclass(frozen=True)
class IngestReport:
    """What one call of `Memory.ingest` did."""

    added: tuple[Recording, ...] = ()
    known: tuple[Recording, ...] = ()  # already in the memory
    failures: tuple[str, ...] = ()  # one message per file
    left_out: int = 0  # recordings that the user has forgotten
    expired: tuple[Span, ...] = ()  # erased by the retention rule

    @property
    def recordings(self) -> list[Recording]:
        by_id = {recording.id: recording for recording in self.known + self.added}
        return sorted(by_id.values(), key=lambda recording: recording.start)


def _iso(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds" if time.microsecond >= 1000 else "seconds")


def _along(points: tuple[tuple[float, float], ...], x: float) -> float:
    if not points or x <= 0:
        return x
    xs, ys = zip((0.0, 0.0), *points, strict=True)
    if x <= xs[-1]:
        return float(np.interp(x, xs, ys))
    return float(ys[-1] + (x - xs[-1]) * (ys[-1] - ys[-2]) / (xs[-1] - xs[-2]))
