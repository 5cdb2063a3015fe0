"""Which of the listed things the wearer has had in a hand."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from egomem import pictures
from egomem.records import Box
from egomem.search.footage import Footage
from egomem.search.things.entries import Entry, FrameKey
from egomem.search.whereabouts.hands import are_held

LAST_VIEWS = 60  # of each thing
HELD_VIEWS = 2  # in a single frame, a hand may only be passing over it


def were_handled(entries: Sequence[Entry], footage: Footage) -> list[bool]:
    frames_of = [list(islice(entry.boxes, LAST_VIEWS)) for entry in entries]
    held = _held_boxes({frame for frames in frames_of for frame in frames}, footage)
    handled = []
    for entry, frames in zip(entries, frames_of, strict=True):
        in_hand = sum(any(entry.is_at(frame, box) for box in held[frame]) for frame in frames)
        handled.append(in_hand >= min(HELD_VIEWS, len(frames)))
    return handled


def _held_boxes(frames: set[FrameKey], footage: Footage) -> dict[FrameKey, list[Box]]:
    offsets_of: dict[str, list[float]] = defaultdict(list)
    for recording_id, offset_s in frames:
        offsets_of[recording_id].append(offset_s)
    held: dict[FrameKey, list[Box]] = defaultdict(list)
    for recording_id, offsets_s in offsets_of.items():
        for views in footage.reader.frame_views(footage.span_of[recording_id].recording, offsets_s):
            held[recording_id, views.offset_s] = list(map(pictures.as_box, views.boxes_xyxy[are_held(views)]))
    return held
