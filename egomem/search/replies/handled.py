"""What a deed was done with: the moment that looks most like the deed, and what the hands hold then.

A thing in a hand is blurred and half hidden. So it is named only if it is then seen lying in the container,
or if the stored objects there and the picture around the hands give it the same name.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import SEEN
from egomem.models.vocabulary import caption, surroundings
from egomem.query.intent import Deed
from egomem.query.thing import Thing
from egomem.records import Span
from egomem.search.findings import MAX_SIGHTINGS, Find, Outcome
from egomem.search.footage import Footage, Stretch
from egomem.search.listing.inventory import inventory
from egomem.search.scenes.activities import OFTEN_WRONG, likeliest_moments
from egomem.search.whereabouts.in_hand import touched_in
from egomem.search.whereabouts.spot import Spot
from egomem.search.whereabouts.surroundings import is_container, support_of
from egomem.things.kinds import Kinds
from egomem.things.meaning import synonyms

AROUND_S, SETTLING_S = 3.0, 10.0
OF_A_KIND = 12  # the listed things whose names are nearest to a kind's count as being of it
MIN_NAME_LOG_ODDS = -2.0  # of both picture models together


def find_handled(kind: Thing | None, deed: Deed, footage: Footage, models: Models) -> Outcome:
    moments = likeliest_moments(deed.words(f"a {kind.words}" if kind else "something"), footage, models)
    if not moments:
        return Outcome("unsure", caveat="No hands were seen in that footage.")
    moments = moments[:MAX_SIGHTINGS]
    named = None if kind else _left_inside(moments[0], deed, footage, models)
    if named := named or _named(moments[0], _possible_names(kind, deed, models), footage, models):
        name, find = named
        return Outcome(
            "seen", [find], candidates=moments[1:], caveat=OFTEN_WRONG, calibrated=False, reply=name
        )
    return Outcome("unsure", moments, caveat=OFTEN_WRONG, calibrated=False)


def _left_inside(moment: Find, deed: Deed, footage: Footage, models: Models) -> tuple[str, Find] | None:
    """The last thing that was handled about then, and came to lie in the container that is named."""
    if deed.preposition not in ("in", "into", "inside") or not (deed.other and is_container(deed.other.head)):
        return None
    then = footage.during(Stretch(moment.time - SETTLING_S, moment.time + SETTLING_S))
    for entry in sorted(inventory(then, models), key=lambda entry: -entry.find.time):
        spot = Spot.of(entry.find, then, models) if entry.name and entry.was_handled(then) else None
        if spot and support_of(spot, was_handled=True) == deed.other.head:
            return entry.name, entry.find
    return None


def _possible_names(kind: Thing | None, deed: Deed, models: Models) -> NDArray[np.bool_]:
    named = {each.head for each in (kind, deed.other) if each}
    possible = np.array(
        [each not in surroundings() and not named & set(each.split()) for each in models.things]
    )
    if kind:
        closeness = models.things_for_scene @ models.scene.embed_texts([caption(kind.phrase)])[0]
        possible[np.argsort(np.where(possible, -closeness, np.inf))[OF_A_KIND:]] = False
    return possible


def _named(
    moment: Find, possible: NDArray[np.bool_], footage: Footage, models: Models
) -> tuple[str, Find] | None:
    recording = moment.span.recording
    around = recording.kept_around(moment.offset_s, moment.offset_s - AROUND_S, moment.offset_s + AROUND_S)
    around = around.overlap(footage.span_of[recording.id]) or moment.span
    objects, touches = touched_in(around, footage.reader)
    if not len(objects):
        return None
    by_objects = np.where(possible[:, None], np.add(*Kinds(models).log_odds(objects)), -np.inf)
    name, row = np.unravel_index(by_objects.argmax(), by_objects.shape)
    (scenes,) = footage.reader.scenes([around], models.for_logits, hands=True)
    by_hands = np.where(possible, models.things_for_scene @ scenes.values.mean(axis=0), -np.inf)
    if by_objects[name, row] < MIN_NAME_LOG_ODDS or not synonyms(int(name), models)[by_hands.argmax()]:
        return None
    own = touches[touches.rows == row]
    view = np.abs(own.offsets_s - moment.offset_s).argmin()
    at_s, box = float(own.offsets_s[view]), pictures.as_box(own.boxes_xyxy[view])
    find = replace(moment, span=Span(recording, at_s, at_s), offset_s=at_s, box=box, exemplar=objects[[row]])
    return models.things[name], replace(find, confidence=max(SEEN, moment.confidence))
