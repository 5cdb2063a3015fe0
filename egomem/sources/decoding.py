"""Decode no more of a video than its sampled frames need."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import av

from egomem.sources.picture import sharpness

# Keyframes up to this many intervals apart are used alone, which decodes about a tenth as much.
MAX_KEYFRAME_GAP = 1.3
ASSUMED_FPS = 25
_SEEKABLE = {"mov", "matroska"}


@dataclass(frozen=True)
class Timed:
    offset_s: float
    frame: av.VideoFrame


class Decoder:
    """Reads one video stream. Offsets count from `first_pts`, the timestamp of its first frame."""

    def __init__(self, container: Any, stream: Any, first_pts: int | None) -> None:
        self._container, self._stream, self._first_pts = container, stream, first_pts
        self._codec = stream.codec_context
        self._counted = itertools.count()
        self.errors = 0
        self.read_until_s = 0.0

    def sampled(
        self, slot_of: Callable[[float], int], interval_s: float, from_s: float, *, keys: bool, sharpest: bool
    ) -> Iterator[Timed]:
        """One frame per slot. `keys` allows decoding keyframes alone where they are close enough."""
        self._codec.thread_type = "AUTO"
        if (
            from_s > 0
            and self._first_pts is not None
            and _SEEKABLE & set(self._container.format.name.split(","))
        ):
            before_s = max(0.0, from_s - 2 * interval_s)
            self._container.seek(
                self._first_pts + int(before_s / self._stream.time_base), stream=self._stream
            )
        first_slot = slot_of(from_s)
        pick = _sharpest if sharpest else _first
        if keys and not sharpest and self._first_pts is not None:
            frames = self._mostly_keyframes(slot_of, MAX_KEYFRAME_GAP * interval_s)
        else:
            frames = self._decode(itertools.chain(self._packets(), [None]))
        for slot, group in itertools.groupby(_advancing(frames), lambda timed: slot_of(timed.offset_s)):
            if slot >= first_slot:
                yield pick(group)

    def _mostly_keyframes(self, slot_of: Callable[[float], int], max_gap_s: float) -> Iterator[Timed]:
        """Hold back each group of pictures until it is known whether its keyframe will do."""
        held: list[Any] = []
        in_long_group = True
        last_slot = -1
        for packet in itertools.chain(self._packets(), [None]):
            if packet is None or (packet.is_keyframe and packet.pts is not None):
                if in_long_group:
                    yield from self._finish([])
                elif (slot := slot_of(self._offset_s(held[0].pts))) > last_slot:
                    for timed in self._finish(held[:1]) or self._finish(held):
                        last_slot = slot
                        yield timed
                held, in_long_group = [packet], False
            elif in_long_group:
                yield from self._decode([packet])
            else:
                held.append(packet)
                key_s = self._offset_s(held[0].pts)
                # An edit list can hide a keyframe, and so start the video in the middle of a group.
                if key_s < 0 or packet.pts is None or self._offset_s(packet.pts) - key_s > max_gap_s:
                    yield from self._decode(held)
                    held, in_long_group = [], True

    def _finish(self, packets: list[Any]) -> list[Timed]:
        frames = list(self._decode([*packets, None]))
        self._codec.flush_buffers()
        return frames

    def _packets(self) -> Iterator[Any]:
        try:
            for packet in self._container.demux(self._stream):
                if packet.size:
                    if packet.pts is not None:
                        end_s = self._offset_s(packet.pts + (packet.duration or 0))
                        self.read_until_s = max(self.read_until_s, end_s)
                    yield packet
        except av.InvalidDataError:  # the file is cut off here
            self.errors += 1

    def _decode(self, packets: Iterable[Any]) -> Iterator[Timed]:
        for packet in packets:
            try:
                frames = self._codec.decode(packet)
            except av.FFmpegError:  # a damaged packet costs the frames up to the next keyframe
                self.errors += 1
                continue
            for frame in frames:
                if self._first_pts is None:
                    offset_s = next(self._counted) / frame_rate(self._stream)
                    self.read_until_s = offset_s
                    yield Timed(offset_s, frame)
                elif frame.pts is not None:
                    yield Timed(self._offset_s(frame.pts), frame)

    def _offset_s(self, pts: int) -> float:
        return round(float((pts - (self._first_pts or 0)) * self._stream.time_base), 6)


def frame_rate(stream: Any) -> float:
    """Only for streams without timestamps."""
    return float(stream.codec_context.framerate or stream.average_rate or ASSUMED_FPS)


def _first(frames: Iterator[Timed]) -> Timed:
    return next(frames)


def _sharpest(frames: Iterator[Timed]) -> Timed:
    return max(frames, key=lambda timed: sharpness(timed.frame))


def _advancing(frames: Iterable[Timed]) -> Iterator[Timed]:
    latest_s = -1e-9
    for timed in frames:
        if timed.offset_s > latest_s:
            latest_s = timed.offset_s
            yield timed
