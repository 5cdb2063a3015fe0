"""Mend timestamps that no camera meant: a single stray one, and the restart where streams were joined.

Both are found from the packets alone, so that the decoder can still leave most of them undecoded.
"""

import statistics
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

import av

REORDERED = 17  # with B-frames, a frame is stored at most this many places before its turn
USUAL_B_FRAMES = 3
MIN_LEAP_S = 2.0  # of a stray timestamp
MIN_RESTART_S = 0.5  # a smaller step back is jitter
MAX_PAUSE_S = 600.0  # in a stream that can be joined, a longer one is taken for another clock
_JOINABLE = {"mpegts", "mpeg"}
_SEEKABLE = {"mov", "matroska"}
_SPOT_CHECKS = 32


class Packets:
    """Those of one stream that hold data, in the order of the file, with timestamps that run on."""

    def __init__(self, container: Any, stream: Any) -> None:
        self._container, self._stream = container, stream
        self._ticks_per_s = float(1 / stream.time_base)
        self._is_joinable = _is_one_of(container, _JOINABLE)
        self._latest: int | None = None  # of the file's own timestamps, since the last restart
        self._shift = 0
        self.mended = 0
        self.is_cut_off = False

    def __iter__(self) -> Iterator[Any]:
        for packet, waiting in _with_following(self._demuxed()):
            if packet.pts is not None and not packet.is_discard:  # an edit list's hidden frames do go back
                following = [each.pts for each in waiting if each.pts is not None]
                packet.pts = self._mended_pts(packet, following)
            yield packet

    def _demuxed(self) -> Iterator[Any]:
        try:
            yield from (packet for packet in self._container.demux(self._stream) if packet.size)
        except av.InvalidDataError:
            self.is_cut_off = True

    def _mended_pts(self, packet: Any, following: list[int]) -> int:
        pts: int = packet.pts
        if self._latest is None:
            self._latest = self._first_pts(packet, following)
            return self._latest
        if self._is_stray(packet, self._latest, following):
            self.mended += 1
            return self._latest + _step(packet, following) + self._shift
        if self._is_restart(packet, self._latest):
            self.mended += 1
            self._shift += self._latest + _step(packet, following) - pts
            self._latest = pts
        self._latest = max(self._latest, pts)
        return pts + self._shift

    def _first_pts(self, packet: Any, following: list[int]) -> int:
        nearest = min((abs(each - packet.pts) for each in following), default=0)
        if len(following) > USUAL_B_FRAMES and nearest > self._ticks(MAX_PAUSE_S):
            step = _step(packet, following)
            if nearest > REORDERED * step:  # and not a frame an hour, say
                self.mended += 1
                return min(following) - step
        return int(packet.pts)

    def _is_stray(self, packet: Any, latest: int, following: list[int]) -> bool:
        """It is far from the frames on both sides of it."""
        if self._goes_back(packet, latest):
            return bool(following) and following[0] > latest
        leap = packet.pts - latest
        if leap <= self._ticks(MIN_LEAP_S) or leap <= REORDERED * _step(packet, following):
            return False
        if len(following) <= USUAL_B_FRAMES and leap <= self._ticks(MAX_PAUSE_S):
            return False  # a screen recording may end with a frame after a pause
        return bool((following or [latest])[-1] < latest + leap / 2)

    def _is_restart(self, packet: Any, latest: int) -> bool:
        is_other_clock = self._is_joinable and packet.pts > latest + self._ticks(MAX_PAUSE_S)
        return is_other_clock or self._goes_back(packet, latest)

    def _goes_back(self, packet: Any, latest: int) -> bool:
        """Only a keyframe is sure to be shown after all that is stored before it."""
        return bool(packet.is_keyframe and packet.pts < latest - self._ticks(MIN_RESTART_S))

    def _ticks(self, seconds: float) -> float:
        return seconds * self._ticks_per_s


def can_seek(container: Any) -> bool:
    return _is_one_of(container, _SEEKABLE)


def may_be_irregular(container: Any, stream: Any, duration_s: float) -> bool:
    """A spot check of the header's length, since reading all of a card's files takes minutes."""
    with suppress(av.FFmpegError):
        if _is_one_of(container, _JOINABLE):
            places = (container.size * number // _SPOT_CHECKS for number in range(_SPOT_CHECKS))
            times_s = [time_s for place in places for time_s in _time_at_byte(container, stream, place)]
            steps_s = [later - earlier for earlier, later in pairwise(times_s)]
            return any(not -MIN_RESTART_S < step_s < MAX_PAUSE_S for step_s in steps_s)
        if can_seek(container):  # after a stray timestamp, the end that the header gives is empty
            first = stream.start_time or 0
            length = duration_s / stream.time_base
            container.seek(first + int(0.9 * length), stream=stream)
            return bool((next(container.demux(stream)).pts or 0) < first + length / 2)
        return False
    return True


def _time_at_byte(container: Any, stream: Any, place: int) -> Iterator[float]:
    container.seek(place, unsupported_byte_offset=True)
    for packet in islice(container.demux(stream), 1):
        if packet.dts is not None:
            yield float(packet.dts * stream.time_base)


def _is_one_of(container: Any, formats: set[str]) -> bool:
    return not formats.isdisjoint(container.format.name.split(","))


def _step(packet: Any, following: list[int]) -> int:
    """From one frame to the next."""
    if len(following) <= USUAL_B_FRAMES:
        return packet.duration or 1
    return max(1, statistics.median_low(later - earlier for earlier, later in pairwise(sorted(following))))


def _with_following(packets: Iterable[Any]) -> Iterator[tuple[Any, Sequence[Any]]]:
    waiting: deque[Any] = deque()
    for packet in packets:
        waiting.append(packet)
        if len(waiting) > REORDERED:
            yield waiting.popleft(), waiting
    while waiting:
        yield waiting.popleft(), waiting
