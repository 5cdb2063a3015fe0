"""Recordings as they are stored, and their frames."""

import hashlib
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from egomem.records.periods import TICK_S, Period, Ranges, merged
from egomem.records.proxies import is_proxy, recording_name
from egomem.records.recording import LatLon, Recording

Floats = NDArray[np.float32]
Pixels = NDArray[np.uint8]  # height x width x RGB, upright
Box = tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the picture

REGION_DIMS = 192
COLOUR_DIMS = 30
FINISHED = math.inf  # where a pass is once it has come to the end
EVERYTHING_S = ((0.0, math.inf),)


@dataclass(frozen=True)
class Pose:
    """Where the camera stood in the coordinate frame `frame`, in metres and radians."""

    frame: str
    x: float
    y: float
    z: float
    yaw: float


@dataclass(frozen=True, repr=False)
class RecordingRow(Recording):
    """A recording with all that ingest and upkeep note of it: how far it is read, and what is gone."""

    file_bytes: int = 0  # of a video, by which a cut-off copy of it is recognised
    stored_until_s: float | None = None  # the last committed frame, after which an ingest resumes
    erased_s: Ranges = ()  # forgotten offsets, which an ingest leaves out
    run: str | None = None  # shared by the cameras of a robot's run, or by a Live Photo's clip and its photo
    live: bool = False  # it has no file, and grows for as long as its camera runs
    passes_s: tuple[tuple[str, float], ...] = ()  # how far "speech" and each detector, by its id, have come
    private_s: Ranges = ()  # those of `erased_s` that an exclusion kept out
    ingested: datetime | None = field(default=None, compare=False)  # by this computer's clock
    unread_s: Ranges = ()  # the pieces that are left, while it is read from its end
    has_holes: bool = False  # frames from before its last one have to be ingested again
    is_thinned: bool = False  # it keeps only some of its frames and objects
    undescribed_s: Ranges = ()  # frames that have yet to be described again, after an upgrade or a repair
    has_orphans: bool = False  # some of its other views have no object, as after forgetting
    # Of a video that ends in zeros: the length and the fingerprint of all before them.
    written_bytes: int = 0
    written_id: str = ""
    is_replaced: bool = False  # a better copy has taken its place, and nobody had it forgotten
    unheard_s: Ranges = ()  # where speech was forgotten by itself, and is not transcribed again

    @property
    def forgotten(self) -> bool:
        return self.erased_s == EVERYTHING_S

    @property
    def undescribed(self) -> "list[Span]":
        return [Span(self, *each) for each in self.undescribed_s]

    @property
    def is_upgrading(self) -> bool:
        return bool(self.undescribed_s)

    @property
    def lacks_objects(self) -> bool:
        return self.is_upgrading or self.has_orphans

    def is_described(self, offset_s: float) -> bool:
        return not any(first_s <= offset_s <= last_s for first_s, last_s in self.undescribed_s)

    def with_private(self, gaps_s: Sequence[tuple[float, float]]) -> "RecordingRow":
        if not gaps_s or self.forgotten:
            return self
        gps = None if min(gaps_s)[0] <= 0 else self.gps  # which is where it began
        erased_s, private_s = merged([*self.erased_s, *gaps_s]), merged([*self.private_s, *gaps_s])
        return replace(self, erased_s=erased_s, private_s=private_s, gps=gps)

    def as_tombstone(self) -> "RecordingRow":
        """Only hashes and sizes remain, by which the same files are recognised and left out."""
        if not self.start_from:  # it is one already
            return self
        name, length_s = (self.name_hash, self.duration_s) if self.file_bytes else ("", 0.0)
        blank = RecordingRow(self.id, Path(name), datetime.fromtimestamp(0, UTC), "", length_s, (0, 0))
        kept = "parts", "run", "is_replaced", "file_bytes", "written_bytes", "written_id"
        return replace(
            blank, complete=True, erased_s=EVERYTHING_S, **{each: getattr(self, each) for each in kept}
        )

    @property
    def name_hash(self) -> str:
        """By which a longer copy of a forgotten video is suspected, before any contents are compared."""
        return self.proxy_name_hash if is_proxy(self.source) else _short_hash(self.source.name)

    @property
    def proxy_name_hash(self) -> str:
        """The `name_hash` that its proxy has, wherever that is."""
        _, name = recording_name(self.source)
        return _short_hash(f"proxy/{name}")

    def with_holes(self) -> "RecordingRow":
        """The next ingest of its file then adds the frames that it lacks, and repeats the extra passes."""
        return replace(self.without_extra_passes(), complete=False, unread_s=(), has_holes=True)

    def less_unread(self, first_s: float, last_s: float) -> "RecordingRow":
        """Once a piece has been read from its beginning up to `last_s`."""
        pieces = [
            (max(begin_s, last_s + TICK_S) if first_s <= begin_s <= last_s else begin_s, end_s)
            for begin_s, end_s in self.unread_s
            if not (first_s <= begin_s and end_s <= last_s)
        ]
        return replace(self, unread_s=tuple(pieces))

    @property
    def uncommitted_s(self) -> Ranges:
        """Rows at these offsets do not count yet. A crash may have left some."""
        after_s = 0.0 if self.stored_until_s is None else self.stored_until_s + TICK_S
        return *self.unread_s, (after_s, math.inf)

    @property
    def lacking(self) -> "list[Span]":
        """What an ingest has yet to read, or a camera still holds back for an excluded place's margin."""
        if self.live and any(self.size):
            stored_s = -TICK_S if self.stored_until_s is None else self.stored_until_s
            settled_s = max([stored_s, *(last_s for _, last_s in self.erased_s)])
            is_settled = settled_s >= self.duration_s - TICK_S / 2
            return [] if is_settled else [Span(self, settled_s + TICK_S, self.duration_s)]
        if self.complete:
            return []
        lacking_s = EVERYTHING_S if self.has_holes else self.unread_s or self.uncommitted_s
        end_s = self.duration_s
        return [Span(self, min(first_s, end_s), min(last_s, end_s)) for first_s, last_s in lacking_s]

    @property
    def work_done_s(self) -> float:
        left_s = sum(self.work_s(span.last_s) - self.work_s(span.first_s) for span in self.lacking)
        return self.work_s(self.duration_s) - left_s

    def without_extra_passes(self) -> "RecordingRow":
        return replace(self, passes_s=())

    def with_pass(self, name: str, until_s: float | None) -> "RecordingRow":
        """With that pass at an offset, or `FINISHED`, or for None without it."""
        others = tuple(each for each in self.passes_s if each[0] != name)
        return replace(self, passes_s=others if until_s is None else (*others, (name, until_s)))

    def is_erased(self, offset_s: float, until_s: float | None = None) -> bool:
        """That offset, or any from it to `until_s`."""
        return any(
            first_s <= (until_s or offset_s) and offset_s <= last_s for first_s, last_s in self.erased_s
        )

    @property
    def stored(self) -> "Span":
        """Up to its last committed frame."""
        return Span(self, 0.0, self.stored_until_s or 0.0)

    def kept_around(self, at_s: float, first_s: float, last_s: float) -> "Span":
        """As much of a stretch as can be reached from `at_s` without entering forgotten footage."""
        gaps_before_s = [end_s + TICK_S for _, end_s in self.erased_s if end_s < at_s]
        gaps_after_s = [begin_s - TICK_S for begin_s, end_s in self.erased_s if end_s >= at_s]
        return Span(self, max(0.0, first_s, *gaps_before_s), min(self.duration_s, last_s, *gaps_after_s))

    def work_s(self, offset_s: float) -> float:
        """How much ingesting up to an offset takes, in seconds of ordinary video."""
        if self.is_photos:
            return len(self.parts) * (offset_s / self.duration_s if self.duration_s else 1)
        return min(self.elapsed_s(offset_s), 30 * offset_s)

    @property
    def stored_until(self) -> datetime:
        return self.end if self.complete else self.time_at(self.stored_until_s or 0.0)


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
    """A frame as the memory keeps it. A reader fills in only the parts that it is asked for."""

    offset_s: float
    gps: LatLon | None = None
    pose: Pose | None = None
    webp: bytes = b""
    scene: Floats | None = None
    hands: Floats | None = None  # the scene model's vector of the part where the wearer's hands are


@dataclass(frozen=True)
class Detection:
    """What a user's own detector found."""

    recording_id: str
    offset_s: float
    detector: str
    label: str
    confidence: float
    box: Box


@dataclass(frozen=True)
class Span:
    """A stretch of one recording, both ends included."""

    recording: RecordingRow
    first_s: float
    last_s: float

    @property
    def frames(self) -> float:
        """About how many are stored."""
        stored_s = self.recording.stored_until_s
        share = min(1.0, (self.last_s - self.first_s) / stored_s) if stored_s else 1
        return max(1.0, self.recording.frames * share)

    @property
    def is_whole(self) -> bool:
        return self.first_s <= 0 and self.last_s >= self.recording.duration_s

    @property
    def has_every_frame(self) -> bool:
        return self.first_s <= 0 and self.last_s >= self.recording.stored.last_s

    @property
    def period(self) -> Period:
        return Period(self.recording.timestamp_at(self.first_s), self.recording.timestamp_at(self.last_s))

    def holds(self, offsets_s: Any) -> Any:
        """For one offset or an array of them."""
        return (offsets_s >= self.first_s) & (offsets_s <= self.last_s)

    def overlap(self, other: "Span") -> "Span | None":
        first_s, last_s = max(self.first_s, other.first_s), min(self.last_s, other.last_s)
        return Span(self.recording, first_s, last_s) if first_s <= last_s else None


@dataclass(frozen=True)
class Scenes:
    """A few numbers for each frame of a span that has a scene vector."""

    span: Span
    offsets_s: NDArray[np.float64]
    values: Floats


def spans_in(recordings: Iterable[RecordingRow], period: Period) -> list[Span]:
    """The parts that lie in the period and have not been forgotten yet."""
    spans = []
    for recording in recordings:
        start = recording.start.timestamp()
        first_s, last_s = (round(recording.offset_after(at - start), 6) for at in (period.first, period.last))
        span = Span(recording, 0.0, recording.duration_s).overlap(Span(recording, first_s, last_s))
        gone_s = set(recording.erased_s) - set(recording.private_s)
        if span and not any(low <= span.first_s and span.last_s <= high for low, high in gone_s):
            spans.append(span)
    return spans


def newest_pieces(spans: Iterable[Span], frames: int) -> Iterator[list[Span]]:
    """From the end of the footage backwards, each with about that many stored frames."""
    piece: list[Span] = []
    room = float(frames)
    for span in sorted(spans, key=lambda span: span.recording.time_at(span.last_s), reverse=True):
        while span.frames > room >= 1:
            cut_s = span.last_s - (span.last_s - span.first_s) * room / span.frames
            yield [*piece, replace(span, first_s=cut_s)]
            piece, room, span = [], frames, replace(span, last_s=cut_s)
        piece.append(span)
        room -= span.frames
        if room < 1:
            yield piece
            piece, room = [], frames
    if piece:
        yield piece


def newest_piece(spans: Iterable[Span], frames: int) -> list[Span]:
    return next(newest_pieces(spans, frames), [])


def _short_hash(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:6]
