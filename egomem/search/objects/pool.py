"""The best objects for a question, together with their views in the footage that it searches."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.records import Floats, Objects, Rejection, Span, Views
from egomem.search.footage import Footage, Stretch, Times
from egomem.search.objects.disowned import are_disowned
from egomem.search.objects.linking import Linker
from egomem.search.objects.scoring import Scorer

POOL_SIZE = 40  # one thing is often a dozen objects, and six things are shown
HOPELESS = -6.0  # log-odds below which an object is neither shown nor linked to one that is
# Ingest is generous with views, so that fewer objects need describing. The poorest are often wrong.
MIN_RESEMBLANCE = 0.875


@dataclass(frozen=True)
class Pool:
    objects: Objects
    log_odds: Floats
    views: Views
    rows: NDArray[np.int64]  # of each view's object
    times: Times  # of each view

    def __add__(self, other: "Pool") -> "Pool":
        return Pool(
            Objects.joined([self.objects, other.objects]),
            np.r_[self.log_odds, other.log_odds],
            Views.joined([self.views, other.views]),
            np.r_[self.rows, other.rows + len(self.objects)],
            np.r_[self.times, other.times],
        )

    def with_views(self, kept: NDArray[np.bool_]) -> "Pool":
        """Objects that are left without a view go too."""
        objects, rows = np.unique(self.rows[kept], return_inverse=True)
        return Pool(self.objects[objects], self.log_odds[objects], self.views[kept], rows, self.times[kept])


def gather(scorer: Scorer, footage: Footage, stretch: Stretch, known: Pool | None = None) -> Pool:
    """Add the best objects of a stretch to those that are known."""
    objects, log_odds = scorer.scored(stretch)
    hopeful = int((log_odds > HOPELESS).sum())
    pool = known or pool_of(objects[:0], log_odds[:0], scorer, footage)
    # Only its views say whether an object was there in a short time, in one place, or outside a rejection.
    for at in range(0, hopeful, POOL_SIZE):
        rows = np.arange(at, min(at + POOL_SIZE, hopeful))
        rows = rows[~np.isin(objects.ids[rows], pool.objects.ids)]
        pool += pool_of(objects[rows], log_odds[rows], scorer, footage)
        if len(np.unique(pool.rows[stretch.holds(pool.times)])) >= POOL_SIZE // 2:
            break
    return pool


def pool_of(objects: Objects, log_odds: Floats, scorer: Scorer, footage: Footage) -> Pool:
    views = footage.reader.views_of(objects.ids, _lifespans(objects, footage))
    by_id = np.argsort(objects.ids)
    rows = by_id[np.searchsorted(objects.ids[by_id], views.object_ids)]
    recording_ids = objects.recording_ids[rows]
    pool = Pool(objects, log_odds, views, rows, footage.times(recording_ids, views.offsets_s))

    kept = footage.holds(recording_ids, views.offsets_s) & (views.resemblances >= MIN_RESEMBLANCE)
    kept &= ~are_disowned(objects, footage.reader, scorer.likeness, scorer.log_odds)[rows]
    for rejection in footage.rejections:
        span = rejection.widened
        during = (
            (recording_ids == span.recording.id)
            & (views.offsets_s >= span.first_s)
            & (views.offsets_s <= span.last_s)
        )
        if during.any():
            kept &= ~(during & _same_as_rejected(rejection, objects, scorer, footage)[rows])
    return pool.with_views(kept)


def _same_as_rejected(
    rejection: Rejection, objects: Objects, scorer: Scorer, footage: Footage
) -> NDArray[np.bool_]:
    """A rejection names a box in a frame, since that outlasts any regrouping of objects."""
    frame = footage.reader.in_frame(rejection.span.recording, rejection.offset_s)
    if rejection.box is None or frame is None or not len(frame[1]):
        return np.ones(len(objects), bool)
    views, shown = frame
    rejected = shown[[pictures.overlaps(np.array([rejection.box], np.float32), views.boxes_xyxy).argmax()]]
    both = Objects.joined([rejected, objects])
    return Linker(rejected, both, np.zeros(len(both), np.float32), scorer.likeness).is_same()[1:]


def _lifespans(objects: Objects, footage: Footage) -> list[Span]:
    """Where in the footage the objects' views can lie, as few spans."""
    spans: dict[str, list[Span]] = defaultdict(list)
    for row in np.argsort(objects.since_s):
        searched = footage.span_of[objects.recording_ids[row]]
        own = spans[searched.recording.id]
        first_s = max(searched.first_s, objects.since_s[row])
        last_s = min(searched.last_s, objects.until_s[row])
        if own and first_s <= own[-1].last_s:
            first_s, last_s = own[-1].first_s, max(last_s, own.pop().last_s)
        own.append(Span(searched.recording, float(first_s), float(last_s)))
    return [span for own in spans.values() for span in own]
