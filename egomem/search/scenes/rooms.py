"""The room of one moment: what it is called, and which views teach it."""

import numpy as np

from egomem.models.bundle import Models
from egomem.models.scene.thresholds import PERHAPS_SAME_ROOM, SAME_MOMENT, SAME_VIEW
from egomem.records import Floats, Period, RecordingRow, Span
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.scenes.episodes import stays
from egomem.search.scenes.places import Places
from egomem.store import Reader

NAMING_REACH_S = 60.0  # on each side of a sighting. It bounds what a question reads.
TEACHING_REACH_S = 60.0  # further from the moment, the camera is often in another room of the same kind
SAME_VIEW_S = 5.0
MAX_VIEWS = 40
MOMENT_S = 1.5  # on each side
SURE_KIND = 0.6  # a stay whose kind is less sure than this may well take in the next room


def place_at(recording: RecordingRow, offset_s: float, reader: Reader, places: Places) -> str | None:
    """That of the stay that the frame lies in, since a close-up of a table top names no room."""
    around = _around(recording, offset_s, 0 if recording.is_photos else NAMING_REACH_S, reader)
    found = stays(around, places)
    stay = _nearest(found, offset_s)
    if stay and not stay.place:
        stay = _same_view(
            _nearest([each for each in found if each.place], offset_s), offset_s, reader, places
        )
    return stay.place if stay else None


def _same_view(named: Find | None, offset_s: float, reader: Reader, places: Places) -> Find | None:
    """That stay, if the camera has hardly moved since it ended, or until it began."""
    if named is None or named.span.recording.is_photos:
        return None
    around = Span(named.span.recording, offset_s - SAME_VIEW_S, offset_s + SAME_VIEW_S)
    for scenes in reader.scenes([around], np.asarray):
        own = scenes.values[[np.abs(scenes.offsets_s - offset_s).argmin()]]
        if (places.cosines(scenes.values[named.span.holds(scenes.offsets_s)], own) >= SAME_VIEW).any():
            return named
    return None


def views_of_room(recording: RecordingRow, offset_s: float, reader: Reader, models: Models) -> Floats:
    """Scene vectors of that moment, and a few of the stay around it if that is surely one room.

    Those that have been taught from here before are among them, so that a new name replaces the old.
    """
    places, around = Places(reader, models), _around(recording, offset_s, TEACHING_REACH_S, reader)
    offsets_s = [frame.offset_s for span in around.spans for frame in reader.frames(span)]
    if not offsets_s:
        return np.empty((0, 0), np.float32)
    reach_s = max(0 if recording.is_photos else MOMENT_S, min(abs(each - offset_s) for each in offsets_s))
    near_s = sorted(
        (each for each in offsets_s if abs(each - offset_s) <= reach_s), key=lambda each: abs(each - offset_s)
    )
    scenes = models.scene.embed_pictures([reader.picture(recording, each) for each in near_s[:MAX_VIEWS]])
    scenes = scenes[
        places.cosines(scenes, scenes[:1])[:, 0] >= PERHAPS_SAME_ROOM
    ]  # not beyond a cut or a door
    chosen = list(range(len(scenes)))

    stay = _nearest(stays(around, places, by_kind=True), offset_s)
    if stay and stay.confidence >= SURE_KIND:
        scenes = np.concatenate([scenes, reader.scenes([stay.span], np.asarray)[0].values])
    alike = places.cosines(scenes, scenes) >= SAME_VIEW
    while len(chosen) < MAX_VIEWS and (left := ~alike[chosen].any(axis=0)).any():
        chosen.append(int(alike[:, left].sum(axis=1).argmax()))

    earlier = (
        each.scene[None] for each in reader.all_examples if each.scene is not None and not each.is_stale
    )
    again = [view for view in earlier if places.cosines(view, scenes).max() >= SAME_MOMENT]
    return np.unique(np.concatenate([scenes[chosen], *again]).astype(np.float16), axis=0).astype(np.float32)


def _around(recording: RecordingRow, offset_s: float, reach_s: float, reader: Reader) -> Footage:
    time = recording.timestamp_at(offset_s)
    return Footage(reader, Period(time - reach_s, time + reach_s), [recording.stored])


def _nearest(found: list[Find], offset_s: float) -> Find | None:
    return min(
        found, key=lambda stay: max(stay.span.first_s - offset_s, offset_s - stay.span.last_s), default=None
    )
