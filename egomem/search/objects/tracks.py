"""From one view of a thing to its sighting: the stretch in which the thing stayed in view."""

from functools import cached_property

import numpy as np

from egomem import pictures
from egomem.records import NO_THING, Mask, RecordingRow, Rows, Span, runs_of
from egomem.search.findings import SIGHTING_GAP_S, Find
from egomem.search.footage import Footage
from egomem.search.objects.pool import Pool
from egomem.things.identity import known_to_differ, same_thing


class Track:
    """The views of one object and of all that are the same thing, with one view for each frame."""

    def __init__(self, pool: Pool, row: int, footage: Footage, objects: Mask | None = None) -> None:
        self._pool, self._footage, self._row = pool, footage, row
        self.objects = (
            same_thing(pool, pool.vectors[row], pool.thing_ids[row], row) if objects is None else objects
        )
        views = np.flatnonzero(self.objects[pool.rows])
        rows = pool.rows[views]
        views = views[np.lexsort((-pool.log_odds[rows], rows != row, pool.times[views]))]
        self.views = views[np.r_[True, np.diff(pool.times[views]) != 0]]  # oldest first

    @cached_property
    def others(self) -> Mask:
        """The objects that are surely other things."""
        return known_to_differ(self._pool, self._row)

    @cached_property
    def thing_id(self) -> int | None:
        """The object's own. A poor view may have none, and then has that of the likest."""
        pool = self._pool
        rows = np.flatnonzero(self.objects & (pool.thing_ids != NO_THING))
        likenesses = pool.vectors[rows] @ pool.vectors[self._row] + (rows == self._row)
        return int(pool.thing_ids[rows[likenesses.argmax()]]) if len(rows) else None

    def sighting(self, view: int, confidence: float, *, earliest: bool = False) -> Find:
        """Up to one of its views, or with `earliest` from it. Beyond that, only the view's object counts."""
        pool = self._pool
        run = next(run for run in self._runs if view in run)
        is_beyond = pool.times[run] < pool.times[view] if earliest else pool.times[run] > pool.times[view]
        return self._find(run[~is_beyond | (pool.rows[run] == pool.rows[view])], view, confidence)

    def every_sighting(self, confidence: float) -> list[Find]:
        """Newest first, each at its last view."""
        return [self._find(run, int(run[-1]), confidence) for run in reversed(self._runs)]

    def earlier_views(self, view: int) -> list[int]:
        """The last clear view of each sighting before that view's, newest first."""
        lateness, times = self._pool.lateness(), self._pool.times
        earlier = [run for run in self._runs if times[run[-1]] < times[view]]
        return [int(run[lateness[run].argmax()]) for run in reversed(earlier)]

    @cached_property
    def _runs(self) -> list[Rows]:
        pool, earlier, later = self._pool, self.views[:-1], self.views[1:]
        recording_ids = pool.objects.recording_ids[pool.rows[self.views]]
        # While nothing changes no frames are stored, and that is no gap.
        is_next_frame = pool.views.previous_s[later] == pool.views.offsets_s[earlier]
        is_next_frame &= np.array([not self._recording(view).is_photos for view in later], bool)
        joined = (np.diff(pool.times[self.views]) <= SIGHTING_GAP_S) | is_next_frame
        joined &= recording_ids[1:] == recording_ids[:-1]
        return runs_of(self.views, ~joined)

    def _find(self, run: Rows, shown: int, confidence: float) -> Find:
        pool = self._pool
        offsets_s, boxes = pool.views.offsets_s[run].tolist(), pool.views.boxes_xyxy[run]
        return Find(
            Span(self._recording(shown), min(offsets_s), max(offsets_s)),
            float(pool.views.offsets_s[shown]),
            confidence,
            pictures.as_box(pool.views.boxes_xyxy[shown]),
            exemplar=pool.objects[[pool.rows[shown]]],
            trail=dict(zip(offsets_s, map(pictures.as_box, boxes), strict=True)),
            thing_id=self.thing_id,
        )

    def _recording(self, view: int) -> RecordingRow:
        return self._footage.span_of[self._pool.objects.recording_ids[self._pool.rows[view]]].recording
