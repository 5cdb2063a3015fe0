"""Every thing in some footage that can be named, each once."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.models.bundle import Models
from egomem.query.thing import Thing, thing_named
from egomem.records import Box, Floats, Ids, Objects, key_of
from egomem.search.footage import Footage
from egomem.search.meaning import key_of_name_meant, listed_thing_for, wording_key
from egomem.search.objects.calibration import fits, probability
from egomem.search.objects.pool import HOPELESS, Pool, pool_of
from egomem.search.objects.scoring import SURE_LOG_ODDS, Scorer
from egomem.search.objects.tracks import Track
from egomem.search.things.entries import Entry, FrameKey
from egomem.search.things.naming import NO_NAME, EveryName

MAX_NAMES = 48  # each costs one reading of views
OBJECTS_PER_NAME = 40  # of those that suit it best, and as many of the newest


def inventory(footage: Footage, models: Models) -> Iterator[Entry]:
    """The surest names first. One thing may come under two of them. No judge checks these."""
    objects = footage.reader.objects(footage.spans)
    if not len(objects):
        return
    every_name = EveryName(models)
    scorer = Scorer(footage, every_name, models)
    evidence = scorer.evidence(objects)
    log_odds, names = fits()["words"].log_odds(evidence), every_name.agreed(evidence)
    own_log_odds = log_odds[names, np.arange(len(objects))]
    sure = np.flatnonzero((names != NO_NAME) & (own_log_odds > SURE_LOG_ODDS))
    surest_first = dict.fromkeys(names[sure[np.argsort(-own_log_odds[sure])]].tolist())
    for row in list(surest_first)[:MAX_NAMES]:
        name = models.things[row]
        key = _key_of(name, models)
        if not key_of_name_meant(key, footage.reader):  # or the name now means one taught thing
            suited = objects[_best_and_newest(objects, log_odds[row], footage)]
            pool = pool_of(
                suited, partial(_log_odds, scorer, row), scorer.likeness, footage.less_rejected(key)
            )
            yield from _entries(name, pool, objects.ids[sure[names[sure] == row]], footage)


def _log_odds(scorer: Scorer, name: int, objects: Objects) -> Floats:
    return np.asarray(scorer.log_odds(objects)[name])


def _best_and_newest(objects: Objects, log_odds: Floats, footage: Footage) -> NDArray[np.int64]:
    """The newest too, so that no entry is out of date."""
    best = np.argsort(-log_odds, kind="stable")[:OBJECTS_PER_NAME]
    likely = np.flatnonzero(log_odds > 0)
    times = footage.times(objects.recording_ids[likely], objects.offsets_s[likely])
    return np.union1d(best[log_odds[best] > HOPELESS], likely[np.argsort(-times)[:OBJECTS_PER_NAME]])


def _entries(name: str, pool: Pool, sure_ids: Ids, footage: Footage) -> Iterator[Entry]:
    """The best object takes all that are the same as it, then the best of the rest does, and so on."""
    free = np.isin(pool.objects.ids, sure_ids)
    clear_views = pool.last_clear_views()
    while free.any():
        best = int(np.where(free, pool.log_odds, -np.inf).argmax())
        track = Track(pool, best, footage)
        free &= ~track.objects
        rows = np.flatnonzero(track.objects)
        last = int(rows[np.lexsort((pool.log_odds[rows], pool.times[clear_views[rows]]))[-1]])
        find = Track(pool, last, footage).sighting(clear_views[last], probability(pool.log_odds[last]))
        yield Entry(name, find, _boxes(pool, track.views[::-1]))


def _boxes(pool: Pool, views: NDArray[np.int64]) -> dict[FrameKey, Box]:
    recording_ids = pool.objects.recording_ids[pool.rows[views]]
    frames = zip(recording_ids.tolist(), pool.views.offsets_s[views].tolist(), strict=True)
    return dict(zip(frames, map(pictures.as_box, pool.views.boxes_xyxy[views]), strict=True))


def _key_of(name: str, models: Models) -> str:
    """As a question for a listed thing would be filed, but without a text model."""
    thing = thing_named(name) or Thing(name, "", name, "")
    return wording_key(thing) + key_of("thing", listed_thing_for(thing.phrase, models) or name)
