"""Every thing in some footage that can be named, each once."""

from collections.abc import Iterator

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.query.thing import Thing, thing_named
from egomem.records import Box, Floats, Objects, key_of
from egomem.search.footage import Footage
from egomem.search.meaning import key_of_name_meant, listed_thing_for, wording_key
from egomem.search.objects.calibration import fits
from egomem.search.objects.decision import ThingSearch, Track
from egomem.search.objects.pool import HOPELESS, POOL_SIZE, Pool, pool_of
from egomem.search.objects.scoring import Scorer
from egomem.search.objects.second_look import DOUBT
from egomem.search.things.entries import Entry, FrameKey
from egomem.search.things.naming import NO_NAME, EveryName

MAX_NAMES = 48  # each costs one reading of views


class _OneName(Scorer):
    """One row of what a scorer of every name gives."""

    def __init__(self, every: Scorer, row: int) -> None:
        self._every, self._row = every, row
        self.likeness = every.likeness

    def log_odds(self, objects: Objects) -> Floats:
        return np.asarray(self._every.log_odds(objects)[self._row])


class Inventory(ThingSearch):
    """The search for a thing in words, made for all the listed things with one reading of the objects."""

    def __init__(self, footage: Footage, models: Models) -> None:
        self._names = EveryName(models)
        super().__init__(footage, self._names, models)

    def entries(self) -> Iterator[Entry]:
        """The surest names first. One thing may come under two of them."""
        objects = self._footage.reader.objects(self._footage.spans)
        if not len(objects):
            return
        evidence = self._scorer.evidence(objects)
        log_odds, names = fits()["words"].log_odds(evidence), self._names.agreed(evidence)
        own_log_odds = log_odds[names, np.arange(len(objects))]
        # Within the doubt, a question would look again and might then say no.
        sure = np.flatnonzero((names != NO_NAME) & (own_log_odds > DOUBT))
        surest_first = dict.fromkeys(names[sure[np.argsort(-own_log_odds[sure])]].tolist())
        for row in list(surest_first)[:MAX_NAMES]:
            name, sure_ids = self._models.things[row], objects.ids[sure[names[sure] == row]]
            key = _key_of(name, self._models)
            if key_of_name_meant(key, self._footage.reader):  # the name now means one taught thing
                continue
            for track in self._tracks(self._pool(row, key, objects, log_odds[row])):
                if track.pool.objects.ids[track.best] in sure_ids:
                    yield Entry(name, next(self._sightings(track)), _boxes(track))

    def _pool(self, row: int, key: str, objects: Objects, log_odds: Floats) -> Pool:
        """The objects that suit the name best, and the newest that suit it, so that none is out of date."""
        best = np.argsort(-log_odds, kind="stable")[:POOL_SIZE]
        likely = np.flatnonzero(log_odds > 0)
        times = self._footage.times(objects.recording_ids[likely], objects.offsets_s[likely])
        rows = np.union1d(best[log_odds[best] > HOPELESS], likely[np.argsort(-times)[:POOL_SIZE]])
        footage = self._footage.less_rejected(key)
        return pool_of(objects[rows], log_odds[rows], _OneName(self._scorer, row), footage)


def _boxes(track: Track) -> dict[FrameKey, Box]:
    views = track.pool.views[track.views]
    recording_ids = track.pool.objects.recording_ids[track.pool.rows[track.views]]
    frames = zip(recording_ids.tolist(), views.offsets_s.tolist(), strict=True)
    return dict(zip(frames, map(pictures.as_box, views.boxes_xyxy), strict=True))


def _key_of(name: str, models: Models) -> str:
    """As a question for a listed thing would be filed, but without a text model."""
    thing = thing_named(name) or Thing(name, "", name, "")
    return wording_key(thing) + key_of("thing", listed_thing_for(thing.phrase, models) or name)
