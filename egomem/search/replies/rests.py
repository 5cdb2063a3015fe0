"""Where a thing lay before something was done with it, or after."""

from dataclasses import dataclass, replace

import numpy as np

from egomem.models.bundle import Models
from egomem.query.intent import Intent
from egomem.records import Span
from egomem.search.findings import Find, Outcome
from egomem.search.footage import Footage, Stretch, time_of
from egomem.search.scenes.activities import find_activity
from egomem.search.whereabouts.hands import HELD, TOUCHED, cover_by_hands

HANDLING_GAP_S = 8.0  # a hand hides what it holds, so its views are sparse
MIN_HELD_VIEWS = 2
# These say only that it was in a hand, which the boxes tell better than the look of a frame.
_PLAIN_DEEDS = {
    "picking",
    "taking",
    "grabbing",
    "getting",
    "lifting",
    "moving",
    "using",
    "holding",
    "putting",
}


@dataclass(frozen=True)
class _View:
    find: Find
    offset_s: float
    time: float
    cover: float  # by a hand


def at_rest(outcome: Outcome, intent: Intent, footage: Footage, models: Models) -> Outcome:
    views = sorted(
        (view for find in outcome.history for view in _views(find, footage)), key=lambda each: each.time
    )
    handlings = _handlings(views)
    if intent.deed and intent.deed.verb.split()[0] not in _PLAIN_DEEDS:
        handlings = _done_so(intent.deed.words(f"the {intent.subject}"), handlings, footage, models)
    resting = [view for view in views if view.cover < TOUCHED]
    for handling in handlings if intent.which == "first" else reversed(handlings):
        before = [view for view in resting if view.time < handling.first]
        after = [view for view in resting if view.time > handling.last]
        if near := (before[-1:] if intent.side == "before" else after[:2][-1:]):
            return replace(outcome, finds=[_shown(near[0])], later_guess=None)
    guess = (resting or views)[0 if intent.side == "before" else -1] if views else None
    caveat = f"It was not seen lying anywhere {intent.side} a hand had it."
    finds = [_shown(guess)] if guess else outcome.finds
    return replace(outcome, status="unsure", finds=finds, later_guess=None, caveat=caveat)


def _views(find: Find, footage: Footage) -> list[_View]:
    recording = find.span.recording
    frames = footage.reader.frame_views(recording, list(find.trail)) if find.trail else []
    return [
        _View(
            find,
            each.offset_s,
            time_of(recording, each.offset_s),
            cover_by_hands(each, np.array(find.trail[each.offset_s], np.float32)),
        )
        for each in frames
    ]


def _handlings(views: list[_View]) -> list[Stretch]:
    """Oldest first."""
    times = np.array([view.time for view in views if view.cover >= HELD])
    runs = np.split(times, np.flatnonzero(np.diff(times) > HANDLING_GAP_S) + 1)
    return [Stretch(run[0], run[-1]) for run in runs if len(run) >= MIN_HELD_VIEWS]


def _done_so(words: str, handlings: list[Stretch], footage: Footage, models: Models) -> list[Stretch]:
    """The occurrences of that activity, where there are any."""
    found = [each for each in find_activity(words, footage, models) if each.confidence >= 0.5]
    stretches = [
        Stretch(each.began, time_of(each.span.recording, each.span.last_s)) for each in reversed(found)
    ]
    return stretches or handlings


def _shown(view: _View) -> Find:
    span = Span(view.find.span.recording, view.offset_s, view.offset_s)
    return replace(view.find, span=span, offset_s=view.offset_s, box=view.find.trail[view.offset_s], trail={})
