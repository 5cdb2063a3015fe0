"""The best objects for a question, together with their views in the footage that it searches."""

from dataclasses import dataclass

import numpy as np

from egomem import pictures
from egomem.records import Floats, Mask, Objects, Period, Rows, Views
from egomem.search.findings import SIGHTING_GAP_S
from egomem.search.footage import Footage, Times
from egomem.search.objects.scoring import Scorer
from egomem.things.likeness import Likeness
from egomem.things.told import RuledOut
from egomem.things.viewed import Viewed

POOL_SIZE = 200  # over some days, one thing and its look-alikes are dozens of objects each
HOPELESS = -6.0  # log-odds below which an object is neither shown nor linked to one that is
UNLIKE_S = 16.0  # times what a view lacks in resemblance to its exemplar: two seconds for the poorest
SLIVER = 0.5  # of its exemplar's area, for a view that the frame's edge cuts


@dataclass(frozen=True)
class Pool(Viewed):
    log_odds: Floats  # of the objects
    times: Times  # of the views

    def __add__(self, other: "Pool") -> "Pool":
        return Pool(
            Objects.joined([self.objects, other.objects]),
            np.r_[self.vectors, other.vectors],
            np.r_[self.thing_ids, other.thing_ids],
            Views.joined([self.views, other.views]),
            np.r_[self.rows, other.rows + len(self.objects)],
            np.r_[self.log_odds, other.log_odds],
            np.r_[self.times, other.times],
        )

    def with_views(self, kept: Mask) -> "Pool":
        """Objects that are left without a view go too."""
        left, rows = np.unique(self.rows[kept], return_inverse=True)
        per_object = self.objects[left], self.vectors[left], self.thing_ids[left]
        return Pool(*per_object, self.views[kept], rows, self.log_odds[left], self.times[kept])

    def last_clear_views(self, *, earliest: bool = False) -> Rows:
        """One for each object."""
        best_first = np.argsort(-self.lateness(earliest=earliest), kind="stable")
        return best_first[np.unique(self.rows[best_first], return_index=True)[1]]

    def lateness(self, *, earliest: bool = False) -> Times:
        """Of each view. A poor one or a sliver counts as older, so that a clear view just before it wins."""
        boxes, exemplars = self.views.boxes_xyxy, self.objects.boxes_xyxy[self.rows]
        is_sliver = pictures.touch_edge(boxes) & (pictures.areas(boxes) < SLIVER * pictures.areas(exemplars))
        older_s = SIGHTING_GAP_S * is_sliver + UNLIKE_S * (1 - self.views.resemblances)
        return np.asarray((-self.times if earliest else self.times) - older_s)


def gather(scorer: Scorer, footage: Footage, period: Period, known: Pool | None = None) -> tuple[Pool, bool]:
    """Add the best objects of a stretch to those that are known. Also says whether likely ones were left."""
    objects, log_odds = scorer.scored(period)
    hopeful = int((log_odds > HOPELESS).sum())

    def pool_at(rows: Rows) -> Pool:
        return pool_of(objects[rows], log_odds[rows], footage, scorer.likeness, scorer.ruled_out)

    pool = known or pool_at(np.arange(0))
    # Only its views say whether an object was there in a short time, in one place, or outside a rejection.
    for at in range(0, hopeful, POOL_SIZE):
        rows = np.arange(at, min(at + POOL_SIZE, hopeful))
        pool += pool_at(rows[~np.isin(objects.ids[rows], pool.objects.ids)])
        if len(np.unique(pool.rows[period.holds(pool.times)])) >= POOL_SIZE // 2:
            return pool, scorer.is_partial or bool((log_odds[at + POOL_SIZE :] > 0).any())
    return pool, scorer.is_partial


def pool_of(
    objects: Objects, log_odds: Floats, footage: Footage, likeness: Likeness, ruled_out: RuledOut
) -> Pool:
    # The views of a rejected object show what lay beside it, and which boxes were its parts.
    rejected = ruled_out.objects
    is_extra = np.isin(rejected.recording_ids, list(footage.span_of)) & ~np.isin(rejected.ids, objects.ids)
    both = Objects.joined([objects, rejected[is_extra]])
    viewed = Viewed.of(both, footage.span_of, footage.reader, likeness)

    recording_ids, offsets_s = both.recording_ids[viewed.rows], viewed.views.offsets_s
    kept = (viewed.rows < len(objects)) & footage.holds(recording_ids, offsets_s) & ~ruled_out.views(viewed)
    per_object = viewed.objects, viewed.vectors, viewed.thing_ids
    times = footage.times(recording_ids, offsets_s)
    return Pool(*per_object, viewed.views, viewed.rows, log_odds, times).with_views(kept)
