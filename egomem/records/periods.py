"""Ranges of time. A `Period` is by the clock; a `Span`, in footage.py, is by the offsets of one recording."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any

TICK_S = 1e-4  # "just after": less than lies between any two frames

Ranges = tuple[tuple[float, float], ...]  # of offsets or times, each with its first and last, as stored


@dataclass(frozen=True)
class Period:
    """From one instant to another, both included, in seconds since 1970. By default it is all time."""

    first: float = -math.inf
    last: float = math.inf
    zone: tzinfo | None = field(default=None, compare=False)  # in which it was named

    @staticmethod
    def between(after: datetime | None = None, before: datetime | None = None) -> "Period":
        first, last = after.timestamp() if after else -math.inf, before.timestamp() if before else math.inf
        return Period(first, last, next((each.tzinfo for each in (after, before) if each), None))

    @property
    def after(self) -> datetime | None:
        return self._as_time(self.first)

    @property
    def before(self) -> datetime | None:
        return self._as_time(self.last)

    @property
    def is_empty(self) -> bool:
        return self.first > self.last

    def __and__(self, other: "Period") -> "Period":
        return Period(max(self.first, other.first), min(self.last, other.last), self.zone or other.zone)

    def holds(self, times: Any) -> Any:
        """For one time or an array of them."""
        return (times >= self.first) & (times <= self.last)

    def _as_time(self, at: float) -> datetime | None:
        return datetime.fromtimestamp(at, UTC).astimezone(self.zone) if math.isfinite(at) else None


def merged(ranges: Iterable[tuple[float, float]]) -> Ranges:
    """In order, with those that overlap as one."""
    result: list[tuple[float, float]] = []
    for first, last in sorted(ranges):
        if result and first <= result[-1][1]:
            result[-1] = result[-1][0], max(last, result[-1][1])
        else:
            result.append((first, last))
    return tuple(result)


def less(ranges: Ranges, first: float, last: float) -> Ranges:
    """Without what lies from `first` to `last`."""
    before = [(low, min(high, math.nextafter(first, -math.inf))) for low, high in ranges]
    after = [(max(low, math.nextafter(last, math.inf)), high) for low, high in ranges]
    return merged((low, high) for low, high in [*before, *after] if low <= high)
