"""Take a running camera's frames without making it wait."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from types import TracebackType
from typing import Any, Self

import numpy as np

from egomem.errors import InputError
from egomem.ingest.stillness import worth_keeping
from egomem.query.times import time_or_now
from egomem.records import Frame, LatLon, Pose
from egomem.sources.base import Sampling
from egomem.sources.live.observed import checked_frame
from egomem.system.clock import local_zone

MAX_QUEUE = 1000


@dataclass(frozen=True)
class FeedReport:
    stored: int = 0
    dropped: int = 0  # frames that were due, and that the computer was too slow for
    waiting: int = 0
    last_dropped: datetime | None = None


class Feed:
    """It takes one frame of each sampling interval, and stores those that show a change in another thread."""

    def __init__(
        self,
        remember: Callable[[Frame, datetime], int],
        finish: Callable[[], int],
        sampling: Sampling,
        queue: int,
    ) -> None:
        """`remember` and `finish` return how many frames are stored so far, since some may be excluded."""
        if not 2 <= queue <= MAX_QUEUE:
            raise InputError(f"A queue of {queue} frames is out of range. Give 2 to {MAX_QUEUE}.")
        self._remember, self._finish, self._sampling, self._room = remember, finish, sampling, queue
        self._waiting: list[Frame] = []  # their offsets are seconds since 1970
        self._slot: float | None = None
        self._taken_s = -np.inf
        self._report, self._is_closed = FeedReport(), False
        self._failure: BaseException | None = None
        self._changed = threading.Condition()
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()

    def put(
        self,
        frame: Any,
        *,
        time: datetime | str | float | None = None,
        pose: Pose | dict[str, Any] | None = None,
        gps: LatLon | None = None,
    ) -> None:
        """Takes what `Memory.observe` takes, and returns at once. It raises what has stopped the storing."""
        self._raise_failure()
        if self._is_closed:
            raise InputError("This feed is closed. Open another with Memory.feed().")
        at_s = time_or_now(time).timestamp()
        if (slot := at_s // self._sampling.interval_s) == self._slot:
            return
        checked = replace(checked_frame(frame, pose, gps, self._sampling), offset_s=at_s)
        with self._changed:
            self._slot = slot
            self._waiting.append(checked)
            if len(self._waiting) > self._room:
                self._drop_one()
            self._changed.notify()

    @property
    def report(self) -> FeedReport:
        with self._changed:
            return replace(self._report, waiting=len(self._waiting))

    def close(self) -> FeedReport:
        """Wait until the frames in the queue are stored."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._worker.join()
        self._raise_failure()
        return self.report

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is None or error is not self._failure:
            self.close()

    def _drop_one(self) -> None:
        """The one that leaves the shortest gap, and never the newest."""
        times_s = np.array([self._taken_s, *(each.offset_s for each in self._waiting)])
        dropped = self._waiting.pop(int(np.abs(times_s[2:] - times_s[:-2]).argmin()))
        self._report = replace(self._report, dropped=self._report.dropped + 1, last_dropped=_time_of(dropped))

    def _work(self) -> None:
        try:
            for kept in worth_keeping(iter(self._next, None), float):
                self._count(self._remember(kept.frame, _time_of(kept.frame)))
            self._count(self._finish())
        except BaseException as error:  # for the caller's thread to raise
            self._failure = error

    def _count(self, stored: int) -> None:
        with self._changed:
            self._report = replace(self._report, stored=stored)

    def _next(self) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closed)
            if not self._waiting:
                return None
            self._taken_s = self._waiting[0].offset_s
            return self._waiting.pop(0)

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure


def _time_of(frame: Frame) -> datetime:
    return datetime.fromtimestamp(frame.offset_s, local_zone())
