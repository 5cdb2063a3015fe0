"""From the views that were looked at to the last, the first or every sighting of a thing."""

import math
from dataclasses import replace

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Box, Span, Which
from egomem.search.calibration import SEEN, UNSURE
from egomem.search.footage import Footage, Stretch
from egomem.search.latest import SIGHTING_GAP_S, Trail, find_earliest, find_latest
from egomem.search.sightings import MAX_SIGHTINGS, Find, Outcome
from egomem.search.views import Asked, View, likeness

MIN_GUESS = 0.03  # beside the best guess, others are listed down to this confidence
LATER_GUESS = 0.35
MAX_HISTORY = 25  # sightings, each of which costs as much as a question

# A sighting's ends are traced by stored vectors alone, which is only safe for a close likeness.
TRACE_S, TRACE_LIKENESS = 120.0, 1.75
SAME_VIEW_S = 5.0  # a clearer view lends its confidence over this long; after that it may be a look-alike


def find_thing(footage: Footage, target: Asked, which: Which, models: Models) -> Outcome:
    if which == "all":
        return _history(footage, target, models)
    trail = find_earliest(footage, target) if which == "first" else find_latest(footage, target, models)
    remaining = _confirmed(trail)
    if not remaining:
        return _doubtful(trail)
    if which == "first":
        find = _traced(remaining[::-1], footage, onward=True)
        offset_s, box = _edge(remaining[-1], remaining[-1:], footage, -TRACE_S)
        return Outcome("seen", [replace(find, offset_s=offset_s, box=box)], searched_all=trail.searched_all)
    finds: list[Find] = []
    while remaining and len(finds) < MAX_SIGHTINGS:
        # Only the latest sighting has been followed to its end.
        before = footage.during(Stretch(last=finds[-1].began - 1e-3)) if finds else footage
        finds.append(find := _traced(remaining, before, onward=bool(finds)))
        remaining = [view for view in remaining if view.time < find.began - 1e-3]
    later = [view for view in trail.views if view.time > finds[0].time + SIGHTING_GAP_S]
    guesses = _best_apart([view for view in later if view.confidence >= LATER_GUESS])
    return Outcome("seen", finds, guesses[0] if guesses else None, trail.searched_all)


def _history(footage: Footage, target: Asked, models: Models) -> Outcome:
    """Ask for the latest sighting, then for the latest before that one began, and so on."""
    finds: list[Find] = []
    searched_all = True
    while footage.spans and len(finds) < MAX_HISTORY:
        trail = find_latest(footage, target, models, earlier_looks=0)
        searched_all &= trail.searched_all
        if not (views := _confirmed(trail)):
            return Outcome("seen", finds, searched_all=searched_all) if finds else _doubtful(trail)
        finds.append(_traced(views, footage, reach_s=math.inf))
        footage = footage.during(Stretch(last=finds[-1].began - 1e-3))
    return Outcome("seen", finds, searched_all=searched_all and not footage.spans)


def _confirmed(trail: Trail) -> list[View]:
    """Newest first."""
    views = [view for view in trail.views if view.confidence >= SEEN]
    return sorted(views, key=lambda view: (view.time, view.log_odds), reverse=True)


def _doubtful(trail: Trail) -> Outcome:
    if trail.searched_all and all(view.confidence < UNSURE for view in trail.views):
        return Outcome("not_seen")
    guesses = _best_apart([view for view in trail.views if view.confidence >= MIN_GUESS])
    return Outcome("unsure", guesses, searched_all=trail.searched_all)


def _best_apart(views: list[View]) -> list[Find]:
    kept: list[View] = []
    for view in sorted(views, key=lambda view: -view.log_odds):
        if all(abs(view.time - other.time) > SIGHTING_GAP_S / 2 for other in kept):
            kept.append(view)
    return [_glimpse(view) for view in kept[:MAX_SIGHTINGS]]


def _glimpse(view: View) -> Find:
    return Find(Span(view.recording, view.offset_s, view.offset_s), view.offset_s, view.confidence, view.box)


def _traced(views: list[View], footage: Footage, reach_s: float = TRACE_S, *, onward: bool = False) -> Find:
    """The sighting of the first of these views: back to where it began, and with `onward` to its end."""
    view = views[0]
    views = [each for each in views if each.recording.id == view.recording.id]
    start_s = _edge(view, views, footage, -reach_s)[0]
    end_s, box = _edge(view, views, footage, reach_s) if onward else (view.offset_s, view.box)
    span = Span(view.recording, start_s, end_s)
    same = (
        each
        for each in views
        if abs(each.time - view.time) <= SAME_VIEW_S and each.resembles(view, TRACE_LIKENESS)
    )
    return Find(span, end_s, max(each.confidence for each in same), box)


def _edge(view: View, views: list[View], footage: Footage, reach_s: float) -> tuple[float, Box]:
    """The furthest frame, within a reach before or after the view, up to which the thing stays in sight."""
    recording, sign = view.recording, math.copysign(1, reach_s)
    searched = next(span for span in footage.spans if span.recording.id == recording.id)
    limit_s = float(np.clip(view.offset_s + reach_s, searched.first_s, searched.last_s))
    directions, colours = (
        np.stack([each.direction for each in views]),
        np.stack([each.colour for each in views]),
    )
    edge_s, box = view.offset_s, view.box
    while True:
        from_s, to_s = edge_s, edge_s + sign * min(TRACE_S, abs(limit_s - edge_s))
        regions = footage.reader.regions(Span(recording, min(from_s, to_s), max(from_s, to_s)))
        alike = likeness(regions, directions, colours)
        rows = [row for row in np.argsort(alike) if alike[row] >= TRACE_LIKENESS]
        boxes = {float(regions.offsets_s[row]): pictures.as_box(regions.boxes_xyxy[row]) for row in rows}
        boxes |= {
            each.offset_s: each.box for each in views if 0 <= sign * (each.offset_s - from_s) <= TRACE_S
        }
        stored_s = np.unique(regions.offsets_s)
        for offset_s in sorted(boxes, reverse=sign < 0):
            gap_s = abs(recording.elapsed_s(edge_s) - recording.elapsed_s(offset_s))
            # While nothing changes no frames are stored, and that is no gap.
            passed = ((stored_s > min(edge_s, offset_s)) & (stored_s < max(edge_s, offset_s))).any()
            if (gap_s > SIGHTING_GAP_S and (passed or recording.parts)) or not footage.has(
                recording, offset_s
            ):
                return edge_s, box
            edge_s, box = offset_s, boxes[offset_s]
        if abs(limit_s - from_s) <= TRACE_S or abs(edge_s - from_s) < TRACE_S / 2:
            return edge_s, box
