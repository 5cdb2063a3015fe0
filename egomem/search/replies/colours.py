"""Name a thing's colour, from its clearest view."""

from dataclasses import replace

import numpy as np

from egomem.models.bundle import Models
from egomem.models.colour import COLOUR_NAMES, signatures_named
from egomem.models.vocabulary import caption
from egomem.query.thing import Thing
from egomem.search.findings import Outcome

# The scene model knows which part of a crop is the thing, and the pixels are not swayed by what is usual.
PIXELS_WEIGHT = 5.0  # logits for a whole overlap with a plain patch
SURE_SHARE = 0.6


def with_colour(outcome: Outcome, thing: Thing, models: Models) -> Outcome:
    exemplar = outcome.finds[0].exemplar
    if exemplar is not None:
        texts = models.scene.embed_texts([caption(f"{colour} {thing.head}") for colour in COLOUR_NAMES])
        overlaps = [(signatures_named([colour]) @ exemplar.colours[0]).max() for colour in COLOUR_NAMES]
        logits = texts @ models.for_logits(exemplar.scenes)[0] + PIXELS_WEIGHT * np.array(overlaps)
        if logits.max() - np.logaddexp.reduce(logits) >= np.log(SURE_SHARE):
            return replace(outcome, reply=COLOUR_NAMES[logits.argmax()])
    return replace(outcome, status="unsure", caveat="Its colour is not clear. Judge by the picture.")
