"""Count things, only ever as "at least": those that lie apart in one frame."""

from dataclasses import replace

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.query.thing import Thing
from egomem.records import Floats, Span
from egomem.search.findings import Find, Outcome
from egomem.search.footage import Footage, Stretch
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.pool import gather
from egomem.search.objects.scoring import SURE_LOG_ODDS, Scorer

APART = 0.1  # of the smaller box inside the other
AROUND_S = 60.0  # before its last sighting


def with_count(outcome: Outcome, thing: Thing, footage: Footage, models: Models) -> Outcome:
    last = outcome.finds[0]
    then = footage.during(Stretch(last.began - AROUND_S, last.time))
    pool, _ = gather(Scorer(then, WordsTarget(thing, models), models), then, Stretch())
    pool = pool.with_views(pool.log_odds[pool.rows] >= SURE_LOG_ODDS)
    count, shown = 1, last
    for time in np.unique(pool.times)[::-1]:
        views = np.flatnonzero(pool.times == time)
        views = views[np.argsort(pool.views.ranks[views])]  # whole things first
        boxes = _apart(pool.views.boxes_xyxy[views])
        if len(boxes) > count:
            recording = footage.reader.recording(pool.objects.recording_ids[pool.rows[views[0]]])
            at_s = float(pool.views.offsets_s[views[0]])
            around = pictures.as_box(np.r_[boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])
            count, shown = len(boxes), Find(Span(recording, at_s, at_s), at_s, last.confidence, around)
    return replace(outcome, finds=[shown], later_guess=None, reply=f"at least {count}")


def _apart(boxes_xyxy: Floats) -> Floats:
    kept = boxes_xyxy[:1]
    for box in boxes_xyxy[1:]:
        if pictures.containment(kept, box).max() < APART:
            kept = np.vstack([kept, box])
    return kept
