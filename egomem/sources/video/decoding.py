"""Decode no more of a video than its sampled frames need."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

import av

from egomem.sources.video.pixels import sharpness
from egomem.sources.video.timestamps import Packets, can_seek
from egomem.system.threads import map_ahead

# Keyframes up to this many intervals apart are used alone, which decodes about a tenth as much.
MAX_KEYFRAME_GAP = 1.3
ASSUMED_FPS = 25

SlotOf = Callable[[float], int]


@dataclass(frozen=True)
class Decoded:
    """As FFmpeg gives it. Only the sampled ones are converted to pixels, and become a `Frame`."""

    offset_s: float
    frame: av.VideoFrame


Piece = Decoded | list[Any]  # or the packets of a short group of pictures, still to be decoded


class Decoder:
    """Reads one video stream. Offsets count from `first_pts`, the timestamp of its first frame.

    `spare_codecs` are decoders of the same stream, opened again, to decode keyframes side by side.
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
        self.packets = Packets(container, stream)
        self.read_until_s = 0.0

    def seek(self, offset_s: float) -> None:
        """Skip ahead, if the container allows that. To be called before `sampled`."""
        if offset_s > 0 and can_seek(self._container) and self._first_pts is not None:
            ticks = int(offset_s / self._stream.time_base)
            self._container.seek(self._first_pts + ticks, stream=self._stream)

    def sampled(
        self, slot_of: SlotOf, interval_s: float, from_s: float, *, sharpest: bool
    ) -> Generator[Decoded, None, None]:
        """One frame per slot. With spare codecs, keyframes are used alone where they are close enough."""
        if self._spares.qsize() and not sharpest and self._first_pts is not None:
            frames = self._mostly_keyframes(slot_of, MAX_KEYFRAME_GAP * interval_s, slot_of(from_s))
        else:
            frames = self._decode(self._codec, itertools.chain(self._packets(), [None]))
        pick: Callable[[Iterator[Decoded]], Decoded] = _sharpest if sharpest else next
        for slot, group in itertools.groupby(_advancing(frames), lambda each: slot_of(each.offset_s)):
            if slot >= slot_of(from_s):
                yield pick(group)

    def _mostly_keyframes(self, slot_of: SlotOf, max_gap_s: float, first_slot: int) -> Iterator[Decoded]:
        workers = self._spares.qsize()
        pieces = _one_per_slot(self._pieces(max_gap_s), lambda pts: slot_of(self._offset_s(pts)), first_slot)
        with closing(map_ahead(self._resolve, pieces, workers, workers + 1)) as results:
            for frames in results:
                yield from frames

    def _pieces(self, max_gap_s: float) -> Iterator[Piece]:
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

    def _resolve(self, piece: Piece) -> list[Decoded]:
        if isinstance(piece, Decoded):
            return [piece]
        codec = self._spares.get()
        try:
            return (self._finish(codec, piece[:1]) or self._finish(codec, piece))[:1]
        finally:
            self._spares.put(codec)

    def _finish(self, codec: Any, packets: list[Any]) -> list[Decoded]:
        frames = list(self._decode(codec, [*packets, None]))
        codec.flush_buffers()
        return frames

    def _packets(self) -> Iterator[Any]:
        for packet in self.packets:
            if packet.pts is not None:
                end_s = self._offset_s(packet.pts + (packet.duration or 0))
                self.read_until_s = max(self.read_until_s, end_s)
            yield packet

    def _decode(self, codec: Any, packets: Iterable[Any]) -> Iterator[Decoded]:
        for packet in packets:
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:  # a damaged packet costs the frames up to the next keyframe
                self.errors += 1
                continue
            for frame in frames:
                if self._first_pts is None:
                    self.read_until_s = next(self._counted) / frame_rate(self._stream)
                    yield Decoded(self.read_until_s, frame)
                elif frame.pts is not None:
                    yield Decoded(self._offset_s(frame.pts), frame)

    def _offset_s(self, pts: int) -> float:
        return round(float((pts - (self._first_pts or 0)) * self._stream.time_base), 6)


def frame_rate(stream: Any) -> float:
    """Only for streams without timestamps."""
    return float(stream.codec_context.framerate or stream.average_rate or ASSUMED_FPS)


def _one_per_slot(
    pieces: Iterator[Piece], slot_of_pts: Callable[[int], int], first_slot: int
) -> Iterator[Piece]:
    due = first_slot
    for piece in pieces:
        pts = piece.frame.pts if isinstance(piece, Decoded) else piece[0].pts
        if pts is not None and (slot := slot_of_pts(pts)) >= due:
            due = slot + 1
            yield piece


def _sharpest(frames: Iterator[Decoded]) -> Decoded:
    return max(frames, key=lambda each: sharpness(each.frame))


def _advancing(frames: Iterable[Decoded]) -> Iterator[Decoded]:
    latest_s = -1e-9
    for decoded in frames:
        if decoded.offset_s > latest_s:
            latest_s = decoded.offset_s
            yield decoded
