"""How a sighting ended: resting, in a hand, or inside something. In doubt, it has no ending."""

from dataclasses import replace

import numpy as np

from egomem.models.bundle import Models
from egomem.records import Sighting, Span
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.whereabouts.people import is_with_someone
from egomem.search.whereabouts.spot import Spot
from egomem.search.whereabouts.surroundings import is_container, neighbour_of, support_of
from egomem.things.holding import HELD, holds_in

LAST_S = 60.0  # of a sighting, in which a hand is looked for
JUST_BEFORE_S, MAY_STILL_BE_HELD = 3.0, 0.12  # a lower chance is enough where it was in a hand just before
MAY_BE_LIFTED = 0.2  # the chance of being held from which what is around a thing may be only behind it


def with_surroundings(sighting: Sighting, find: Find, footage: Footage, models: Models) -> Sighting:
    """Who has the thing, or what it lies on or in and next to."""
    return replace(with_ending(sighting, find, footage, models), ending=None)


def with_ending(sighting: Sighting, find: Find, footage: Footage, models: Models) -> Sighting:
    """For a thing's last sighting: its surroundings, and what became of it."""
    spot = Spot.of(find, footage, models)
    if spot is None:
        return sighting
    if is_with_someone(spot.box, spot.views, spot.objects, models):
        return replace(sighting, with_someone=True)
    chance = spot.chance_of_being_held
    if chance >= HELD or (chance >= MAY_STILL_BE_HELD and was_held(find, footage, models, JUST_BEFORE_S)):
        return replace(sighting, in_hand=True, handled=True, ending="in_hand")
    sighting = replace(sighting, handled=was_held(find, footage, models, LAST_S))
    support = support_of(spot, sighting.place)
    if is_container(support):
        return replace(sighting, inside=support, ending="inside")
    sighting = replace(sighting, next_to=neighbour_of(spot, support))
    return sighting if chance >= MAY_BE_LIFTED else replace(sighting, on=support, ending="resting")


def was_held(find: Find, footage: Footage, models: Models, last_s: float) -> bool:
    """In that many seconds up to the view that is shown."""
    trail = {at_s: box for at_s, box in find.trail.items() if 0 <= find.offset_s - at_s <= last_s}
    if not trail:
        return False
    reader, span = footage.reader, Span(find.span.recording, min(trail), max(trail))
    held = holds_in(reader.frame_views(span.recording, list(trail)), reader.objects([span]), models).held()
    return any(held.on(at_s, np.array(box, np.float32)).any() for at_s, box in trail.items())
