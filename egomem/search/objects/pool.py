"""The best objects for a question, together with their views in the footage that it searches."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.records import Floats, Objects, Rejection, Span, Views
from egomem.search.findings import SIGHTING_GAP_S
from egomem.search.footage import Footage, Stretch, Times
from egomem.search.objects.disowned import are_disowned
from egomem.search.objects.likeness import Likeness
from egomem.search.objects.linking import is_same
from egomem.search.objects.scoring import Scorer

POOL_SIZE = 200  # over some days, one thing and its look-alikes are dozens of objects each
HOPELESS = -6.0  # log-odds below which an object is neither shown nor linked to one that is
# Ingest is generous with views, so that fewer objects need describing. The poorest are often wrong.
MIN_RESEMBLANCE = 0.875
SLIVER = 0.5  # of its exemplar's area, for a view that the frame's edge cuts

Score = Callable[[Objects], Floats]  # how well objects suit a question, in log-odds


@dataclass(frozen=True)
class Pool:
    objects: Objects
    log_odds: Floats
    vectors: Floats  # of the objects, for likeness
    views: Views
    rows: NDArray[np.int64]  # of each view's object
    times: Times  # of each view

    def __add__(self, other: "Pool") -> "Pool":
        return Pool(
            Objects.joined([self.objects, other.objects]),
            np.r_[self.log_odds, other.log_odds],
            np.r_[self.vectors, other.vectors],
            Views.joined([self.views, other.views]),
            np.r_[self.rows, other.rows + len(self.objects)],
            np.r_[self.times, other.times],
        )

    def with_views(self, kept: NDArray[np.bool_]) -> "Pool":
        """Objects that are left without a view go too."""
        objects, rows = np.unique(self.rows[kept], return_inverse=True)
        per_object = self.objects[objects], self.log_odds[objects], self.vectors[objects]
        return Pool(*per_object, self.views[kept], rows, self.times[kept])

    def last_clear_views(self, *, earliest: bool = False) -> NDArray[np.int64]:
        """One for each object."""
        best_first = np.argsort(-self.lateness(earliest=earliest), kind="stable")
        return best_first[np.unique(self.rows[best_first], return_index=True)[1]]

    def lateness(self, *, earliest: bool = False) -> Times:
        """Of each view. A sliver counts as some seconds older, so that a clear view just before it wins."""
        boxes, exemplars = self.views.boxes_xyxy, self.objects.boxes_xyxy[self.rows]
        is_sliver = pictures.touch_edge(boxes) & (pictures.areas(boxes) < SLIVER * pictures.areas(exemplars))
        return np.asarray((-self.times if earliest else self.times) - SIGHTING_GAP_S * is_sliver)


def gather(
    scorer: Scorer, footage: Footage, stretch: Stretch, known: Pool | None = None
) -> tuple[Pool, bool]:
    """Add the best objects of a stretch to those that are known. Also says whether likely ones were left."""
    objects, log_odds = scorer.scored(stretch)
    hopeful = int((log_odds > HOPELESS).sum())
    pool = known or pool_of(objects[:0], scorer.log_odds, scorer.likeness, footage)
    # Only its views say whether an object was there in a short time, in one place, or outside a rejection.
    for at in range(0, hopeful, POOL_SIZE):
        rows = np.arange(at, min(at + POOL_SIZE, hopeful))
        rows = rows[~np.isin(objects.ids[rows], pool.objects.ids)]
        pool += pool_of(objects[rows], scorer.log_odds, scorer.likeness, footage)
        if len(np.unique(pool.rows[stretch.holds(pool.times)])) >= POOL_SIZE // 2:
            return pool, scorer.is_partial or bool((log_odds[at + POOL_SIZE :] > 0).any())
    return pool, scorer.is_partial


def pool_of(objects: Objects, score: Score, likeness: Likeness, footage: Footage) -> Pool:
    views = footage.reader.views_of(objects.ids, _lifespans(objects, footage))
    by_id = np.argsort(objects.ids)
    rows = by_id[np.searchsorted(objects.ids[by_id], views.object_ids)]
    recording_ids = objects.recording_ids[rows]
    times = footage.times(recording_ids, views.offsets_s)
    pool = Pool(objects, score(objects), likeness.of(objects), views, rows, times)

    kept = footage.holds(recording_ids, views.offsets_s) & (views.resemblances >= MIN_RESEMBLANCE)
    kept &= ~are_disowned(objects, footage.reader, likeness, score)[rows]
    for rejection in footage.rejections:
        span = rejection.widened
        during = (
            (recording_ids == span.recording.id)
            & (views.offsets_s >= span.first_s)
            & (views.offsets_s <= span.last_s)
        )
        if during.any():
            kept &= ~(during & _same_as_rejected(rejection, objects, likeness, footage)[rows])
    return pool.with_views(kept)


def _same_as_rejected(
    rejection: Rejection, objects: Objects, likeness: Likeness, footage: Footage
) -> NDArray[np.bool_]:
    """A rejection names a box in a frame, since that outlasts any regrouping of objects."""
    frame = footage.reader.in_frame(rejection.span.recording, rejection.offset_s)
    if rejection.box is None or frame is None or not len(frame[1]):
        return np.ones(len(objects), bool)
    views, shown = frame
    rejected = shown[[pictures.overlaps(np.array([rejection.box], np.float32), views.boxes_xyxy).argmax()]]
    both = Objects.joined([rejected, objects])
    return is_same(0, likeness.of(both), np.zeros(len(both), np.float32))[1:]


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
