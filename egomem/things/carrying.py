"""Picks and rejections follow their moment, when a better copy of the footage takes a recording's place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Box, Example, RecordingRow, Rejection, Span
from egomem.store import Reader, Store
from egomem.things.identity import SAME_SPOT, log_odds_of_same
from egomem.things.likeness import likeness_in
from egomem.things.told import object_at

NEARBY_S = 2.0  # the two copies need not have stored the same frames


def carry_corrections(
    old: RecordingRow, successors: Sequence[RecordingRow], store: Store, load: Callable[[], Models]
) -> None:
    """Each keeps its time. So one that a killed run has carried already is known, and is not doubled."""
    with store.writing():
        reader = Reader(store)
        move = _Move(old, successors, reader, load)
        ids = [each.id for each in reader.all_examples if each.recording_id == old.id]
        ids += [each.id for each in reader.all_rejections if each.span.recording.id == old.id]
        for correction_id in dict.fromkeys(ids):
            examples = [each for each in reader.all_examples if each.id == correction_id]
            rejections = [each for each in reader.all_rejections if each.id == correction_id]
            time = (examples or rejections)[0].time
            if time and any(each.time == time and each.id != correction_id for each in reader.all_told):
                continue
            photos = list(map(reader.photo_of, examples))
            store.add_correction(
                list(map(move.pick, examples)), photos, list(map(move.rejection, rejections)), time
            )
        store.delete_corrections(ids)


@dataclass(frozen=True)
class _Move:
    old: RecordingRow
    successors: Sequence[RecordingRow]
    reader: Reader
    load: Callable[[], Models]

    def pick(self, pick: Example) -> Example:
        """If the better copy has no such object, it goes by its close-up."""
        if pick.recording_id != self.old.id:
            return pick
        single = self.reader.objects_with_ids([pick.object_id or 0])
        box = pictures.as_box(single.boxes_xyxy[0]) if len(single) else None
        new, offset_s = self._same_moment(pick.offset_s or 0.0)
        object_id, offset_s, _ = self._same_object(pick.object_id, new, offset_s, box)
        return replace(pick, recording_id=new.id, offset_s=offset_s, object_id=object_id, thing_id=None)

    def rejection(self, rejection: Rejection) -> Rejection:
        if rejection.span.recording.id != self.old.id:
            return rejection
        new, offset_s = self._same_moment(rejection.offset_s)
        object_id, offset_s, box = self._same_object(rejection.object_id, new, offset_s, rejection.box)
        shift_s = offset_s - rejection.offset_s
        span = Span(new, max(0.0, rejection.span.first_s + shift_s), rejection.span.last_s + shift_s)
        return replace(rejection, span=span, offset_s=offset_s, box=box, object_id=object_id)

    def _same_moment(self, offset_s: float) -> tuple[RecordingRow, float]:
        """Videos share their offsets, and a Live Photo's clip its time. A photo may have been dated anew."""
        old, reader = self.old, self.reader
        columns = ["webp"] if old.is_photos else []
        frames = [(each, frame) for each in self.successors for frame in reader.frames(each.stored, *columns)]
        if old.is_photos:
            photos = {each.webp for each in reader.frames(Span(old, offset_s, offset_s), "webp")}
            frames = [(each, frame) for each, frame in frames if frame.webp in photos] or frames

        def gap_s(new: RecordingRow, at_s: float) -> float:
            return abs(
                new.timestamp_at(at_s) - old.timestamp_at(offset_s) if new.is_photos else at_s - offset_s
            )

        return min(((each, frame.offset_s) for each, frame in frames), key=lambda moment: gap_s(*moment))

    def _same_object(
        self, old_id: int | None, new: RecordingRow, offset_s: float, box: Box | None
    ) -> tuple[int | None, float, Box | None]:
        """The one on that spot, or if the camera has moved the one that looks the same; and a view of it."""
        if (on_the_spot := object_at(new.stored, offset_s, box, self.reader, SAME_SPOT)) is not None:
            return int(on_the_spot.ids[0]), offset_s, box
        single = self.reader.objects_with_ids([old_id or 0])
        nearby = self.reader.objects([Span(new, offset_s - NEARBY_S, offset_s + NEARBY_S)])
        if len(single) and len(nearby):
            likeness = likeness_in(self.reader, self.load())
            log_odds = log_odds_of_same(likeness.of(nearby) @ likeness.of(single)[0])
            if log_odds[row := log_odds.argmax()] > 0:
                return (
                    int(nearby.ids[row]),
                    float(nearby.offsets_s[row]),
                    pictures.as_box(nearby.boxes_xyxy[row]),
                )
        return None, offset_s, box
