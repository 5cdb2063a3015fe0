"""A second look at the few views on which an answer rests.

Ingest shares its tiles among a frame's things, and describes an object by its first views. A question can
afford a tile for one view alone. That shows a small thing better, and a late view may turn out to be of
something else.
"""

from dataclasses import replace

import numpy as np

from egomem.models.runtime import unit
from egomem.records import Floats, Objects
from egomem.search.objects.pool import Pool
from egomem.search.objects.scoring import Scorer
from egomem.things.embedding import embed_in_tiles

ZOOM = 2.5  # the tile's side, as a multiple of the thing's


def looked_at(pool: Pool, rows: list[int], scorer: Scorer) -> Pool:
    """With those objects scored again."""
    objects = with_close_looks(pool, rows, scorer)
    log_odds, vectors = pool.log_odds.copy(), pool.vectors.copy()
    log_odds[rows], vectors[rows] = scorer.log_odds(objects), scorer.likeness.of(objects)
    return replace(pool, log_odds=log_odds, vectors=vectors)


def with_close_looks(pool: Pool, rows: list[int], scorer: Scorer) -> Objects:
    """The view that would be shown of each counts as much as all that ingest saw of it."""
    objects, views = pool.objects[rows], pool.views[pool.last_clear_views(earliest=scorer.earliest)[rows]]
    each_view = zip(objects.recording_ids, views.offsets_s.tolist(), views.boxes_xyxy, strict=True)
    looks = np.concatenate([_close_look(scorer, *view) for view in each_view])
    return replace(objects, scenes=unit(objects.scenes + looks))


def _close_look(scorer: Scorer, recording_id: str, offset_s: float, box_xyxy: Floats) -> Floats:
    picture = scorer.footage.picture(scorer.footage.span_of[recording_id].recording, offset_s)
    return embed_in_tiles(picture, box_xyxy, [ZOOM], scorer.models)
