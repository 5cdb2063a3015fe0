"""What the user has said that bears on one question: which thing it means, and which things it does not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import NO_THING, Box, Example, Floats, Looks, Mask, Objects, Rejection, Span
from egomem.sources.photos.reference import MAX_PHOTOS
from egomem.store import Reader
from egomem.things.examples import looks_of
from egomem.things.identity import TIE, log_odds_of_same, same_thing, with_parts
from egomem.things.likeness import Likeness
from egomem.things.viewed import Viewed, stored_thing_ids

AT_THE_SAME_SPOT = 0.7  # the likeness of one thing in the same surroundings. Its twin elsewhere has less.


@dataclass(frozen=True)
class Told:
    photos: Sequence[Looks] = ()  # of the thing that is meant
    object_ids: Sequence[int] = ()  # that were picked or confirmed as it
    rejections: Sequence[Rejection] = ()
    rivals: Sequence[Looks] = ()  # photos of the things that have other names


def told_about(key: str, reader: Reader, models: Models) -> Told:
    examples, rejections = reader.examples.get(key, []), rejections_for(key, reader)
    rejected = {each.object_id for each in (*rejections, *reader.not_mine)} - {None}
    examples = [each for each in examples if each.object_id not in rejected][-MAX_PHOTOS:]
    named = (each for other in reader.names() if other != key for each in reader.examples[other])
    return Told(
        looks_of(examples, reader, models),
        [each.object_id for each in examples if each.object_id is not None],
        rejections,
        looks_of([each for each in named if each.kind == "thing" and not each.is_pick], reader, models)
        if examples
        else [],
    )


def rejections_for(key: str, reader: Reader) -> list[Rejection]:
    """Also those from before the thing was renamed."""
    examples: list[Example] = reader.examples.get(key, [])
    return reader.rejections(key, *{each.key for each in examples})


def said_no_to(key: str, reader: Reader) -> list[Rejection]:
    """Without those that only came with a pick, which go when it does."""
    picks = {each.id for each in reader.all_examples}
    return [each for each in rejections_for(key, reader) if each.id not in picks]


def object_at(
    span: Span, offset_s: float, box: Box | None, reader: Reader, min_overlap: float = 0
) -> Objects | None:
    """The one whose view in that frame is most nearly that box, if any overlaps it."""
    frame = reader.in_frame(span.recording, offset_s)
    if box is None or frame is None or not len(frame[1]):
        return None
    views, objects = frame
    (overlaps,) = pictures.overlaps(np.array([box], np.float32), views.boxes_xyxy)
    return objects[[overlaps.argmax()]] if overlaps.max() > min_overlap else None


@dataclass(frozen=True)
class _Rejected:
    object_id: int
    thing_id: int
    vector: Floats
    only_during: Span | None = None
    is_not_mine: bool = False


class RuledOut:
    """The views that one search leaves out."""

    def __init__(self, told: Told, reader: Reader, likeness: Likeness) -> None:
        self._own = [likeness.of(each)[0] for each in told.photos]
        self._own_ids = told.object_ids
        rejections = [*told.rejections, *reader.not_mine]
        of_things = [each for each in rejections if each.object_id is not None]
        ids, spans = [each.object_id or 0 for each in of_things], [each.span for each in of_things]
        parts = [reader.objects_among(ids, spans)]
        only_during: list[Span | None] = [None] * len(parts[0])
        self._whole_frames = [each.widened for each in rejections if each.box is None]
        for each in (each for each in rejections if each.object_id is None):  # it is of that sighting alone
            if (single := object_at(each.span, each.offset_s, each.box, reader)) is not None:
                parts.append(single)
                only_during.append(each.widened)
        self.objects = Objects.joined(parts)
        self._rejected = []
        if len(self.objects):
            columns = self.objects.ids, stored_thing_ids(self.objects, reader), likeness.of(self.objects)
            are_not_mine = np.isin(self.objects.ids, [each.object_id or 0 for each in reader.not_mine])
            self._rejected = list(map(_Rejected, *columns, only_during, are_not_mine))
        for (vector,) in map(likeness.of, told.rivals):
            if log_odds_of_same(self._like_its_own(vector[None]))[0] < 0:  # or one thing has two names
                self._rejected.append(_Rejected(NO_THING, NO_THING, vector))

    def views(self, viewed: Viewed) -> Mask:
        """An object that was picked, or is more like the thing's own photos than the rejected one, stays."""
        hidden = np.zeros(len(viewed.views), bool)
        like_its_own = self._like_its_own(viewed.vectors)
        for span in self._whole_frames:
            hidden |= viewed.during(span)
        for rejected in self._rejected:
            same = same_thing(viewed, rejected.vector, rejected.thing_id, viewed.row_of(rejected.object_id))
            same &= viewed.vectors @ rejected.vector > like_its_own + TIE
            if rejected.is_not_mine:  # which holds for every question, and the user's own may be its twin
                same &= viewed.vectors @ rejected.vector >= AT_THE_SAME_SPOT
            same |= viewed.objects.ids == rejected.object_id
            views = with_parts(viewed, same)[viewed.rows]
            hidden |= views & viewed.during(rejected.only_during) if rejected.only_during else views
        return hidden & ~np.isin(viewed.objects.ids, self._own_ids)[viewed.rows]

    def _like_its_own(self, vectors: Floats) -> Floats:
        return np.asarray(
            np.max([np.full(len(vectors), -1.0), *(vectors @ own for own in self._own)], axis=0)
        )
