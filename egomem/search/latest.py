"""Find the thing, follow it forward, and keep looking after that until nothing later is likely."""

from dataclasses import dataclass, replace

from egomem.models.bundle import Models
from egomem.search.calibration import SEEN
from egomem.search.follow import FollowTarget
from egomem.search.footage import Footage, Stretch
from egomem.search.hunt import Hunt
from egomem.search.views import Target, View

# Looks per question, and the chance of passing below which a region is not worth one.
FIRST_LOOKS, FIRST_CHANCE = 18, 0.02
MORE_LOOKS, MORE_CHANCE = 24, 0.3  # a long memory gets these while likely regions are left
LATER_LOOKS, LATER_CHANCE = 6, 0.12
FOLLOW_LOOKS, FOLLOW_CHANCE = 12, 0.1
EARLIER_LOOKS, EARLIER_CHANCE = 2, 0.3
MAX_ROUNDS = 3
ANCHORS = 3
SIGHTING_GAP_S = 10.0  # views further apart are separate sightings
_TICK_S = 1e-3


@dataclass(frozen=True)
class Trail:
    views: list[View]  # everything that was looked at
    searched_all: bool


def find_latest(footage: Footage, target: Target, models: Models) -> Trail:
    hunt = Hunt(footage, target, Stretch())
    for number in range(FIRST_LOOKS + MORE_LOOKS):
        chance = FIRST_CHANCE if number < FIRST_LOOKS else MORE_CHANCE
        if not hunt.look(Stretch(), chance, lateness=0.2) or hunt.confirmed():
            break
    if not hunt.confirmed():
        return Trail(hunt.views, searched_all=hunt.best_chance(Stretch()) < MORE_CHANCE)

    followed: list[View] = []
    for _ in range(MAX_ROUNDS):
        for _ in range(LATER_LOOKS):
            if not hunt.look(_after(hunt.confirmed() + followed), LATER_CHANCE, lateness=0.7):
                break
        latest = _after(hunt.confirmed() + followed)
        anchors = _anchors(hunt.confirmed())
        if anchors and not (followed and max(each.time for each in anchors) < latest.first - 2 * _TICK_S):
            followed += _follow(footage, anchors, models)
        if hunt.best_chance(_after(hunt.confirmed() + followed)) < MORE_CHANCE:
            break
    searched_all = hunt.best_chance(_after(hunt.confirmed() + followed)) < SEEN

    for _ in range(EARLIER_LOOKS):
        first = min((view.time for view in hunt.confirmed()), default=0)
        if not hunt.look(Stretch(last=first - SIGHTING_GAP_S), EARLIER_CHANCE, lateness=0.3):
            break
    return Trail(hunt.views + followed, searched_all)


def _follow(footage: Footage, anchors: list[View], models: Models) -> list[View]:
    stretch = Stretch(max(anchor.time for anchor in anchors) + _TICK_S)
    hunt = Hunt(footage, FollowTarget(anchors, footage, models), stretch, discount_age=False)
    for _ in range(FOLLOW_LOOKS):
        if not hunt.look(_after(hunt.confirmed()), FOLLOW_CHANCE, lateness=0.8):
            break
    # A view that is recognised by its likeness to others is no surer than they are.
    ceiling = max(anchor.log_odds for anchor in anchors)
    return [replace(view, log_odds=min(view.log_odds, ceiling)) for view in hunt.views]


def _anchors(confirmed: list[View]) -> list[View]:
    """The latest view, and the clearest ones."""
    by_clarity = sorted(confirmed, key=lambda view: -view.log_odds)
    latest = sorted(by_clarity, key=lambda view: -view.time)[:1]
    return list(dict.fromkeys(latest + by_clarity))[:ANCHORS]


def _after(views: list[View]) -> Stretch:
    return Stretch(max((view.time for view in views if view.confidence >= SEEN), default=-1e18) + _TICK_S)
