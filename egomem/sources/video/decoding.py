"""Decode no more of a video than its sampled frames need."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

import av

from egomem.sources.video.pixels import sharpness
from egomem.threads import map_ahead

# Keyframes up to this many intervals apart are used alone, which decodes about a tenth as much.
MAX_KEYFRAME_GAP = 1.3
ASSUMED_FPS = 25
_SEEKABLE = {"mov", "matroska"}

SlotOf = Callable[[float], int]


@dataclass(frozen=True)
class Timed:
    offset_s: float
    frame: av.VideoFrame


class Decoder:
    """Reads one video stream. Offsets count from `first_pts`, the timestamp of its first frame.

    `spare_codecs` are decoders of the same stream, opened again, so that keyframes can be decoded side by
    side.
    """

    def __init__(self, container: Any, stream: Any, first_pts: int | None, spare_codecs: list[Any]) -> None:
        self._container, self._stream, self._first_pts = container, stream, first_pts
        self._codec = stream.codec_context
        self._codec.thread_type = "AUTO"
        self._spares: SimpleQueue[Any] = SimpleQueue()
        for codec in spare_codecs:
            self._spares.put(codec)
        self._counted = itertools.count()
        self.errors = 0
        self.read_until_s = 0.0

    def sampled(
        self, slot_of: SlotOf, interval_s: float, from_s: float, *, sharpest: bool
    ) -> Generator[Timed, None, None]:
        """One frame per slot. With spare codecs, keyframes are used alone where they are close enough."""
        if (
            from_s > 0
            and self._first_pts is not None
            and _SEEKABLE & set(self._container.format.name.split(","))
        ):
            before_s = max(0.0, from_s - 2 * interval_s)
            self._container.seek(
                self._first_pts + int(before_s / self._stream.time_base), stream=self._stream
            )
        if self._spares.qsize() and not sharpest and self._first_pts is not None:
            frames = self._mostly_keyframes(slot_of, MAX_KEYFRAME_GAP * interval_s, slot_of(from_s))
        else:
            frames = self._decode(self._codec, itertools.chain(self._packets(), [None]))
        pick = _sharpest if sharpest else _first
        for slot, group in itertools.groupby(_advancing(frames), lambda timed: slot_of(timed.offset_s)):
            if slot >= slot_of(from_s):
                yield pick(group)

    def _mostly_keyframes(self, slot_of: SlotOf, max_gap_s: float, first_slot: int) -> Iterator[Timed]:
        workers = self._spares.qsize()
        pieces = _one_per_slot(self._pieces(max_gap_s), lambda pts: slot_of(self._offset_s(pts)), first_slot)
        with closing(map_ahead(self._resolve, pieces, workers, workers + 1)) as results:
            for frames in results:
                yield from frames

    def _pieces(self, max_gap_s: float) -> Iterator[Timed | list[Any]]:
        """Short groups of pictures as their packets, and the frames of long ones, decoded.

        Each group is held back until it is known to be short.
        """
        held: list[Any] = []
        for packet in itertools.chain(self._packets(), [None]):
            if packet is None or (packet.is_keyframe and packet.pts is not None):
                yield from [held] if held else self._finish(self._codec, [])
                held = [packet]
            elif not held:
                yield from self._decode(self._codec, [packet])
            else:
                held.append(packet)
                key_s = self._offset_s(held[0].pts)
                # An edit list can hide a keyframe, and so start the video in the middle of a group.
                if key_s < 0 or packet.pts is None or self._offset_s(packet.pts) - key_s > max_gap_s:
                    yield from self._decode(self._codec, held)
                    held = []

    def _resolve(self, piece: Timed | list[Any]) -> list[Timed]:
        if isinstance(piece, Timed):
            return [piece]
        codec = self._spares.get()
        try:
            return (self._finish(codec, piece[:1]) or self._finish(codec, piece))[:1]
        finally:
            self._spares.put(codec)

    def _finish(self, codec: Any, packets: list[Any]) -> list[Timed]:
        frames = list(self._decode(codec, [*packets, None]))
        codec.flush_buffers()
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

    def _decode(self, codec: Any, packets: Iterable[Any]) -> Iterator[Timed]:
        for packet in packets:
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:  # a damaged packet costs the frames up to the next keyframe
                self.errors += 1
                continue
            for frame in frames:
                if self._first_pts is None:
                    self.read_until_s = next(self._counted) / frame_rate(self._stream)
                    yield Timed(self.read_until_s, frame)
                elif frame.pts is not None:
                    yield Timed(self._offset_s(frame.pts), frame)

    def _offset_s(self, pts: int) -> float:
        return round(float((pts - (self._first_pts or 0)) * self._stream.time_base), 6)


def frame_rate(stream: Any) -> float:
    """Only for streams without timestamps."""
    return float(stream.codec_context.framerate or stream.average_rate or ASSUMED_FPS)


def _one_per_slot(
    pieces: Iterator[Timed | list[Any]], slot_of_pts: Callable[[int], int], first_slot: int
) -> Iterator[Timed | list[Any]]:
    due = first_slot
    for piece in pieces:
        pts = piece.frame.pts if isinstance(piece, Timed) else piece[0].pts
        if pts is not None and (slot := slot_of_pts(pts)) >= due:
            due = slot + 1
            yield piece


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
