"""The part of a memory that one question searches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.records import Pixels, Recording, Span
from egomem.store.reader import Reader, RegionRows

Times = NDArray[np.float64]  # seconds since 1970
_EPSILON_S = 1e-5


@dataclass(frozen=True)
class Stretch:
    """From one instant to another, both included, in seconds since 1970."""

    first: float = -np.inf
    last: float = np.inf

    def __and__(self, other: "Stretch") -> "Stretch":
        return Stretch(max(self.first, other.first), min(self.last, other.last))

    @staticmethod
    def between(after: datetime | None, before: datetime | None) -> "Stretch":
        return Stretch(after.timestamp() if after else -np.inf, before.timestamp() if before else np.inf)


@dataclass(frozen=True)
class Struck:
    """A sighting that the user has said was not the thing."""

    span: Span
    region: RegionRows | None  # None strikes out the whole frames


class Footage:
    """The frames in a stretch of time, or with `only` those in some parts of it."""

    def __init__(
        self,
        reader: Reader,
        stretch: Stretch,
        only: Sequence[Span] | None = None,
        struck: Sequence[Struck] = (),
    ) -> None:
        self.reader, self.stretch, self.struck, self._only = reader, stretch, struck, only
        self._parts: dict[str, list[Span]] = defaultdict(list)
        for part in sorted(only or (), key=lambda part: part.first_s):
            self._parts[part.recording.id].append(part)
        self.spans = [span for each in reader.recordings if (span := self._searched_part(each, stretch))]
        self._firsts = np.array([time_of(span.recording, span.first_s) for span in self.spans])
        self._lasts = np.array([time_of(span.recording, span.last_s) for span in self.spans])
        self.picture = lru_cache(maxsize=16)(partial(_picture, reader))

    def during(self, stretch: Stretch) -> "Footage":
        return Footage(self.reader, self.stretch & stretch, self._only, self.struck)

    def limited_to(self, parts: Sequence[Span]) -> "Footage":
        both = [
            Span(part.recording, max(part.first_s, old.first_s), min(part.last_s, old.last_s))
            for part in parts
            for old in ([part] if self._only is None else self._parts[part.recording.id])
        ]
        return Footage(
            self.reader, self.stretch, [each for each in both if each.first_s <= each.last_s], self.struck
        )

    def without(self, struck: Sequence[Struck]) -> "Footage":
        return Footage(self.reader, self.stretch, self._only, struck)

    def holds(self, spans: Sequence[Span], indices: NDArray[np.int64], offsets_s: Times) -> NDArray[np.bool_]:
        """Which frames are to be searched, of those at these offsets of `spans[indices]`."""
        held = np.ones(len(offsets_s), bool)
        for index in np.unique(indices) if self._only is not None else ():
            rows, parts = indices == index, self._parts[spans[index].recording.id]
            begun = np.searchsorted([part.first_s for part in parts], offsets_s[rows], "right")
            ends_s = np.maximum.accumulate([-1.0, *(part.last_s for part in parts)])
            held[rows] = offsets_s[rows] <= ends_s[begun]
        return held

    def searched(self, recording: Recording, offsets_s: Sequence[float] | Times) -> NDArray[np.bool_]:
        """Which of one recording's frames are held, and not struck out."""
        whole, indices = Span(recording, 0, recording.duration_s), np.zeros(len(offsets_s), np.int64)
        struck = np.array([self.is_struck(recording.id, each) for each in offsets_s], bool)
        return np.asarray(self.holds([whole], indices, np.array(offsets_s)) & ~struck)

    def has(self, recording: Recording, offset_s: float) -> bool:
        return bool(self.searched(recording, [offset_s])[0])

    def is_struck(self, recording_id: str, offset_s: float) -> bool:
        spans = (each.span for each in self.struck if each.span.recording.id == recording_id)
        return any(span.first_s <= offset_s <= span.last_s for span in spans)

    def _searched_part(self, recording: Recording, stretch: Stretch) -> Span | None:
        span = _stored_part(recording, stretch)
        if span is None or self._only is None:
            return span
        parts = [
            each
            for each in self._parts[recording.id]
            if each.first_s <= span.last_s and each.last_s >= span.first_s
        ]
        if not parts:
            return None
        last_s = max(part.last_s for part in parts)
        return Span(recording, max(span.first_s, parts[0].first_s), min(span.last_s, last_s))

    def within(self, stretch: Stretch) -> list[Span]:
        both = self.stretch & stretch
        return [part for span in self.spans if (part := self._searched_part(span.recording, both))]

    def frames_after(self, times: Times) -> NDArray[np.float64]:
        """About how many stored frames are later than each time."""
        total = np.zeros(len(times))
        for span, first, last in zip(self.spans, self._firsts, self._lasts, strict=True):
            total += span.frames * ((last - times) / max(last - first, _EPSILON_S)).clip(0, 1)
        return total

    def windows(self, stretch: Stretch, frames: int, growth: int) -> list[list[Span]]:
        """Cut a stretch into parts, newest first, that hold `frames` frames and then `growth` times more."""
        knots = np.unique(np.concatenate([self._firsts - 1, self._firsts, self._lasts]))[::-1]
        later = self.frames_after(knots)
        end = min(stretch.last, knots[0])
        covered = self.frames_after(np.array([end]))[0]
        windows = []
        while end >= stretch.first:
            covered, frames = covered + frames, frames * growth
            start = float(np.interp(covered, later, knots)) if covered < later[-1] else -np.inf
            windows.append(self.within(Stretch(max(start, stretch.first), end)))
            if start == -np.inf:
                break
            end = start
        return [window for window in windows if window]


def _picture(reader: Reader, recording: Recording, offset_s: float) -> Pixels:
    return pictures.decode(reader.picture(recording, offset_s))


def time_of(recording: Recording, offset_s: float) -> float:
    return recording.start.timestamp() + recording.elapsed_s(offset_s)


def _stored_part(recording: Recording, stretch: Stretch) -> Span | None:
    if recording.stored_until_s is None or not recording.frames:
        return None
    start = recording.start.timestamp()
    first_s = max(0.0, recording.offset_after(stretch.first - start) - _EPSILON_S)
    last_s = min(recording.stored_until_s, recording.offset_after(stretch.last - start) + _EPSILON_S)
    return Span(recording, first_s, last_s) if first_s <= last_s else None
