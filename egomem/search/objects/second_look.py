"""Look at the best few objects again, where the stored vectors leave the answer in doubt."""

from dataclasses import replace

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.search.footage import Footage
from egomem.search.objects.pool import Pool
from egomem.search.objects.scoring import Scorer

MAX_LOOKS = 3
DOUBT = 2.0  # log-odds either way, within which a look can change the status
CLOSE = 1.0  # log-odds behind the best object, within which a look can change the order
ZOOM = 1.5


def with_second_looks(pool: Pool, scorer: Scorer, footage: Footage, models: Models) -> Pool:
    """The look is at full resolution and with more around the thing, and counts as much as the stored one."""
    best = pool.log_odds.max(initial=-np.inf)
    if abs(best) > DOUBT:
        return pool
    rows = np.argsort(-pool.log_odds, kind="stable")[:MAX_LOOKS]
    rows = rows[pool.log_odds[rows] > best - CLOSE]
    objects = pool.objects[rows]
    if any(footage.reader.recording(each).is_thinned for each in objects.recording_ids):
        return pool  # whose pictures are small, and no longer the clearest
    crops = [
        pictures.crop(*footage.exemplar_of(objects[[row]]), ZOOM, square=True) for row in range(len(rows))
    ]
    both_looks = (objects.scenes + models.scene.embed_pictures(crops)) / 2
    looked = scorer.log_odds(replace(objects, scenes=both_looks))
    # The others were behind these, and have not been checked, so none may pass them all.
    log_odds = pool.log_odds.clip(max=looked.max() - 0.01)
    log_odds[rows] = looked
    return replace(pool, log_odds=log_odds)
