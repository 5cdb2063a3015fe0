"""Name a thing's colour, from its clearest view."""

from dataclasses import replace

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.colour import COLOUR_NAMES, signatures_named
from egomem.models.vocabulary import caption
from egomem.query.thing import Thing
from egomem.records import Objects, Span
from egomem.search.findings import Find, Outcome
from egomem.search.footage import Footage

# The scene model knows which part of a crop is the thing, and the pixels are not swayed by what is usual.
PIXELS_WEIGHT = 5.0  # logits for a whole overlap with a plain patch
SURE_SHARE = 0.6


def with_colour(outcome: Outcome, thing: Thing, footage: Footage, models: Models) -> Outcome:
    """Of several such things the surest is taken, and not the latest."""
    surest = max([*outcome.finds[:1], *outcome.candidates], key=lambda find: find.confidence)
    others = [each for each in outcome.candidates if each is not surest]
    outcome = replace(outcome, finds=[_at_its_clearest(surest, footage)], candidates=others, later_guess=None)
    if outcome.status != "seen":
        return outcome
    if surest.exemplar is not None and (colour := _colour_of(surest.exemplar, thing, models)):
        return replace(outcome, reply=colour)
    return replace(outcome, status="unsure", caveat="Its colour is not clear. Judge by the picture.")


def _at_its_clearest(find: Find, footage: Footage) -> Find:
    if (exemplar := find.exemplar) is None:
        return find
    span, at_s = footage.span_of[exemplar.recording_ids[0]], float(exemplar.offsets_s[0])
    if not span.first_s <= at_s <= span.last_s:
        return find
    box = pictures.as_box(exemplar.boxes_xyxy[0])
    return replace(find, span=Span(span.recording, at_s, at_s), offset_s=at_s, box=box, trail={})


def _colour_of(exemplar: Objects, thing: Thing, models: Models) -> str | None:
    texts = models.scene.embed_texts([caption(f"{colour} {thing.head}") for colour in COLOUR_NAMES])
    overlaps = [(signatures_named([colour]) @ exemplar.colours[0]).max() for colour in COLOUR_NAMES]
    logits = texts @ models.for_logits(exemplar.scenes)[0] + PIXELS_WEIGHT * np.array(overlaps)
    share = np.exp(logits.max() - np.logaddexp.reduce(logits))
    return COLOUR_NAMES[logits.argmax()] if share >= SURE_SHARE else None
