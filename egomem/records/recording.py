"""A recording, as programs that use egomem see it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from egomem.records.as_json import iso

LatLon = tuple[float, float]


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
    pace: tuple[tuple[float, float], ...] = field(default=(), repr=False)
    parts: tuple[str, ...] = field(default=(), hash=False, repr=False)  # the fingerprints of its photos
    frames: int = 0
    complete: bool = False
    topic: str | None = None  # of a bag's camera

    @property
    def start_is_guess(self) -> bool:
        return self.start_from in ("file_date", "name_day", "chapter_guess", "name_guess", "cut_guess")

    @property
    def is_photos(self) -> bool:
        return bool(self.parts)

    def elapsed_s(self, offset_s: float) -> float:
        return _along(self.pace, offset_s)

    def time_at(self, offset_s: float) -> datetime:
        instant = self.start.astimezone(UTC) + timedelta(seconds=self.elapsed_s(offset_s))
        return instant.astimezone(self.start.tzinfo)

    def timestamp_at(self, offset_s: float) -> float:
        return self.start.timestamp() + self.elapsed_s(offset_s)

    def offset_after(self, elapsed_s: float) -> float:
        return _along(tuple((real_s, offset_s) for offset_s, real_s in self.pace), elapsed_s)

    @property
    def end(self) -> datetime:
        return self.time_at(self.duration_s)

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "source": str(self.source),
            "start": iso(self.start),
            "start_from": self.start_from,
            "start_is_guess": self.start_is_guess,
            "end": iso(self.end),
            "duration_s": round(self.duration_s, 3),
            "size": list(self.size),
            "gps": list(self.gps) if self.gps else None,
            "frames": self.frames,
            "complete": self.complete,
            "topic": self.topic,
        }


def _along(points: tuple[tuple[float, float], ...], x: float) -> float:
    if not points or x <= 0:
        return x
    xs, ys = zip((0.0, 0.0), *points, strict=True)
    if x <= xs[-1]:
        return float(np.interp(x, xs, ys))
    return float(ys[-1] + (x - xs[-1]) * (ys[-1] - ys[-2]) / (xs[-1] - xs[-2]))
