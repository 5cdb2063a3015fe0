"""Where "seen" is decided for a thing, and which pictures are shown.

Every object is scored, and the best few get a close look. If the best is then good enough, the answer is
the newest object that is the same thing.
"""

from collections.abc import Collection
from functools import cache

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import TICK_S, Mask, Period, Which
from egomem.records.shown import HOPELESS
from egomem.search.findings import MAX_PICTURES, MAX_SIGHTINGS, SIGHTING_GAP_S, Find, Outcome
from egomem.search.footage import Footage
from egomem.search.objects.close_look import looked_at
from egomem.search.objects.confidence import Verdict, chances_of_being_last
from egomem.search.objects.pool import Pool, gather
from egomem.search.objects.scoring import Scorer, Target
from egomem.search.objects.tracks import Track
from egomem.things.identity import NESTED

# The confidence from which a guess makes the answer "not sure", and not "not seen". A photo shows a thing
# from one side and in one light, so it rules out less than words do.
CLOSE, CLOSE_TO_A_PHOTO = 0.1, 0.03
LATER_GUESS = 0.3  # the confidence from which a later view is pointed out
UNLIKE_LATER_GUESS = 0.5  # one that looks nothing like the thing that was found must be likelier than not
ALIKE = 0.5  # the likeness from which a second picture of one moment tells nothing new
MAX_TWINS = 2  # of one moment. More are seldom other mugs, and often the keys of one keyboard.
CONTRADICTS = 3.0  # log-odds that the description takes off an object
MIN_CANDIDATE = 0.01
MAX_HISTORY = 25
FIRST_LOOKS, MAX_LOOKS = 3, 6  # each takes a seventh of a second on two cores


def find_thing(
    footage: Footage, target: Target, which: Which, models: Models, limit: int | None = None
) -> Outcome:
    if which == "all":
        return _history(footage, target, models)
    return _search(footage, target, models, limit, earliest=which == "first")


def _history(footage: Footage, target: Target, models: Models) -> Outcome:
    """Ask for the latest sighting, then for the latest before that one began, and so on."""
    finds: list[Find] = []
    while footage.spans and len(finds) < MAX_HISTORY:
        outcome = _search(footage, target, models, None, earliest=False)
        if outcome.status != "seen":
            return Outcome("seen", finds) if finds else outcome
        finds += outcome.finds
        footage = footage.during(Period(last=finds[-1].began - TICK_S))
    searched_all = not footage.spans and len(finds) <= MAX_HISTORY
    return Outcome("seen", finds[:MAX_HISTORY], searched_all=searched_all)


def _search(
    footage: Footage, target: Target, models: Models, limit: int | None, *, earliest: bool
) -> Outcome:
    scorer = Scorer(footage, target, models, earliest=earliest)
    pool = _candidates(scorer)
    return decide(pool, scorer).outcome(limit) if len(pool.objects) else Outcome("not_seen")


def _candidates(scorer: Scorer) -> Pool:
    """Old views of a thing can fill the pool, and then the time after the answer gets its own turn."""
    footage, earliest = scorer.footage, scorer.earliest
    pool, is_full = gather(scorer, footage, Period())
    while is_full and len(pool.objects):
        decision = Decision(pool, scorer)
        if decision.answer is None:
            break
        time = decision.find(decision.answer).time
        beyond = Period(last=time - TICK_S) if earliest else Period(first=time + TICK_S)
        known = len(pool.objects)
        pool, is_full = gather(scorer, footage, beyond, pool)
        is_full &= len(pool.objects) > known
    return pool


def decide(pool: Pool, scorer: Scorer) -> "Decision":
    """After a close look at the best candidates, and then at each other one that would be the answer."""
    rows, looked = np.argsort(-pool.log_odds)[:FIRST_LOOKS].tolist(), list[int]()
    while True:
        pool, looked = looked_at(pool, rows, scorer), looked + rows
        decision = Decision(pool, scorer)
        if decision.answer is None or decision.answer in looked or len(looked) >= MAX_LOOKS:
            return decision
        rows = [decision.answer]


class Decision:
    """It speaks of the last view and of later ones. For a first sighting, time runs the other way."""

    def __init__(self, pool: Pool, scorer: Scorer) -> None:
        footage, earliest = scorer.footage, scorer.earliest
        self._pool, self._earliest = pool, earliest
        self._close = CLOSE_TO_A_PHOTO if footage.told.photos else CLOSE
        self.views = pool.last_clear_views(earliest=self._earliest)
        self._times = pool.times[self.views] * (-1 if self._earliest else 1)
        self._track = cache(lambda row: Track(pool, row, footage))
        are_told = np.isin(pool.objects.ids, footage.told.object_ids)
        best = int(np.lexsort((-pool.log_odds, ~are_told))[0])
        self._differ = self._times == self._times[best]  # another box of its frame goes by its own score
        self._differ |= scorer.target.against(pool.objects) >= CONTRADICTS  # however alike the two boxes are
        if footage.told.photos:  # words alone may mean several things
            self._differ |= self._track(best).others
        if are_told.any():  # a box beside the user's own is a handle, or what it lies on
            self._differ |= np.isin(self._times, pool.times[are_told[pool.rows]] * (-1 if earliest else 1))
        self.verdict = Verdict.on(pool.log_odds, pool.vectors, best, are_told, self._differ)
        self.answer = self.verdict.newest_that_holds(self._times)

    def outcome(self, limit: int | None) -> Outcome:
        if self.answer is None:
            finds = list(map(self.find, self._guesses([], (), limit)))
            if self.verdict.confidences.max() < self._close:
                return Outcome("not_seen", candidates=finds)
            return Outcome("unsure", finds[:MAX_SIGHTINGS], candidates=finds[MAX_SIGHTINGS:])

        later = self._later_guess(self.answer)
        find = self.find(self.answer)
        earlier = (
            {} if self._earliest else self._earlier_sightings(self.answer, MAX_SIGHTINGS - 1 - len(later))
        )
        guesses = self._guesses([self.answer, *later], earlier, limit)
        if limit and not self._earliest:  # they take the room that the guesses leave
            room = limit - 1 - len(later) - len(guesses)
            earlier |= self._earlier_sightings(self.answer, room) if room > len(earlier) else {}
        return Outcome(
            "seen",
            [find, *earlier.values()],
            self.find(later[0]) if later else None,
            candidates=list(map(self.find, [*later, *guesses])),
            history=self._track(self.answer).every_sighting(find.confidence)[:MAX_HISTORY],
        )

    def find(self, row: int) -> Find:
        confidence = float(self.verdict.confidences[row])
        return self._track(row).sighting(self.views[row], confidence, earliest=self._earliest)

    def _later_guess(self, row: int) -> list[int]:
        """The view after the answer that is likeliest to be the last sighting, if any may be."""
        needed = np.where(self.verdict.same >= CLOSE, LATER_GUESS, UNLIKE_LATER_GUESS)
        may_be = (self._times > self._times[row]) & (self.verdict.confidences >= needed)
        may_be &= ~self._repeats(self.views[row]) & ~self._differ
        if self._earliest or not may_be.any():
            return []
        return [
            int(np.where(may_be, chances_of_being_last(self._times, self.verdict.confidences), -1).argmax())
        ]

    def _earlier_sightings(self, row: int, count: int) -> dict[int, Find]:
        """By view. One whose object does not hold is left out."""
        track, rows = self._track(row), self._pool.rows
        views = [view for view in track.earlier_views(self.views[row]) if self.verdict.holds[rows[view]]]
        return {
            view: track.sighting(view, float(self.verdict.confidences[rows[view]])) for view in views[:count]
        }

    def _guesses(self, shown: list[int], earlier_views: Collection[int], limit: int | None) -> list[int]:
        """To fill the pictures up: the likeliest to be the last sighting, each of another thing or moment."""
        confidences = self.verdict.confidences
        chances = chances_of_being_last(self._times, confidences)
        free = confidences > 0 if limit else confidences >= MIN_CANDIDATE
        taken = [*self.views[shown], *earlier_views]
        guesses, twins = list[int](), np.zeros(len(free), int)
        while True:
            for view in self.views[guesses[-1:]] if guesses else taken:
                twins += self._is_alike_then(view)
                free &= ~self._repeats(view) & (twins < MAX_TWINS)
            if not free.any() or len(taken) + len(guesses) >= (limit or MAX_PICTURES):
                # People are not shown the hopeless ones, and their numbers should not skip.
                return sorted(guesses, key=lambda row: bool(confidences[row] < HOPELESS))
            guesses.append(int(np.where(free, chances, -1).argmax()))

    def _repeats(self, view: int) -> Mask:
        """Which candidates would show the same thing or spot as that view, at about the same time."""
        others = self._track(int(self._pool.rows[view])).others
        return np.asarray(self._is_same_spot(view) | (self._is_alike_then(view) & ~others))

    def _is_alike_then(self, view: int) -> Mask:
        pool, row = self._pool, int(self._pool.rows[view])
        is_alike = self._track(row).objects | (pool.vectors @ pool.vectors[row] >= ALIKE)
        return np.asarray(is_alike & (np.abs(pool.times[self.views] - pool.times[view]) <= SIGHTING_GAP_S))

    def _is_same_spot(self, view: int) -> Mask:
        boxes, times = self._pool.views.boxes_xyxy, self._pool.times
        is_nested = pictures.containment(boxes[self.views], boxes[view]) >= NESTED
        return np.asarray(is_nested & (times[self.views] == times[view]))
