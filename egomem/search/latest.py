"""Find the thing, follow it forward, and keep looking after that until nothing later is likely."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from egomem.models.bundle import Models
from egomem.search.calibration import SEEN
from egomem.search.follow import FollowTarget
from egomem.search.footage import Footage, Stretch, Times
from egomem.search.hunt import PASS, Hunt, crowd_discount
from egomem.search.views import Asked, View

# Looks per question, and the chance of passing below which a region is not worth one.
FIRST_LOOKS, FIRST_CHANCE = 14, 1e-4
MORE_LOOKS, MORE_CHANCE = 24, 0.3  # a long memory gets these while likely regions are left
LATER_LOOKS, LATER_CHANCE = 5, 0.12
FOLLOW_LOOKS, FOLLOW_CHANCE, FOLLOW_PASSES = 5, 0.03, 3
EARLIER_LOOKS, EARLIER_CHANCE = 2, 0.3
MOVED_LOOKS, MOVED_CHANCE = 2, 1e-3
MAX_ROUNDS = 3
UNCHECKED_CHANCE = 0.6  # a later region as likely as this, left unchecked, makes the coverage incomplete

# The first view that passes may be a look-alike, so unless it is this clear a few more are tried.
CLEAR, COMPARED_LOOKS = 0.93, 6
WORTHWHILE_GAIN = 1.5  # log-odds; without it those looks would all go to copies of the first view
ANCHORS, ANCHOR_COSINE = 3, 0.8
NEW_ANCHOR = 0.85
# Following a wrong object for one more frame leaves the answer's place right. After a gap it does not.
JUMP_FRAMES, JUMP_DISCOUNTS = (1.5, 4.0), (0.2, 0.7)

SIGHTING_GAP_S = 10.0  # views further apart are separate sightings
_TICK_S = 1e-3


@dataclass(frozen=True)
class Trail:
    views: list[View]  # everything that was looked at
    searched_all: bool


def find_latest(footage: Footage, target: Asked, models: Models, earlier_looks: int = EARLIER_LOOKS) -> Trail:
    def discount(times: Times) -> NDArray[np.float64]:
        return crowd_discount(footage.frames_after(times))

    hunt = Hunt(footage, target, Stretch(), discount)
    _find_any(hunt)
    if not hunt.confirmed():
        return Trail(hunt.views, searched_all=hunt.best_chance(Stretch()) < MORE_CHANCE)

    followed: list[View] = []
    rest = Stretch()
    for _ in range(MAX_ROUNDS):
        new = [view for view in hunt.confirmed() if view.time >= rest.first]
        if not new:
            break
        anchors = _anchors(new)
        followed += _follow(footage, anchors, target, models)
        rest = _after(anchors + followed)
        for _ in range(LATER_LOOKS):
            if not hunt.look(_after(hunt.views + followed), LATER_CHANCE, lateness=0.7):
                break
    searched_all = hunt.best_chance(_after(hunt.views + followed)) < UNCHECKED_CHANCE

    if moved := target.if_moved():
        elsewhere = Hunt(footage, moved, _after(hunt.views + followed), discount)
        for _ in range(MOVED_LOOKS):
            elsewhere.look(_after(elsewhere.views), MOVED_CHANCE)
        if elsewhere.confirmed():
            followed += _follow(footage, _anchors(elsewhere.confirmed()), target, models)
        followed += elsewhere.views

    for _ in range(earlier_looks):
        first = min(view.time for view in hunt.confirmed())
        if not hunt.look(Stretch(last=first - SIGHTING_GAP_S), EARLIER_CHANCE, lateness=0.3):
            break
    return Trail(hunt.views + followed, searched_all)


def find_earliest(footage: Footage, target: Asked) -> Trail:
    total = footage.frames_after(np.array([-math.inf]))
    hunt = Hunt(footage, target, Stretch(), lambda times: crowd_discount(total - footage.frames_after(times)))
    _find_any(hunt)

    def before() -> Stretch:
        return Stretch(last=min((view.time for view in hunt.confirmed()), default=math.inf) - _TICK_S)

    for _ in range(LATER_LOOKS * MAX_ROUNDS if hunt.confirmed() else 0):
        if not hunt.look(before(), LATER_CHANCE, lateness=-0.7):
            break
    return Trail(hunt.views, searched_all=hunt.best_chance(before()) < UNCHECKED_CHANCE)


def _find_any(hunt: Hunt) -> None:
    for number in range(1, FIRST_LOOKS + MORE_LOOKS + 1):
        best = max([PASS] + [view.log_odds + WORTHWHILE_GAIN for view in hunt.confirmed()])
        view = hunt.look(Stretch(), FIRST_CHANCE if number <= FIRST_LOOKS else MORE_CHANCE, to_beat=best)
        if view is None or view.confidence >= CLEAR or (number >= COMPARED_LOOKS and hunt.confirmed()):
            return


def _follow(footage: Footage, anchors: list[View], asked: Asked, models: Models) -> list[View]:
    """The object turns and is carried about, so the last view of one pass is an anchor for the next."""
    views: list[View] = []
    ceiling = anchors[0].log_odds  # a view that is recognised by its likeness to others is no surer than they
    for _ in range(FOLLOW_PASSES):
        stretch = _after(anchors + views)
        hunt = Hunt(
            footage,
            FollowTarget(anchors, asked, footage, models),
            stretch,
            partial(_jump_discount, footage, stretch.first),
        )
        for _ in range(FOLLOW_LOOKS):
            if not hunt.look(_after(hunt.views), FOLLOW_CHANCE, lateness=0.8):
                break
        views += hunt.views
        clear = [view for view in hunt.views if view.confidence >= NEW_ANCHOR]
        if not clear:
            break
        anchors = [*anchors, max(clear, key=lambda view: view.time)]
    return [replace(view, log_odds=min(view.log_odds, ceiling)) for view in views]


def _jump_discount(footage: Footage, last_seen: float, times: Times) -> NDArray[np.float64]:
    between = footage.frames_after(np.array([last_seen])) - footage.frames_after(times)
    return np.interp(between, JUMP_FRAMES, JUMP_DISCOUNTS) + crowd_discount(between)


def _anchors(confirmed: list[View]) -> list[View]:
    """The clearest view, and other clear ones of the same object."""
    by_clarity = sorted(confirmed, key=lambda view: -view.log_odds)
    return [view for view in by_clarity if view.direction @ by_clarity[0].direction > ANCHOR_COSINE][:ANCHORS]


def _after(views: list[View]) -> Stretch:
    """The time after the last confirmed view."""
    return Stretch(max((view.time for view in views if view.confidence >= SEEN), default=-math.inf) + _TICK_S)
