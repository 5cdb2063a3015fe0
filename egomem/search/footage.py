"""The part of a memory that one question searches."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from egomem.records import TICK_S, Objects, Period, RecordingRow, Seconds, Span
from egomem.store import Reader
from egomem.things.told import Told

Times = NDArray[np.float64]  # seconds since 1970
_ROUNDING_S = TICK_S / 10  # a time since 1970 is not exact as a float
STILL_GAP_S = 35.0  # a little more than lies between the stored frames of a camera that lay still


class Footage:
    """The frames in a stretch of time, or with `only` those in some parts of it.

    A short stretch can fall between two frames of a camera that lay still. The earlier frame shows what that
    camera saw, so its recording is searched from there on: `still_since` holds those times.
    """

    def __init__(
        self,
        reader: Reader,
        period: Period,
        only: Sequence[Span] | None = None,
        told: Told | None = None,
        still_since: Mapping[str, float] | None = None,
    ) -> None:
        self.reader, self.period, self.told, self._only = reader, period, told or Told(), only
        self._still_since = _still_since(reader, period) if still_since is None else still_since
        self._parts: dict[str, list[Span]] = defaultdict(list)
        for part in sorted(only or (), key=lambda part: part.first_s):
            self._parts[part.recording.id].append(part)
        recordings = reader.recordings if only is None else reader.recordings_among(self._parts)
        self.spans = [span for each in recordings if (span := self._searched_part(each, Period()))]
        self.span_of = {span.recording.id: span for span in self.spans}
        self._firsts = np.array([span.recording.timestamp_at(span.first_s) for span in self.spans])
        self._lasts = np.array([span.recording.timestamp_at(span.last_s) for span in self.spans])
        self.picture = lru_cache(maxsize=16)(reader.picture)

    def during(self, period: Period) -> "Footage":
        still_since = {key: max(since, period.first) for key, since in self._still_since.items()}
        return Footage(self.reader, self.period & period, self._only, self.told, still_since)

    def limited_to(self, parts: Sequence[Span]) -> "Footage":
        if self._only is not None:
            overlaps = (part.overlap(old) for part in parts for old in self._parts[part.recording.id])
            parts = list(filter(None, overlaps))
        return Footage(
            self.reader,
            self.period,
            [each for each in parts if each.first_s <= each.last_s],
            self.told,
            self._still_since,
        )

    def without(self, parts: Sequence[Span]) -> "Footage":
        rest = []
        for span in self.spans:
            first_s, own = span.first_s, [each for each in parts if each.recording.id == span.recording.id]
            for part in sorted(own, key=lambda part: part.first_s):
                rest.append(Span(span.recording, first_s, part.first_s - TICK_S))
                first_s = max(first_s, part.last_s + TICK_S)
            rest.append(Span(span.recording, first_s, span.last_s))
        return self.limited_to(rest)

    def knowing(self, told: Told) -> "Footage":
        """To be searched in the light of what the user has said."""
        return Footage(self.reader, self.period, self._only, told, self._still_since)

    def holds(self, recording_ids: NDArray[np.str_], offsets_s: Seconds) -> NDArray[np.bool_]:
        """Which of these frames lie in the parts that the search is limited to."""
        held = np.ones(len(offsets_s), bool)
        for recording_id, rows in _by_recording(recording_ids) if self._only is not None else ():
            parts = self._parts[recording_id]
            begun = np.searchsorted([part.first_s for part in parts], offsets_s[rows], "right")
            ends_s = np.maximum.accumulate([-1.0, *(part.last_s for part in parts)])
            held[rows] = offsets_s[rows] <= ends_s[begun]
        return held

    def searched(self, recording: RecordingRow, offsets_s: Sequence[float] | Seconds) -> NDArray[np.bool_]:
        """Which of one recording's frames are held, and not rejected."""
        rejected = np.array([self.is_rejected(recording, each) for each in offsets_s], bool)
        held = self.holds(np.full(len(offsets_s), recording.id), np.array(offsets_s))
        return np.asarray(held & ~rejected)

    def may_show(self, objects: Objects, period: Period) -> NDArray[np.bool_]:
        """Which objects were open for views at some time in that part of the footage."""
        may = np.zeros(len(objects), bool)
        for recording_id, rows in _by_recording(objects.recording_ids):
            if span := self._searched_part(self.span_of[recording_id].recording, period):
                may[rows] = (objects.until_s[rows] >= span.first_s) & (objects.since_s[rows] <= span.last_s)
        return may

    def times(self, recording_ids: NDArray[np.str_], offsets_s: Seconds) -> Times:
        """Of any frames of the memory, searched or not."""
        times = np.zeros(len(offsets_s))
        for recording_id, rows in _by_recording(recording_ids):
            recording = self.reader.recording(recording_id)
            distinct_s, places = np.unique(offsets_s[rows], return_inverse=True)
            times[rows] = np.array([recording.timestamp_at(each) for each in distinct_s])[places]
        return times

    def is_rejected(self, recording: RecordingRow, offset_s: float) -> bool:
        spans = (each.widened for each in self.told.rejections if each.span.recording.id == recording.id)
        return any(span.holds(offset_s) for span in spans)

    def _searched_part(self, recording: RecordingRow, period: Period) -> Span | None:
        first = self._still_since.get(recording.id, self.period.first)
        span = _stored_part(recording, Period(first, self.period.last) & period)
        if span is None or self._only is None:
            return span
        parts = list(filter(None, map(span.overlap, self._parts[recording.id])))
        return Span(recording, parts[0].first_s, max(part.last_s for part in parts)) if parts else None

    def within(self, period: Period) -> list[Span]:
        overlapping = np.flatnonzero(
            (self._lasts >= period.first - TICK_S) & (self._firsts <= period.last + TICK_S)
        )
        parts = (self._searched_part(self.spans[index].recording, period) for index in overlapping)
        return [part for part in parts if part]

    def frames_after(self, times: Times) -> NDArray[np.float64]:
        """About how many stored frames are later than each time."""
        knots, before = self._frames_before
        return np.asarray(before[-1] - np.interp(times, knots, before))

    def split(self, frames: int, *, earliest: bool) -> tuple[Period, Period]:
        """The period of about that many frames at the end, or at the beginning, and the rest."""
        knots, before = self._frames_before
        if before[-1] <= frames:
            return Period(), Period(np.inf, -np.inf)
        cut = float(np.interp(frames if earliest else before[-1] - frames, before, knots))
        early, late = Period(last=cut), Period(first=cut)
        return (early, late) if earliest else (late, early)

    @cached_property
    def _frames_before(self) -> tuple[Times, NDArray[np.float64]]:
        """The times at which a span begins or ends, and about how many frames are earlier than each."""
        lasts = np.maximum(self._lasts, self._firsts + 1)
        rates = np.array([span.frames for span in self.spans]) / (lasts - self._firsts)
        knots, changes = np.r_[self._firsts, lasts], np.r_[rates, -rates]
        order = np.argsort(knots)
        per_second = np.cumsum(changes[order]).clip(0)
        return knots[order], np.r_[0, np.cumsum(per_second[:-1] * np.diff(knots[order]))]


def _by_recording(recording_ids: NDArray[np.str_]) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    distinct, places = np.unique(recording_ids, return_inverse=True)
    for place, recording_id in enumerate(distinct.tolist()):
        yield recording_id, places == place


def _still_since(reader: Reader, period: Period) -> dict[str, float]:
    """For each video that ran through the stretch and has no frame in it, the time of the frame before."""
    if period.last - period.first > STILL_GAP_S:
        return {}
    around = Period(period.first - STILL_GAP_S, period.last + STILL_GAP_S)
    since = {}
    for recording in reader.recordings:
        span, wider = _stored_part(recording, period), _stored_part(recording, around)
        if span is None or wider is None or recording.is_photos or recording.is_thinned:
            continue
        offsets_s = [frame.offset_s for frame in reader.frames(wider)]
        for before_s, after_s in pairwise(offsets_s):
            is_between = before_s < span.first_s and span.last_s < after_s
            is_short = recording.timestamp_at(after_s) - recording.timestamp_at(before_s) <= STILL_GAP_S
            if is_between and is_short and not recording.is_erased(before_s, span.last_s):
                since[recording.id] = recording.timestamp_at(before_s)
    return since


def _stored_part(recording: RecordingRow, period: Period) -> Span | None:
    if recording.stored_until_s is None or not recording.frames:
        return None
    start = recording.start.timestamp()
    first_s = max(0.0, recording.offset_after(period.first - start) - _ROUNDING_S)
    last_s = min(recording.stored_until_s, recording.offset_after(period.last - start) + _ROUNDING_S)
    return Span(recording, first_s, last_s) if first_s <= last_s else None
