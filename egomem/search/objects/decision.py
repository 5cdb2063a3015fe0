"""Where "seen" is decided for a thing: pick it first, and then take its last, first or every clear view."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Recording, Span, Which
from egomem.search.findings import MAX_PICTURES, MAX_SIGHTINGS, SIGHTING_GAP_S, Find, Outcome
from egomem.search.footage import TICK_S, Footage, Stretch
from egomem.search.objects.calibration import SEEN, UNSURE, probability
from egomem.search.objects.linking import Linker, known_to_differ
from egomem.search.objects.nesting import is_part_or_heap, merits, whole_of
from egomem.search.objects.pool import Pool, gather
from egomem.search.objects.scoring import Scorer, Target
from egomem.search.objects.second_look import with_second_looks
from egomem.search.whereabouts.people import is_with_someone
from egomem.search.whereabouts.trail import Trail

AS_GOOD = 0.05  # of two things whose confidences are this close, the newer is the answer
# Any mug is "a mug". Above this confidence, a difference tells more about the view than about the thing.
SURELY_OF_THE_KIND = 0.8
LATER_GUESS = 0.35  # the confidence from which a later thing is pointed out
MIN_CANDIDATE = 0.01
MAX_TRACKS = 12  # enough for six pictures of different spots
MAX_HISTORY = 25

SLIVER = 0.5  # of its exemplar's area, for a view that the frame's edge cuts

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Track:
    """One thing: the object that suits the question best, and the views of all that are the same as it."""

    pool: Pool
    best: int
    views: Rows  # one for each frame, beginning at the end that was asked for
    others: NDArray[np.bool_]  # which objects of the pool are known to be other things

    @property
    def confidence(self) -> float:
        return probability(float(self.pool.log_odds[self.best]))

    @property
    def time(self) -> float:
        return float(self.pool.times[self.views[0]])


def find_thing(footage: Footage, target: Target, which: Which, models: Models) -> Outcome:
    if which == "all":
        return _history(footage, target, models)
    return ThingSearch(footage, target, models, earliest=which == "first").outcome()


def _history(footage: Footage, target: Target, models: Models) -> Outcome:
    """Ask for the latest sighting, then for the latest before that one began, and so on."""
    finds: list[Find] = []
    while footage.spans and len(finds) < MAX_HISTORY:
        outcome = ThingSearch(footage, target, models).outcome()
        if outcome.status != "seen":
            return Outcome("seen", finds) if finds else outcome
        finds += outcome.finds
        footage = footage.during(Stretch(last=finds[-1].began - TICK_S))
    searched_all = not footage.spans and len(finds) <= MAX_HISTORY
    return Outcome("seen", finds[:MAX_HISTORY], searched_all=searched_all)


class ThingSearch:
    """It speaks of the last view and of later ones. With `earliest`, time runs the other way."""

    def __init__(self, footage: Footage, target: Target, models: Models, *, earliest: bool = False) -> None:
        self._footage, self._target, self._models, self._earliest = footage, target, models, earliest
        self._sign = -1 if earliest else 1
        self._scorer = Scorer(footage, target, models, earliest=earliest)

    def outcome(self) -> Outcome:
        tracks = self._likeliest_tracks()
        if not tracks or tracks[0].confidence < UNSURE:
            return Outcome("not_seen", candidates=self._glimpses(tracks))
        if tracks[0].confidence < SEEN:
            guesses = self._glimpses(tracks)
            return Outcome("unsure", guesses[:MAX_SIGHTINGS], candidates=guesses[MAX_SIGHTINGS:])

        choose = self._the_wearers if self._target.is_the_wearers else self._newest_of_the_best
        answer = choose(tracks)
        history = list(islice(self._sightings(answer), MAX_HISTORY))
        finds = history[: 1 if self._earliest else MAX_SIGHTINGS]
        candidates = self._glimpses([track for track in tracks if track is not answer], beside=finds)
        later = [
            each
            for each in candidates
            if each.confidence >= LATER_GUESS and each.time > finds[0].time and not self._earliest
        ]
        return Outcome("seen", finds, later[0] if later else None, candidates=candidates, history=history)

    def _likeliest_tracks(self) -> list[Track]:
        """Best first. Old views of a thing can fill the pool, so the time after them gets its own turn."""
        pool = gather(self._scorer, self._footage, Stretch())
        if self._target.decision == "words":  # a photo gains nothing from it
            pool = with_second_looks(pool, self._scorer, self._footage, self._models)
        tracks = self._tracks(pool)
        searched_from = None
        while tracks and tracks[0].confidence >= SEEN:
            time = self._newest_of_the_best(tracks).time
            if searched_from is not None and self._sign * (time - searched_from) <= 0:
                break
            beyond = Stretch(last=time - TICK_S) if self._earliest else Stretch(first=time + TICK_S)
            pool = gather(self._scorer, self._footage, beyond, pool)
            tracks, searched_from = self._tracks(pool), time
        return tracks

    def _tracks(self, pool: Pool) -> list[Track]:
        """The best object takes all that are the same as it, then the best of the rest does, and so on."""
        tracks = []
        free = np.ones(len(pool.objects), bool)
        for best in np.argsort(-pool.log_odds, kind="stable").tolist():
            if not free[best] or probability(float(pool.log_odds[best])) < MIN_CANDIDATE:
                continue
            likeness, shortfalls = self._scorer.likeness, pool.log_odds - pool.log_odds[best]
            others = known_to_differ(
                best, pool.objects, pool.rows, pool.times, pool.views.boxes_xyxy, likeness
            )
            same = free & ~others & Linker(pool.objects[[best]], pool.objects, shortfalls, likeness).is_same()
            same[best] = True
            free &= ~same
            views = np.flatnonzero(same[pool.rows])
            views = views[np.lexsort((-merits(pool, views), -self._sign * pool.times[views]))]
            is_best_in_frame = np.r_[True, np.diff(pool.times[views]) != 0]
            tracks.append(Track(pool, best, views[is_best_in_frame], others))
            if len(tracks) == MAX_TRACKS:
                break
        return tracks

    def _the_wearers(self, tracks: list[Track]) -> Track:
        """Rather one that no other person has, and of two that were side by side the one that was handled."""
        sure = [track for track in tracks if track.confidence >= SEEN]
        if len(sure) > 1:
            sure = [track for track in sure if not self._is_with_someone(track)] or sure
        newest = self._newest_of_the_best(sure)
        rivals = [track for track in self._the_best(sure) if newest.others[track.best]]
        if rivals and not self._was_handled(newest):
            return self._newest_of_the_best(list(filter(self._was_handled, rivals)) or [newest])
        return newest

    def _is_with_someone(self, track: Track) -> bool:
        find = next(self._sightings(track))
        shown = self._footage.reader.in_frame(find.span.recording, find.offset_s)
        return bool(shown and find.box and is_with_someone(find.box, *shown, self._models))

    def _was_handled(self, track: Track) -> bool:
        return Trail.of(next(self._sightings(track)), self._footage).was_handled()

    def _newest_of_the_best(self, tracks: list[Track]) -> Track:
        return max(self._the_best(tracks), key=lambda track: self._sign * track.time)

    def _the_best(self, tracks: list[Track]) -> list[Track]:
        enough = max(SEEN, tracks[0].confidence - AS_GOOD)
        if self._target.names_a_kind:
            enough = min(enough, SURELY_OF_THE_KIND)
        as_good = [track for track in tracks if track.confidence >= enough]
        as_good = [track for track in as_good if not is_part_or_heap(track.pool, track.best)] or as_good
        if self._target.decision == "photo":  # it shows one thing, so two different ones cannot both be right
            return [track for track in as_good if not tracks[0].others[track.best]]
        return as_good

    def _sightings(self, track: Track) -> Iterator[Find]:
        """One for each stretch in which the thing stayed in view."""
        pool, views = track.pool, track.views
        recording_ids = pool.objects.recording_ids[pool.rows[views]]
        offsets_s, boxes = pool.views.offsets_s[views], pool.views.boxes_xyxy[views]
        # While nothing changes no frames are stored, and that is no gap.
        earlier, later = (views[:-1], views[1:]) if self._earliest else (views[1:], views[:-1])
        next_frame = pool.views.previous_s[later] == pool.views.offsets_s[earlier]
        next_frame &= np.array([not self._recording(pool, view).parts for view in later], bool)
        joined = (np.abs(np.diff(pool.times[views])) <= SIGHTING_GAP_S) | next_frame
        joined &= recording_ids[1:] == recording_ids[:-1]
        for run in np.split(np.arange(len(views)), np.flatnonzero(~joined) + 1):
            shown = views[run][self._first_clear(pool, views[run])]
            yield Find(
                Span(self._recording(pool, shown), float(offsets_s[run].min()), float(offsets_s[run].max())),
                float(pool.views.offsets_s[shown]),
                track.confidence,
                pictures.as_box(pool.views.boxes_xyxy[whole_of(pool, shown)]),
                exemplar=pool.objects[[track.best]],
                trail=dict(zip(offsets_s[run].tolist(), map(pictures.as_box, boxes[run]), strict=True)),
            )

    def _first_clear(self, pool: Pool, views: Rows) -> int:
        boxes, exemplars = pool.views.boxes_xyxy[views], pool.objects.boxes_xyxy[pool.rows[views]]
        slivers = pictures.touch_edge(boxes) & (pictures.areas(boxes) < SLIVER * pictures.areas(exemplars))
        nearby = np.abs(pool.times[views] - pool.times[views[0]]) <= SIGHTING_GAP_S
        return int((~slivers & nearby).argmax())

    def _glimpses(self, tracks: list[Track], beside: list[Find] | None = None) -> list[Find]:
        """The last sighting of each, except where another picture already boxes the same spot."""
        shown = list(beside or [])
        for track in tracks:
            if len(shown) == MAX_PICTURES:
                break
            find = next(self._sightings(track))
            if not any(find.shows_the_same_spot(other) for other in shown):
                shown.append(find)
        return shown[len(beside or []) :]

    def _recording(self, pool: Pool, view: int) -> Recording:
        return self._footage.span_of[pool.objects.recording_ids[pool.rows[view]]].recording
