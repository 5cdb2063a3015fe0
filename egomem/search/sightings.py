"""From the views that were looked at to an answer."""

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Sighting, Span, Status
from egomem.search.calibration import SEEN, UNSURE
from egomem.search.footage import Footage
from egomem.search.latest import SIGHTING_GAP_S, Trail
from egomem.search.places import name_place
from egomem.search.views import View, likeness
from egomem.store.answers import save_answer_picture

MAX_SIGHTINGS = 3
MIN_GUESS = 0.03  # beside the best guess, others are listed down to this confidence
LATER_GUESS = 0.35
PLACE_CONTEXT_S = 3.0  # a close-up of a table top names no room, but the moments around it may

# A sighting's start is traced back by stored vectors alone, which is only safe for a close likeness.
TRACE_BACK_S, TRACE_LIKENESS = 120.0, 1.75


def conclude(
    trail: Trail, footage: Footage, models: Models
) -> tuple[Status, tuple[Sighting, ...], Sighting | None]:
    """The status, the sightings, and a doubtful later one."""
    confirmed = [view for view in trail.views if view.confidence >= SEEN]
    if not confirmed:
        best = max((view.confidence for view in trail.views), default=0.0)
        if best < UNSURE and trail.searched_all:
            return "not_seen", (), None
        guesses = _best_apart([view for view in trail.views if view.confidence >= MIN_GUESS])
        return "unsure", tuple(_sighting([view], view.offset_s, footage, models) for view in guesses), None

    sightings: list[Sighting] = []
    remaining = sorted(confirmed, key=lambda view: (view.time, view.log_odds), reverse=True)
    last_time = remaining[0].time
    while remaining and len(sightings) < MAX_SIGHTINGS:
        views, start_s = _trace_back(remaining, footage)
        sightings.append(_sighting(views, start_s, footage, models))
        remaining = [view for view in remaining if view not in views]
    later = [view for view in trail.views if view.time > last_time + SIGHTING_GAP_S]
    guesses = _best_apart([view for view in later if view.confidence >= LATER_GUESS])
    later_guess = _sighting(guesses[:1], guesses[0].offset_s, footage, models) if guesses else None
    return "seen", tuple(sightings), later_guess


def _best_apart(views: list[View]) -> list[View]:
    kept: list[View] = []
    for view in sorted(views, key=lambda view: -view.log_odds):
        if all(abs(view.time - other.time) > SIGHTING_GAP_S / 2 for other in kept):
            kept.append(view)
    return kept[:MAX_SIGHTINGS]


def _trace_back(newest_first: list[View], footage: Footage) -> tuple[list[View], float]:
    """The views that belong to the newest one's sighting, and the offset at which it began."""
    last = newest_first[0]
    views = [view for view in newest_first if view.recording.id == last.recording.id]
    first_s = max(_span_of(last, footage).first_s, last.offset_s - TRACE_BACK_S)
    regions = footage.reader.regions(Span(last.recording, first_s, last.offset_s))
    alike = likeness(
        regions, np.stack([view.direction for view in views]), np.stack([view.colour for view in views])
    )
    seen_s = {*regions.offsets_s[alike >= TRACE_LIKENESS].tolist(), *(view.offset_s for view in views)}
    stored_s = np.unique(regions.offsets_s)
    start_s = last.offset_s
    for offset_s in sorted(seen_s, reverse=True):
        # While nothing changes no frames are stored, and that is no gap.
        unbroken = offset_s >= first_s and not ((stored_s > offset_s) & (stored_s < start_s)).any()
        gap_s = last.recording.elapsed_s(start_s) - last.recording.elapsed_s(offset_s)
        if gap_s > SIGHTING_GAP_S and not (unbroken and not last.recording.parts):
            break
        start_s = offset_s
    return [view for view in views if view.offset_s >= start_s], start_s


def _sighting(views: list[View], start_s: float, footage: Footage, models: Models) -> Sighting:
    last, recording = views[0], views[0].recording
    until_s = min(last.offset_s + 1, recording.stored_until_s or 0)
    frames = footage.reader.frames(Span(recording, last.offset_s - PLACE_CONTEXT_S, until_s))
    frame = min(frames, key=lambda frame: abs(frame.offset_s - last.offset_s))
    picture = footage.picture(recording, last.offset_s)
    scenes = [each.scene for each in frames if each.scene is not None]
    name = f"{recording.id}-{round(last.offset_s * 1000)}"
    return Sighting(
        recording_id=recording.id,
        source=recording.source,
        offset_s=last.offset_s,
        time=recording.time_at(last.offset_s),
        start_s=start_s,
        end_s=last.offset_s,
        confidence=max(view.confidence for view in views if view.resembles(last, TRACE_LIKENESS)),
        box=last.box,
        image=save_answer_picture(footage.reader.folder, name, pictures.with_box(picture, last.box)),
        place=name_place(scenes or list(models.scene.embed_pictures([picture])), models),
        gps=frame.gps,
        pose=frame.pose,
        time_is_guess=recording.start_is_guess,
    )


def _span_of(view: View, footage: Footage) -> Span:
    return next(span for span in footage.spans if span.recording.id == view.recording.id)
