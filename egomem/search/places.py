"""Name the kind of place that frames show."""

import numpy as np

from egomem.models.bundle import Models
from egomem.models.vocabulary import caption, word_list
from egomem.records import Floats

MIN_PROBABILITY = 0.5  # naming no room is better than naming the wrong one


def name_place(scenes: list[Floats], models: Models) -> str | None:
    if not scenes:
        return None
    places, vectors = place_vectors(models)
    logits = vectors @ np.mean(scenes, axis=0) * models.scene.logit_scale
    shares = np.exp(logits - logits.max())
    totals = {place: shares[np.equal(places, place)].sum() / shares.sum() for place in places}
    best = max(totals, key=lambda place: totals[place])
    return best if totals[best] >= MIN_PROBABILITY else None


def place_vectors(models: Models) -> tuple[list[str], Floats]:
    """One vector for each name of each place, and the place that it counts for."""
    lines = [line.replace(":", ",").split(", ") for line in word_list("places")]
    places = [names[0] for names in lines for _ in names]
    return places, models.fixed_scene_texts([caption(name) for names in lines for name in names])
