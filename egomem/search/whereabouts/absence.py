"""Whether a thing's spot was later seen without it.

To miss a thing in a frame proves nothing, as it may be hidden, blurred or just outside. So the spot must be
found again by what lies around it, and then look like bare ground.
"""

from typing import Literal

import cv2
import numpy as np

from egomem import pictures
from egomem.records import Box, Floats, Pixels, Span
from egomem.search.findings import Find
from egomem.search.footage import TICK_S, Footage, Stretch, time_of
from egomem.search.whereabouts.hands import cover_by_hands
from egomem.search.whereabouts.looks import Alignment, Look, align

NEXT_FRAMES, NEXT_S = 2, 5.0  # right after the sighting, when the camera most often still points there
NEWEST_FRAMES = 3600  # of which the few that look most like the sighting's scene are compared
ALIKE_FRAMES, MIN_SCENE_COSINE = 3, 0.85
SCENE_AGE_S = 8.0  # ingest keeps a scene vector at least this often

MIN_SIDE_PX = 12  # of the spot, in both looks
MAX_HAND_COVER = 0.1
OTHER_THING_OVERLAP = 0.3
AROUND = 2.0  # times the box
STILL_THERE = 0.6  # the correlation of the thing's pixels with some part of the later spot
SAME_AROUND = 0.6  # likewise of the pixels around the box
EMPTIER = 0.5  # the detail left in the box, against the detail left around it
BLUR_PX = 1.5

Verdict = Literal["there", "empty", "cannot_tell"]


def first_empty_look(find: Find, look: Look, box: Box, footage: Footage) -> Look | None:
    """None if there is no such look, or if a later one has the thing there again."""
    first_empty = None
    for later in sorted(_later_looks(find, footage), key=lambda each: -each.time):
        alignment = align(look, later, box)
        verdict = _verdict(alignment, box) if alignment else "cannot_tell"
        if verdict == "there":
            break
        if verdict == "empty":
            first_empty = later
    return first_empty


def _later_looks(find: Find, footage: Footage) -> list[Look]:
    recording, last_s = find.span.recording, find.span.last_s
    later = footage.during(Stretch(first=time_of(recording, last_s) + TICK_S))
    frames = set(_frames_like(find, later))
    if span := later.span_of.get(recording.id):
        following = later.reader.frames(Span(recording, span.first_s, min(span.last_s, last_s + NEXT_S)))
        frames |= {(recording.id, each.offset_s) for each in following[:NEXT_FRAMES]}
    return [Look(footage, later.span_of[each].recording, offset_s) for each, offset_s in frames]


def _frames_like(find: Find, later: Footage) -> list[tuple[str, float]]:
    """As recording ids and offsets."""
    ending = Span(find.span.recording, find.offset_s - SCENE_AGE_S, find.offset_s)
    scenes = [each.scene for each in later.reader.frames(ending, "scene") if each.scene is not None]
    if not scenes or not later.spans:
        return []
    newest, _ = later.split(NEWEST_FRAMES, earliest=False)
    ranked = sorted(
        (-float(cosine), each.span.recording.id, float(offset_s))
        for each in later.reader.scenes(later.within(newest), lambda vectors: vectors @ scenes[-1])
        for offset_s, cosine in zip(each.offsets_s, each.values, strict=True)
        if cosine >= MIN_SCENE_COSINE
    )
    return [(recording_id, offset_s) for _, recording_id, offset_s in ranked[:ALIKE_FRAMES]]


def _verdict(alignment: Alignment, box: Box) -> Verdict:
    first, second, spot = alignment.first, alignment.second, alignment.carried(box)
    sides_px = (
        pictures.sides_px(np.array(box, np.float32), first.small),
        pictures.sides_px(spot, second.small),
    )
    if pictures.touch_edge(spot[None])[0] or min(sides_px) < MIN_SIDE_PX or second.shown is None:
        return "cannot_tell"
    before, inner = pictures.cut_out(first.small, box, AROUND)
    after, _ = pictures.cut_out(alignment.second_as_first(), box, AROUND)
    if cv2.matchTemplate(after, pictures.crop(before, inner), cv2.TM_CCOEFF_NORMED).max() >= STILL_THERE:
        return "there"
    views, _ = second.shown
    is_covered = cover_by_hands(views, spot) > MAX_HAND_COVER
    is_taken = pictures.overlaps(spot[None], views.boxes_xyxy).max(initial=0) > OTHER_THING_OVERLAP
    return "empty" if not is_covered and not is_taken and _is_bare(before, after, inner) else "cannot_tell"


def _is_bare(before: Pixels, after: Pixels, box: Box) -> bool:
    """Whether two pictures agree around the box, while the second has lost the detail inside it."""
    height, width = before.shape[:2]
    left, top, right, bottom = np.round(np.multiply(box, [width, height] * 2)).astype(int)
    inside = np.zeros((height, width), bool)
    inside[top:bottom, left:right] = True
    if inside.all():
        return False
    old, new = (cv2.GaussianBlur(each, (0, 0), BLUR_PX).astype(np.float32) for each in (before, after))
    agreement = np.corrcoef(old[~inside].ravel(), new[~inside].ravel())[0, 1]
    old_detail, new_detail = _detail(old), _detail(new)
    left_inside = new_detail[inside].mean() / old_detail[inside].mean()
    left_around = min(1.0, new_detail[~inside].mean() / old_detail[~inside].mean())
    return bool(agreement >= SAME_AROUND and left_inside < EMPTIER * left_around)


def _detail(picture: Floats) -> Floats:
    """How fast the colour changes at each pixel. Never nothing, so that it can be divided by."""
    down, across = np.gradient(picture, axis=(0, 1))
    return np.asarray(np.hypot(down, across).mean(axis=2) + 0.1, np.float32)
