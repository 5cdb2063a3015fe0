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
from egomem.things.holding import holds_in

LAST_S = 60.0  # of a sighting, in which a hand is looked for
MAY_BE_LIFTED = 0.5  # the chance of being held from which what is around a thing may be only behind it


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
    if spot.holds.held().has(find.offset_s, spot.box_xyxy):
        return replace(sighting, in_hand=True, handled=True, ending="in_hand")
    sighting = replace(sighting, handled=was_held(find, footage, models, LAST_S))
    support = support_of(spot, sighting.place)
    if is_container(support):
        return replace(sighting, inside=support, ending="inside")
    sighting = replace(sighting, next_to=neighbour_of(spot, support))
    may_be_lifted = spot.holds[spot.holds.chances >= MAY_BE_LIFTED].has(find.offset_s, spot.box_xyxy)
    return sighting if may_be_lifted else replace(sighting, on=support, ending="resting")


def was_held(find: Find, footage: Footage, models: Models, last_s: float) -> bool:
    """In that many seconds up to the view that is shown."""
    trail = {at_s: box for at_s, box in find.trail.items() if 0 <= find.offset_s - at_s <= last_s}
    if not trail:
        return False
    reader, span = footage.reader, Span(find.span.recording, min(trail), max(trail))
    held = holds_in(reader.frame_views(span.recording, list(trail)), reader.objects([span]), models).held()
    return any(held.has(at_s, np.array(box, np.float32)) for at_s, box in trail.items())
