"""How a sighting ended: resting, in a hand, or inside something. In doubt, it has no ending."""

from dataclasses import replace

from egomem.models.bundle import Models
from egomem.models.scene.thresholds import HOLDING_LEAD
from egomem.records import Floats, Sighting
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.whereabouts.hands import HELD, cover_by_hands, is_touched
from egomem.search.whereabouts.people import is_with_someone
from egomem.search.whereabouts.spot import Spot
from egomem.search.whereabouts.surroundings import is_container, neighbour_of, support_of
from egomem.search.whereabouts.trail import Trail

_POSTURES = ("a photo of a hand holding something", "a photo of something lying on a surface")


def posture_vectors(models: Models) -> Floats:
    return models.fixed_scene_texts(list(_POSTURES))


def with_surroundings(sighting: Sighting, find: Find, footage: Footage, models: Models) -> Sighting:
    """Who has the thing, or what it lies on or in and next to."""
    spot = Spot.of(find, footage, models)
    return sighting if spot is None else _described(sighting, spot, Trail.of(find, footage))


def with_ending(sighting: Sighting, find: Find, footage: Footage, models: Models) -> Sighting:
    """For a thing's last sighting: its surroundings, and what became of it."""
    spot = Spot.of(find, footage, models)
    if spot is None:
        return sighting
    sighting = _described(sighting, spot, Trail.of(find, footage))
    if sighting.with_someone:
        return sighting
    if sighting.in_hand:
        return replace(sighting, ending="in_hand")
    if sighting.inside:
        return replace(sighting, ending="inside")
    if is_touched(spot.views, spot.box):  # it may be just about to move
        return sighting
    is_resting = sighting.on or _holding_lead(spot.wide, models) < 0
    return replace(sighting, ending="resting" if is_resting else None)


def _described(sighting: Sighting, spot: Spot, trail: Trail) -> Sighting:
    if is_with_someone(spot.box, spot.views, spot.objects, spot.models):
        return replace(sighting, with_someone=True)
    if _is_in_hand(spot, trail):
        return replace(sighting, in_hand=True, handled=True)
    sighting = replace(sighting, handled=trail.was_handled())
    support = support_of(spot, was_handled=sighting.handled)
    if is_container(support):
        return replace(sighting, inside=support)
    if is_touched(spot.views, spot.box):  # it may be lifted, and then what lies behind it is not beneath it
        support = None
    return replace(sighting, on=support, next_to=neighbour_of(spot))


def _is_in_hand(spot: Spot, trail: Trail) -> bool:
    if cover_by_hands(spot.views, spot.box_xyxy) < HELD or trail.lay_still():
        return False
    return _holding_lead(spot.close, spot.models) >= HOLDING_LEAD


def _holding_lead(crop: Floats, models: Models) -> float:
    holding, lying = posture_vectors(models) @ crop
    return float(holding - lying)
