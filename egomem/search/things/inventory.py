"""Every thing in some footage that can be named, each once."""

from collections.abc import Iterator

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.query.thing import thing_named
from egomem.records import Box, Floats, Objects, key_of
from egomem.search.footage import Footage
from egomem.search.objects.calibration import fits
from egomem.search.objects.decision import ThingSearch, Track
from egomem.search.objects.pool import HOPELESS, POOL_SIZE, Pool, _with_views
from egomem.search.objects.second_look import DOUBT
from egomem.search.things.entries import Entry, FrameKey
from egomem.search.things.naming import NO_NAME, EveryName

MAX_NAMES = 80  # each costs one reading of views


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
            for track in self._tracks(self._pool(name, objects, log_odds[row])):
                if track.pool.objects.ids[track.best] in sure_ids:
                    yield Entry(name, next(self._sightings(track)), _boxes(track))

    def _pool(self, name: str, objects: Objects, log_odds: Floats) -> Pool:
        """The objects that suit the name best, and the newest that suit it, so that none is out of date."""
        best = np.argsort(-log_odds, kind="stable")[:POOL_SIZE]
        likely = np.flatnonzero(log_odds > 0)
        times = self._footage.times(objects.recording_ids[likely], objects.offsets_s[likely])
        rows = np.union1d(best[log_odds[best] > HOPELESS], likely[np.argsort(-times)[:POOL_SIZE]])
        footage = self._footage.less_rejected(key_for(name))
        return _with_views(objects[rows], log_odds[rows], self._scorer, footage)


def _boxes(track: Track) -> dict[FrameKey, Box]:
    views = track.pool.views[track.views]
    recording_ids = track.pool.objects.recording_ids[track.pool.rows[track.views]]
    frames = zip(recording_ids.tolist(), views.offsets_s.tolist(), strict=True)
    return dict(zip(frames, map(pictures.as_box, views.boxes_xyxy), strict=True))


def key_for(name: str) -> str:
    """What a question for that name files its rejections under."""
    thing = thing_named(name)
    return key_of("thing", thing.phrase if thing else name)
