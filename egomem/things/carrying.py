"""Picks and rejections follow their moment, when a better copy of the footage takes a recording's place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from egomem import pictures
from egomem.records import Box, Example, RecordingRow, Rejection, Span
from egomem.store import Reader, Store
from egomem.things.identity import SAME_SPOT
from egomem.things.told import object_at


def carry_corrections(old: RecordingRow, successors: Sequence[RecordingRow], store: Store) -> None:
    """Each keeps its time. So one that a killed run has carried already is known, and is not doubled."""
    with store.writing():
        reader = Reader(store)
        picks = [each for each in reader.all_examples if each.recording_id == old.id]
        rejections = [each for each in reader.all_rejections if each.span.recording.id == old.id]
        ids = list(dict.fromkeys([each.id for each in picks] + [each.id for each in rejections]))
        for correction_id in ids:
            own = [each for each in reader.all_told if each.id == correction_id]
            if own[0].time and any(
                each.time == own[0].time and each.id != correction_id for each in reader.all_told
            ):
                continue
            examples = [each for each in own if isinstance(each, Example)]
            store.add_correction(
                [_pick(each, old, successors, reader) if each in picks else each for each in examples],
                list(map(reader.photo_of, examples)),
                [
                    _rejection(each, successors, reader) if each in rejections else each
                    for each in own
                    if isinstance(each, Rejection)
                ],
                own[0].time,
            )
        store.delete_corrections(ids)


def _pick(pick: Example, old: RecordingRow, successors: Sequence[RecordingRow], reader: Reader) -> Example:
    """Without an object on that spot, it goes by its close-up."""
    single = reader.objects_with_ids([pick.object_id or 0])
    new, offset_s = _same_moment(old, pick.offset_s or 0.0, successors, reader)
    object_id = (
        _object_on(new, offset_s, pictures.as_box(single.boxes_xyxy[0]), reader) if len(single) else None
    )
    return replace(pick, recording_id=new.id, offset_s=offset_s, object_id=object_id, thing_id=None)


def _rejection(rejection: Rejection, successors: Sequence[RecordingRow], reader: Reader) -> Rejection:
    new, offset_s = _same_moment(rejection.span.recording, rejection.offset_s, successors, reader)
    shift_s = offset_s - rejection.offset_s
    span = Span(new, max(0.0, rejection.span.first_s + shift_s), rejection.span.last_s + shift_s)
    object_id = _object_on(new, offset_s, rejection.box, reader) if rejection.box else None
    return replace(rejection, span=span, offset_s=offset_s, object_id=object_id)


def _same_moment(
    old: RecordingRow, offset_s: float, successors: Sequence[RecordingRow], reader: Reader
) -> tuple[RecordingRow, float]:
    """Videos share their offsets, and a Live Photo's clip its time. A photo may have been dated anew."""
    frames = [
        (each, frame)
        for each in successors
        for frame in reader.frames(each.stored, *["webp"] * old.is_photos)
    ]
    if old.is_photos:
        photos = {each.webp for each in reader.frames(Span(old, offset_s, offset_s), "webp")}
        frames = [(each, frame) for each, frame in frames if frame.webp in photos] or frames
    gaps_s = [
        each.timestamp_at(frame.offset_s) - old.timestamp_at(offset_s)
        if each.is_photos
        else frame.offset_s - offset_s
        for each, frame in frames
    ]
    new, frame = frames[np.abs(gaps_s).argmin()]
    return new, frame.offset_s


def _object_on(recording: RecordingRow, offset_s: float, box: Box, reader: Reader) -> int | None:
    views = reader.frame_views(recording, [offset_s])
    overlaps = [
        pictures.overlaps(each.boxes_xyxy, np.array([box], np.float32)).max(initial=0) for each in views
    ]
    single = (
        object_at(recording.stored, offset_s, box, reader) if max(overlaps, default=0) >= SAME_SPOT else None
    )
    return None if single is None else int(single.ids[0])
