"""Leave out the objects that the user has said are not theirs, and all that are the same thing."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from egomem.records import Floats, Objects, Span
from egomem.search.objects.likeness import Likeness
from egomem.search.objects.linking import Linker, known_to_differ
from egomem.store import Reader


def are_disowned(
    objects: Objects, reader: Reader, likeness: Likeness, merit: Callable[[Objects], Floats] | None = None
) -> NDArray[np.bool_]:
    """`merit` is how well objects suit a question, in log-odds.

    One that suits it much better or worse than the disowned one is less likely to be the same thing. That
    keeps the user's own taught mug when a similar one is disowned.
    """
    disowned = reader.disowned_objects
    hidden = np.isin(objects.ids, disowned.ids)
    for row in range(len(disowned) if len(objects) else 0):
        both = Objects.joined([disowned[[row]], objects])
        merits = merit(both) if merit else np.zeros(len(both), np.float32)
        same = Linker(both[[0]], both, -np.abs(merits - merits[0]), likeness).is_same()[1:]
        if (same & ~hidden).any():
            hidden |= same & ~_differ_from_first(both, reader, likeness)[1:]
    return hidden


def _differ_from_first(objects: Objects, reader: Reader, likeness: Likeness) -> NDArray[np.bool_]:
    """By having been seen beside it."""
    recording = reader.recording(objects.recording_ids[0])
    last_s = min(float(objects.until_s[0]), recording.stored.last_s)
    views = reader.views_of(objects.ids, [Span(recording, float(objects.since_s[0]), last_s)])
    rows = (views.object_ids[:, None] == objects.ids).argmax(axis=1)
    return known_to_differ(0, objects, rows, views.offsets_s, views.boxes_xyxy, likeness)
