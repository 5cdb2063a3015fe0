"""Where a thing lay before something was done with it, or after.

The answer is sure only if two signs agree: the frames look like the deed, and a hand covers the thing then.
"""

from dataclasses import dataclass, replace

import numpy as np

from egomem.models.bundle import Models
from egomem.models.calibration import SEEN
from egomem.query.intent import Deed, Intent
from egomem.records import Span
from egomem.search.findings import Find, Outcome
from egomem.search.footage import Footage, Stretch, time_of
from egomem.search.scenes.activities import find_activity
from egomem.search.whereabouts.hands import HELD, TOUCHED, cover_by_hands

MIN_HELD_VIEWS = 2


@dataclass(frozen=True)
class _View:
    find: Find
    offset_s: float
    time: float
    cover: float  # by a hand


def at_rest(outcome: Outcome, intent: Intent, deed: Deed, footage: Footage, models: Models) -> Outcome:
    views = [view for find in outcome.history for view in _views(find, footage)]
    views.sort(key=lambda view: view.time)
    resting = [view for view in views if view.cover < TOUCHED]
    held = np.array([view.time for view in views if view.cover >= HELD])
    occurrences = find_activity(deed.words(f"the {intent.subject}"), footage, models)
    sure = [each for each in occurrences if each.confidence >= SEEN]
    for occurrence in reversed(sure) if intent.which == "first" else sure:
        ended = time_of(occurrence.span.recording, occurrence.span.last_s)
        in_hand = held[Stretch(occurrence.began, ended).holds(held)]
        if len(in_hand) >= MIN_HELD_VIEWS:
            before = [view for view in resting if view.time < in_hand[0]]
            after = [view for view in resting if view.time > in_hand[-1]]
            if beside := before[-1:] if intent.side == "before" else after[:1]:
                return replace(outcome, finds=[_shown(beside[0])], later_guess=None)
            break
    caveat = f"egomem did not see it lying anywhere {intent.side} a hand had it."
    guesses = [_shown(_at_an_end(resting or views, intent.side))] if views else outcome.finds
    return replace(outcome, status="unsure", finds=guesses, later_guess=None, caveat=caveat)


def _at_an_end(views: list[_View], side: str | None) -> _View:
    """Of the latest recording that shows it."""
    latest = [view for view in views if view.find.span.recording.id == views[-1].find.span.recording.id]
    return latest[0] if side == "before" else latest[-1]


def _views(find: Find, footage: Footage) -> list[_View]:
    recording, views = find.span.recording, []
    for frame in footage.reader.frame_views(recording, list(find.trail)) if find.trail else ():
        cover = cover_by_hands(frame, np.array(find.trail[frame.offset_s], np.float32))
        views.append(_View(find, frame.offset_s, time_of(recording, frame.offset_s), cover))
    return views


def _shown(view: _View) -> Find:
    span = Span(view.find.span.recording, view.offset_s, view.offset_s)
    return replace(view.find, span=span, offset_s=view.offset_s, box=view.find.trail[view.offset_s], trail={})
