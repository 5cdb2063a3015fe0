"""The part of a memory that one question searches."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.records import Pixels, Recording, Span
from egomem.store.reader import Reader

Times = NDArray[np.float64]  # seconds since 1970
_EPSILON_S = 1e-5


@dataclass(frozen=True)
class Stretch:
    """From one instant to another, both included, in seconds since 1970."""

    first: float = -np.inf
    last: float = np.inf

    @staticmethod
    def between(after: datetime | None, before: datetime | None) -> "Stretch":
        return Stretch(after.timestamp() if after else -np.inf, before.timestamp() if before else np.inf)


class Footage:
    def __init__(self, reader: Reader, stretch: Stretch) -> None:
        self.reader = reader
        self.stretch = stretch
        self.spans = [span for each in reader.recordings if (span := _stored_part(each, stretch))]
        self._firsts = np.array([time_of(span.recording, span.first_s) for span in self.spans])
        self._lasts = np.array([time_of(span.recording, span.last_s) for span in self.spans])
        self.picture = lru_cache(maxsize=16)(self._picture)

    def _picture(self, recording: Recording, offset_s: float) -> Pixels:
        return pictures.decode(self.reader.picture(recording, offset_s))

    def within(self, stretch: Stretch) -> list[Span]:
        both = Stretch(max(stretch.first, self.stretch.first), min(stretch.last, self.stretch.last))
        return [part for span in self.spans if (part := _stored_part(span.recording, both))]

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


def time_of(recording: Recording, offset_s: float) -> float:
    return recording.start.timestamp() + recording.elapsed_s(offset_s)


def _stored_part(recording: Recording, stretch: Stretch) -> Span | None:
    if recording.stored_until_s is None or not recording.frames:
        return None
    start = recording.start.timestamp()
    first_s = max(0.0, recording.offset_after(stretch.first - start) - _EPSILON_S)
    last_s = min(recording.stored_until_s, recording.offset_after(stretch.last - start) + _EPSILON_S)
    return Span(recording, first_s, last_s) if first_s <= last_s else None
