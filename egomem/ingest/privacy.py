"""Keep frames out before anything of them is written: by their place, their time of day, or a pause."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

import numpy as np

from egomem import pictures
from egomem.ingest.stillness import cells_of, differ
from egomem.query.times import parse_zone
from egomem.records import TICK_S, Frame, Pixels, Ranges, RecordingRow, Span
from egomem.store import Folder, Store
from egomem.system.settings import Exclusions, load_settings


@dataclass(frozen=True)
class Privacy:
    exclusions: Exclusions
    zone: tzinfo
    pauses: Ranges
    shows_a_place: Callable[[Pixels], bool] | None = None  # one of those that are excluded
    applies_to_stored: bool = False  # it erases the frames that an earlier ingest has let in

    @staticmethod
    def of(folder: Folder) -> "Privacy":
        """By the settings and the pauses as they are now. It does not know places yet."""
        settings = load_settings()
        return Privacy(settings.exclude, parse_zone(settings.zone), folder.pauses())

    @property
    def margin_s(self) -> float:
        return self.exclusions.margin_s if self.exclusions.places else 0

    @property
    def keeps_out(self) -> bool:
        return bool(self.exclusions.places or self.exclusions.times or self.pauses)

    def excludes_any(self, span: Span, store: Store) -> bool:
        """By its times, and by the places that the stored frames in and around it show."""
        recording = span.recording
        seconds = [*np.arange(span.first_s, span.last_s), span.last_s]
        if any(self.excludes(recording.time_at(each)) for each in seconds):
            return True
        if self.shows_a_place is None:
            return False
        around = Span(recording, span.first_s - self.margin_s, span.last_s + self.margin_s)
        # A camera that lay still has stored no frame since an earlier one.
        earlier_s = [each.offset_s for each in store.frames(Span(recording, 0, around.first_s))]
        frames = store.frames(replace(around, first_s=max(earlier_s, default=0.0)), "webp")
        return any(self.shows_a_place(pictures.decode(each.webp)) for each in frames)

    def excludes(self, time: datetime) -> bool:
        clock = time.astimezone(self.zone).time()
        is_paused = any(first <= time.timestamp() < last for first, last in self.pauses)
        return is_paused or any(
            first <= clock < last if first < last else not last <= clock < first
            for first, last in self.exclusions.times
        )


class Gate:
    """For the frames of one recording, in order. Each waits here for the margin, in case a place follows."""

    def __init__(self, recording: RecordingRow, passed_s: float | None = None) -> None:
        """`passed_s` is the offset of the frame before the first that it will be given."""
        self._recording = recording
        self._waiting: deque[tuple[Frame, bool]] = deque()  # each with whether its time is excluded
        self._closed_until_s = -1.0  # of real time
        self._passed_s = -TICK_S if passed_s is None else passed_s
        self._judged: tuple[Pixels, bool] | None = None
        self._gaps_s: dict[float, float] = {}  # by the offset of the frame before each

    @property
    def gaps_s(self) -> list[tuple[float, float]]:
        """Each reaches to the frames on both sides of it, so that no sound from between them is kept."""
        gaps_s = [(round(before_s + TICK_S, 6), last_s) for before_s, last_s in self._gaps_s.copy().items()]
        return [(first_s, last_s) for first_s, last_s in gaps_s if first_s <= last_s]

    def passing(self, frames: Iterable[Frame], privacy: Privacy) -> Iterator[Frame]:
        for frame in frames:
            yield from self.push(frame, privacy)
        yield from self.rest()
        if self._passed_s in self._gaps_s:
            self._gaps_s[self._passed_s] = max(self._gaps_s[self._passed_s], self._recording.duration_s)

    @property
    def is_holding(self) -> bool:
        return bool(self._waiting)

    def rest(self) -> list[Frame]:
        """Those that still wait, once no frame will follow."""
        return self._released(until_s=float("inf"))

    def push(self, frame: Frame, privacy: Privacy) -> list[Frame]:
        """Returns the frames that may now be stored."""
        recording = self._recording
        at_s, margin_s = recording.elapsed_s(frame.offset_s), privacy.margin_s
        released = self._released(until_s=at_s - margin_s - TICK_S)
        is_excluded = privacy.excludes(recording.time_at(frame.offset_s))
        if privacy.shows_a_place and self._is_in_a_place(frame, privacy.shows_a_place):
            self._waiting.clear()
            self._closed_until_s = at_s + margin_s
            self._gaps_s[self._passed_s] = recording.offset_after(self._closed_until_s)
        elif at_s > self._closed_until_s:
            self._waiting.append((frame, is_excluded))
        return released + self._released(until_s=at_s if margin_s == 0 else -1.0)

    def _released(self, until_s: float) -> list[Frame]:
        released = []
        while self._waiting and self._recording.elapsed_s(self._waiting[0][0].offset_s) <= until_s:
            frame, is_excluded = self._waiting.popleft()
            if is_excluded:
                self._gaps_s[self._passed_s] = frame.offset_s
                continue
            if self._passed_s in self._gaps_s:
                self._gaps_s[self._passed_s] = round(frame.offset_s - TICK_S, 6)
            self._passed_s = frame.offset_s
            released.append(frame)
        return released

    def _is_in_a_place(self, frame: Frame, shows_a_place: Callable[[Pixels], bool]) -> bool:
        cells = cells_of(frame.pixels)
        if self._judged is None or differ(self._judged[0], cells):
            self._judged = cells, shows_a_place(pictures.brightened(frame.pixels))
        return self._judged[1]
