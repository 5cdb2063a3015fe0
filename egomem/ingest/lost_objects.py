"""Make the objects that stored views lack, from the stored pictures. They keep their ids."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from egomem import pictures
from egomem.ingest.describing import Shown
from egomem.ingest.grouping import LIFESPAN_S, end_of_life_s
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.records import REGION_DIMS, Exemplars, RecordingRow, Span
from egomem.store import Reader


@dataclass
class Lost:
    """An object of which only the views are left."""

    since_s: float
    best_s: float  # the view that was its exemplar, or the one most like that
    resemblance: float


def lost_in(span: Span, reader: Reader, among: Collection[int] | None = None) -> dict[int, Lost]:
    """By id, those that have a view in the span. Their other views may lie a lifespan away."""
    recording = span.recording
    first_s = recording.offset_after(max(0.0, recording.elapsed_s(span.first_s) - LIFESPAN_S))
    around = Span(recording, first_s, min(end_of_life_s(recording, span.last_s), recording.stored.last_s))
    lost: dict[int, Lost] = {}
    wanted: set[int] = set()
    for views in reader.views_without_objects(around):
        for object_id, resemblance in zip(
            views.object_ids.tolist(), views.resemblances.tolist(), strict=True
        ):
            known = lost.setdefault(object_id, Lost(views.offset_s, views.offset_s, resemblance))
            if resemblance > known.resemblance:
                known.best_s, known.resemblance = views.offset_s, resemblance
        if span.holds(views.offset_s):
            wanted.update(views.object_ids.tolist())
    return {each: lost[each] for each in wanted if among is None or each in among}


def exemplars_in(
    frame: Shown, lost: dict[int, Lost], recording: RecordingRow, models: Models, tokens: int
) -> Exemplars:
    """Of those whose best view it has. A view keeps only its box, so the region model looks at it again."""
    offset_s = frame.keyframe.offset_s
    ids = frame.views.object_ids.tolist()
    views = frame.views.only(
        [row for row, each in enumerate(ids) if each in lost and lost[each].best_s == offset_s]
    )
    boxes, since_s = views.boxes_xyxy, [lost[each].since_s for each in views.object_ids.tolist()]
    vectors = colours = np.empty((0, REGION_DIMS), np.float32)
    if len(boxes):
        (regions,) = models.regions.detect([frame.pixels], tokens)
        vectors, colours = models.region_vectors_on(boxes, regions), colour_signatures(frame.pixels, boxes)
    return Exemplars(
        ids=views.object_ids,
        offsets_s=np.full(len(boxes), offset_s),
        boxes_xyxy=boxes,
        sides_px=pictures.sides_px(boxes, frame.pixels),
        regions=vectors,
        colours=colours,
        since_s=np.array(since_s),
        until_s=np.array([end_of_life_s(recording, each) for each in since_s]),
    )
