"""The room of one moment: what it is called, and which views teach it."""

from datetime import datetime

import numpy as np

from egomem.errors import InputError
from egomem.models.bundle import Models
from egomem.records import Floats, Recording, Span
from egomem.search.findings import Find
from egomem.search.footage import Footage, Stretch, time_of
from egomem.search.scenes.episodes import stays
from egomem.search.scenes.places import TAUGHT_COSINE, Places
from egomem.store import Reader

NAMING_REACH_S = 60.0  # on each side of a sighting. It bounds what a question reads.
TEACHING_REACH_S = 1800.0
MAX_MISS_S = 60.0  # a time is often given only to the minute
MAX_VIEWS = 40
SAME_VIEW = 0.9  # the cosine from which a view adds nothing to another
# A close-up of a kitchen table passes for a dining room. Such a stay is part of the room beside it if this
# share of its frames resemble that room's.
SHARED_VIEWS = 0.25


def stay_around(recording: Recording, offset_s: float, reader: Reader, places: Places) -> Find | None:
    """The stay that a frame lies in. None if no frame near it has a scene vector."""
    time = time_of(recording, offset_s)
    around = Footage(reader, Stretch(time - NAMING_REACH_S, time + NAMING_REACH_S), [recording.stored])
    return min(stays(around, places), key=lambda stay: _miss_s(stay, time), default=None)


def stay_at(time: datetime, reader: Reader, models: Models) -> Find:
    """All the time that was spent in the room of that moment. It shows the frame nearest to the moment."""
    at = time.timestamp()
    places = Places(reader, models, with_taught=False)
    found = stays(Footage(reader, Stretch(at - TEACHING_REACH_S, at + TEACHING_REACH_S)), places)
    stay = min(found, key=lambda stay: _miss_s(stay, at), default=None)
    if stay is None or _miss_s(stay, at) > MAX_MISS_S:
        raise InputError(
            f"The memory has no footage of {time:%Y-%m-%d %H:%M:%S}. `egomem timeline` shows its times."
        )
    recording = stay.span.recording
    offsets_s = [frame.offset_s for frame in reader.frames(stay.span)]
    nearest_s = min(offsets_s, key=lambda offset_s: abs(time_of(recording, offset_s) - at))
    neighbours = [each.span for each in found if each.span.recording.id == recording.id]
    return Find(_grown(stay.span, neighbours, reader, places), nearest_s, stay.confidence)


def views_of_room(span: Span, name: str, reader: Reader, models: Models) -> Floats:
    """A few scene vectors, between them like all of the span's. None that the name has already."""
    places = Places(reader, models)
    scenes = _scenes(span, reader)
    covered = places.cosines(scenes, places.views_of(name)).max(axis=1, initial=-1)
    alike = places.cosines(scenes, scenes)
    chosen: list[int] = []
    while len(chosen) < MAX_VIEWS and (left := covered < SAME_VIEW).any():
        gains = (alike[:, left] >= SAME_VIEW).sum(axis=1)
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, alike[chosen[-1]])
    return scenes[chosen]


def _grown(span: Span, in_order: list[Span], reader: Reader, places: Places) -> Span:
    at = in_order.index(span)
    for side in in_order[at + 1 :], in_order[:at][::-1]:
        for beside in side:
            touches = span.overlap(beside) is not None
            if not touches or _shared(_scenes(beside, reader), _scenes(span, reader), places) < SHARED_VIEWS:
                break
            span = Span(span.recording, min(span.first_s, beside.first_s), max(span.last_s, beside.last_s))
    return span


def _shared(first: Floats, second: Floats, places: Places) -> float:
    """The share of the first frames that resemble one of the second."""
    return float((places.cosines(first, second).max(axis=1) >= TAUGHT_COSINE).mean())


def _scenes(span: Span, reader: Reader) -> Floats:
    (scenes,) = reader.scenes([span], np.asarray)
    return scenes.values


def _miss_s(stay: Find, time: float) -> float:
    return max(0.0, stay.began - time, time - time_of(stay.span.recording, stay.span.last_s))
