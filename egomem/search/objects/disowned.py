"""Leave out the objects that the user has said are not theirs, and all that are the same thing."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from egomem.records import Floats, Objects, Span
from egomem.search.objects.likeness import Likeness
from egomem.search.objects.linking import is_same, known_to_differ
from egomem.store import Reader


def are_disowned(
    objects: Objects, reader: Reader, likeness: Likeness, log_odds: Callable[[Objects], Floats]
) -> NDArray[np.bool_]:
    """`log_odds` is how well objects suit a question.

    One that suits it much better or worse than the disowned one is less likely to be the same thing. That
    keeps the user's own taught mug when a similar one is disowned.
    """
    disowned = reader.disowned_objects
    hidden = np.isin(objects.ids, disowned.ids)
    for row in range(len(disowned) if len(objects) else 0):
        both = Objects.joined([disowned[[row]], objects])
        vectors = likeness.of(both)
        same = is_same(0, vectors, log_odds(both))[1:]
        if (same & ~hidden).any():
            hidden |= same & ~_differ_from_first(both, vectors, reader)[1:]
    return hidden


def _differ_from_first(objects: Objects, vectors: Floats, reader: Reader) -> NDArray[np.bool_]:
    """By having been seen beside it."""
    recording = reader.recording(objects.recording_ids[0])
    last_s = min(float(objects.until_s[0]), recording.stored.last_s)
    views = reader.views_of(objects.ids, [Span(recording, float(objects.since_s[0]), last_s)])
    rows = (views.object_ids[:, None] == objects.ids).argmax(axis=1)
    return known_to_differ(0, vectors, rows, views.offsets_s, views.boxes_xyxy)
