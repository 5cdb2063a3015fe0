"""Where a thing usually is: the spot at which it was left on the most occasions."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from egomem.models.bundle import Models
from egomem.models.scene.thresholds import PERHAPS_SAME_ROOM
from egomem.records import Floats
from egomem.search.findings import Find, Outcome
from egomem.search.footage import Footage
from egomem.search.scenes.places import Places
from egomem.search.scenes.rooms import place_at
from egomem.search.sightings import scene_near
from egomem.search.whereabouts.endings import JUST_BEFORE_S, was_held

OCCASION_S = 1800.0  # sightings that are closer than this count once for their spot
MIN_OCCASIONS = 2


def usual_find(
    history: list[Find],
    footage: Footage,
    places: Places,
    models: Models,
    search: Callable[[Footage], Outcome],
) -> Find | None:
    """The last checked view at that spot. None unless one spot is ahead of all others."""
    rests = [
        (find, scene) for find in history if (scene := _resting_scene(find, footage, models)) is not None
    ]
    if not rests:
        return None
    finds, scenes = [find for find, _ in rests], np.stack([scene for _, scene in rests])
    rooms = np.array(
        [place_at(each.span.recording, each.offset_s, footage.reader, places) or "" for each in finds]
    )
    rooms_agree = (rooms[:, None] == rooms) | (rooms[:, None] == "") | (rooms == "")
    same_spot = rooms_agree & (places.cosines(scenes, scenes) >= PERHAPS_SAME_ROOM)

    times = np.array([find.time for find in finds])
    occasions = np.array([1 + (np.diff(np.sort(times[row])) > OCCASION_S).sum() for row in same_spot])
    best = occasions.argmax()
    if occasions[best] < MIN_OCCASIONS or occasions[best] <= occasions[~same_spot[best]].max(initial=0):
        return None
    spans = [replace(finds[row].span, first_s=finds[row].offset_s) for row in np.flatnonzero(same_spot[best])]
    outcome = search(footage.limited_to(spans))
    return outcome.finds[0] if outcome.status == "seen" else None


def _resting_scene(find: Find, footage: Footage, models: Models) -> Floats | None:
    """Of a frame near the end of the sighting. None if a hand may have had the thing then."""
    recording, at_s = find.span.recording, find.offset_s
    if find.box is None or was_held(find, footage, models, JUST_BEFORE_S):
        return None
    return scene_near(recording, at_s, footage)
