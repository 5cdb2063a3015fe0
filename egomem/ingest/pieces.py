"""In which order the frames of a recording are read, and which of them are kept.

Someone who plugs in a card wants its last minutes first. So a long video is read in pieces, from its end
back to its beginning, and each piece forwards.
"""

import math
import secrets
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, takewhile

import numpy as np

from egomem.ingest.grouping import LIFESPAN_S, Grouper
from egomem.ingest.privacy import Gate, Privacy
from egomem.ingest.stillness import Kept, worth_keeping
from egomem.records import TICK_S, Frame, Ranges, RecordingRow, Span, merged
from egomem.sources.base import Sampling, Source
from egomem.store import Store, erase_excluded

NEWEST_PIECE_S = 90.0
PIECE_S = LIFESPAN_S  # after which every object would be described again anyway
CONTEXT_S = 3.0  # beyond the privacy margin, so that the gate meets a frame on each side of a piece


def pieces_of(recording: RecordingRow) -> tuple[tuple[float, float], ...]:
    """As offsets, oldest first. A short recording has none, and is read from its beginning."""
    work_s = recording.work_s(recording.duration_s)
    if work_s <= PIECE_S:
        return ()
    cuts_s, before_end_s = [], NEWEST_PIECE_S
    while before_end_s < work_s - NEWEST_PIECE_S:
        cuts_s.append(round(recording.duration_s * (1 - before_end_s / work_s), 3))
        before_end_s += PIECE_S
    firsts_s = [0.0, *reversed(cuts_s)]
    lasts_s = [*(math.nextafter(each, 0) for each in firsts_s[1:]), math.inf]
    return tuple(zip(firsts_s, lasts_s, strict=True))


@dataclass(frozen=True)
class Piece:
    """Frames that are read in one go. Both ends are included."""

    recording: RecordingRow
    first_s: float
    last_s: float
    gate: Gate

    @staticmethod
    def next_of(recording: RecordingRow) -> "Piece":
        """The newest that is unread. Without pieces, that is all after the last stored frame."""
        if recording.unread_s:
            return Piece(recording, *recording.unread_s[-1], Gate(recording))
        passed_s = None if recording.has_holes else recording.stored_until_s
        first_s = 0.0 if passed_s is None else passed_s + TICK_S
        return Piece(recording, first_s, math.inf, Gate(recording, passed_s))

    @cached_property
    def done_before_s(self) -> float:
        """With the work up to an offset in the piece, this makes all the work that is then done."""
        return self.recording.work_done_s - self.recording.work_s(self.first_s)

    def frames(self, source: Source, sampling: Sampling, privacy: Privacy, store: Store) -> Iterator[Kept]:
        """Those that are new, not excluded, and not the same as the one before."""
        recording, margin_s = self.recording, privacy.margin_s + CONTEXT_S
        from_s = self.first_s
        if recording.unread_s:  # an excluded place just outside the piece keeps out some of it too
            from_s = max(0.0, recording.offset_after(recording.elapsed_s(self.first_s) - margin_s))
        until_s = recording.offset_after(recording.elapsed_s(self.last_s) + margin_s)

        sampled = takewhile(lambda frame: frame.offset_s <= until_s, source.frames(sampling, from_s))
        passed = self.gate.passing((each for each in sampled if not self._is_erased(each.offset_s)), privacy)
        frames = takewhile(lambda frame: frame.offset_s <= self.last_s, dropwhile(self._is_before, passed))
        if recording.is_photos:  # each photo was taken on purpose
            kept: Iterator[Kept] = (Kept(frame, True) for frame in frames)
        else:
            kept = worth_keeping(frames, recording.elapsed_s)

        whole_s = store.whole_frames(recording) if recording.has_holes else []
        filled = {sampling.slot(recording, each) for each in whole_s}
        new = (each for each in kept if each.frame.offset_s >= self.first_s)
        return (each for each in new if sampling.slot(recording, each.frame.offset_s) not in filled)

    def grouper(self, store: Store) -> Grouper:
        if not self.recording.has_holes:
            return grouper_for(self.recording, store, self.first_s - TICK_S)
        return fresh_grouper(self.recording, store)

    def private_s(self, privacy: Privacy, store: Store) -> Ranges:
        """What the gate has kept out so far. Stored frames in a gap are erased, or else it is no gap."""
        clipped_s = (
            (max(first_s, self.first_s), min(last_s, self.last_s)) for first_s, last_s in self.gate.gaps_s
        )
        gaps_s = tuple((first_s, last_s) for first_s, last_s in clipped_s if first_s <= last_s)
        if not (gaps_s and self.recording.has_holes):
            return gaps_s
        if privacy.applies_to_stored:
            (now,) = store.stored([self.recording.id]).values()
            if new_s := tuple(each for each in gaps_s if merged([*now.private_s, each]) != now.private_s):
                erase_excluded(store, now.id, new_s)
            return gaps_s
        stored_s = np.array(store.frame_offsets(self.recording.id))
        return tuple(each for each in gaps_s if not Span(self.recording, *each).holds(stored_s).any())

    def read_until(self, offset_s: float, private_s: Ranges, now: RecordingRow) -> RecordingRow:
        """The recording, once the piece's frames up to that offset are stored."""
        return now.with_private(private_s).less_unread(self.first_s, offset_s)

    def _is_before(self, frame: Frame) -> bool:
        """But for the last stored frame, with which a resumed piece must compare the next."""
        return frame.offset_s < self.first_s - 2 * TICK_S or self.recording.is_erased(frame.offset_s)

    def _is_erased(self, offset_s: float) -> bool:
        """Outside the piece it does not count, since the gate must see what was excluded there."""
        return self.first_s <= offset_s <= self.last_s and self.recording.is_erased(offset_s)


def fresh_grouper(recording: RecordingRow, store: Store) -> Grouper:
    """For holes, which get objects of their own. One that they founded before may live on under its id."""
    none = store.read(lambda reader: reader.open_objects(recording, sys.float_info.max))
    return Grouper(recording, none, salt=secrets.token_hex(8))


def grouper_for(recording: RecordingRow, store: Store, after_s: float | None = None) -> Grouper:
    """With the objects that are open after that offset, or by default after the last stored frame."""
    after_s = recording.stored.last_s if after_s is None else after_s
    return Grouper(recording, store.read(lambda reader: reader.open_objects(recording, after_s)))
