"""Some objects, with all that is needed to tell which of them are one thing."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from egomem.models.regions import thresholds
from egomem.records import NO_THING, Floats, Ids, Mask, Members, Objects, Rows, Span, Views
from egomem.store import Reader
from egomem.things.likeness import Likeness


@dataclass(frozen=True)
class Viewed:
    objects: Objects
    vectors: Floats  # of the objects, for likeness
    thing_ids: Ids  # of the objects, as far as they have been sorted
    views: Views
    rows: Rows  # of each view's object

    @staticmethod
    def of(objects: Objects, span_of: Mapping[str, Span], reader: Reader, likeness: Likeness) -> "Viewed":
        """With their views in the spans, of which each of their recordings has one."""
        views = reader.views_of(objects.ids, _lifespans(objects, span_of))
        views = views[views.resemblances >= thresholds.GOOD_VIEW]
        rows = rows_of(views.object_ids, objects.ids)
        return Viewed(objects, likeness.of(objects), stored_thing_ids(objects, reader), views, rows)

    def in_frame_of(self, view: int) -> Rows:
        """The views that share its frame, and itself."""
        return self._by_frame[self._frames[view]]

    def row_of(self, object_id: int) -> int | None:
        return next(iter(np.flatnonzero(self.objects.ids == object_id).tolist()), None)

    def during(self, span: Span) -> Mask:
        """Which views lie in it."""
        is_own = self.objects.recording_ids == span.recording.id
        return np.asarray(is_own[self.rows] & span.holds(self.views.offsets_s))

    @cached_property
    def _frames(self) -> list[tuple[str, float]]:
        recording_ids = self.objects.recording_ids[self.rows].tolist()
        return list(zip(recording_ids, self.views.offsets_s.tolist(), strict=True))

    @cached_property
    def _by_frame(self) -> dict[tuple[str, float], Rows]:
        views = defaultdict(list)
        for view, frame in enumerate(self._frames):
            views[frame].append(view)
        return {frame: np.array(own) for frame, own in views.items()}


def stored_thing_ids(objects: Objects, reader: Reader) -> Ids:
    return thing_ids_among(reader.members(set(objects.recording_ids), objects.ids), objects)


def thing_ids_among(members: Members, objects: Objects) -> Ids:
    thing_ids = np.full(len(objects), NO_THING)
    thing_ids[rows_of(members.object_ids, objects.ids)] = members.thing_ids
    return thing_ids


def rows_of(ids: Ids, among: Ids) -> Rows:
    order = np.argsort(among)
    return order[np.searchsorted(among[order], ids)]


def _lifespans(objects: Objects, span_of: Mapping[str, Span]) -> list[Span]:
    """Where the objects' views can lie, as few spans."""
    spans: dict[str, list[Span]] = defaultdict(list)
    for row in np.argsort(objects.since_s):
        searched = span_of[objects.recording_ids[row]]
        own = spans[searched.recording.id]
        first_s = max(searched.first_s, objects.since_s[row])
        last_s = min(searched.last_s, objects.until_s[row])
        if own and first_s <= own[-1].last_s:
            first_s, last_s = own[-1].first_s, max(last_s, own.pop().last_s)
        own.append(Span(searched.recording, float(first_s), float(last_s)))
    return [span for own in spans.values() for span in own]
