"""From the views that were looked at to the last, the first or every sighting of a thing."""

import math
from dataclasses import replace

import numpy as np

from egomem.models.bundle import Models
from egomem.records import Span, Which
from egomem.search.calibration import SEEN, UNSURE
from egomem.search.footage import Footage, Stretch
from egomem.search.latest import SIGHTING_GAP_S, Trail, find_earliest, find_latest
from egomem.search.sightings import MAX_SIGHTINGS, Find, Outcome
from egomem.search.views import Asked, View, likeness

MIN_GUESS = 0.03  # beside the best guess, others are listed down to this confidence
LATER_GUESS = 0.35
MAX_HISTORY = 25  # sightings, each of which costs as much as a question

# A sighting's start is traced back by stored vectors alone, which is only safe for a close likeness.
TRACE_BACK_S, TRACE_LIKENESS = 120.0, 1.75


def find_thing(footage: Footage, target: Asked, which: Which, models: Models) -> Outcome:
    if which == "all":
        return _history(footage, target, models)
    trail = find_earliest(footage, target) if which == "first" else find_latest(footage, target, models)
    remaining = _confirmed(trail)
    if not remaining:
        return _doubtful(trail)
    if which == "first":
        return Outcome("seen", [_traced(remaining[-1:], footage)], searched_all=trail.searched_all)
    finds: list[Find] = []
    while remaining and len(finds) < MAX_SIGHTINGS:
        finds.append(find := _traced(remaining, footage))
        remaining = [view for view in remaining if not _is_in(view, find.span)]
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


def _is_in(view: View, span: Span) -> bool:
    return view.recording.id == span.recording.id and span.first_s <= view.offset_s <= span.last_s


def _traced(newest_first: list[View], footage: Footage, reach_s: float = TRACE_BACK_S) -> Find:
    """The sighting that ends with the newest view."""
    last = newest_first[0]
    views = [view for view in newest_first if view.recording.id == last.recording.id]
    searched = next(span for span in footage.spans if span.recording.id == last.recording.id)
    floor_s, start_s = max(searched.first_s, last.offset_s - reach_s), last.offset_s
    while True:
        part = Span(last.recording, max(floor_s, start_s - TRACE_BACK_S), start_s)
        start_s = _start_within(part, views, footage)
        if part.first_s <= floor_s or start_s > part.last_s - TRACE_BACK_S / 2:
            break
    span = Span(last.recording, start_s, last.offset_s)
    same = (view for view in views if _is_in(view, span) and view.resembles(last, TRACE_LIKENESS))
    return replace(_glimpse(last), span=span, confidence=max(view.confidence for view in same))


def _start_within(part: Span, views: list[View], footage: Footage) -> float:
    """How far back from the part's end the thing stays in view."""
    recording, regions = part.recording, footage.reader.regions(part)
    alike = likeness(
        regions, np.stack([view.direction for view in views]), np.stack([view.colour for view in views])
    )
    seen_s = {*regions.offsets_s[alike >= TRACE_LIKENESS].tolist(), *(view.offset_s for view in views)}
    stored_s = np.unique(regions.offsets_s)
    start_s = part.last_s
    for offset_s in sorted((each for each in seen_s if each <= start_s), reverse=True):
        # While nothing changes no frames are stored, and that is no gap.
        unbroken = offset_s >= part.first_s and not ((stored_s > offset_s) & (stored_s < start_s)).any()
        gap_s = recording.elapsed_s(start_s) - recording.elapsed_s(offset_s)
        if gap_s > SIGHTING_GAP_S and not (unbroken and not recording.parts):
            break
        start_s = offset_s
    return start_s
