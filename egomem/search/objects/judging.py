"""Show a view to the judge. Its vector does not depend on the question, so the memory keeps it."""

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import log_sum_exp
from egomem.models.crops import scene_crop
from egomem.models.judge.model import Judge
from egomem.models.vocabulary import caption
from egomem.records import Floats, Pixels, key_of
from egomem.search.footage import Footage
from egomem.search.objects.checking import Look
from egomem.search.objects.pool import Pool
from egomem.search.objects.scoring import Target
from egomem.store import Folder

SYNONYM_COSINE = 0.93  # a listed thing whose vector is this close to the question's is no rival


def look_at(pool: Pool, target: Target, footage: Footage, models: Models) -> Look | None:
    """At any view of the pool. None if the judge is off, and for a photo, where it adds little."""
    if target.words is None or (judge := models.judge) is None:
        return None
    asked = judge.embed_text(caption(target.words))
    is_rival = judge.things @ asked < SYNONYM_COSINE

    def log_odds(view: int) -> float:
        recording = footage.reader.recording(pool.objects.recording_ids[pool.rows[view]])
        picture = footage.picture(recording, float(pool.views.offsets_s[view]))
        crop = scene_crop(picture, pictures.as_box(pool.views.boxes_xyxy[view]))
        vector = _vector(crop, judge, footage.reader.folder) * judge.logit_scale
        return float(asked @ vector - log_sum_exp((judge.things @ vector)[is_rival]))

    return log_odds


def _vector(crop: Pixels, judge: Judge, folder: Folder) -> Floats:
    key = key_of("judged", judge.name, str(crop.shape), crop.tobytes())
    if (vector := folder.answers.kept_vector(key)) is None:
        # Rounded as it is kept, so that a question has the same answer the second time.
        vector = judge.embed_crop(crop).astype(np.float16).astype(np.float32)
        folder.answers.save_vector(key, vector)
    return vector
