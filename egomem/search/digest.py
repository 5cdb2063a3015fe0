"""A day in a minute: its places, the things that were handled, and what seems to have been done."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import tzinfo

import numpy as np

from egomem.models.bundle import Models
from egomem.models.calibration import softmax
from egomem.models.vocabulary import word_list
from egomem.records import Activity, Digest, Floats, Period, Scenes, Timeline, runs_of
from egomem.search.footage import Footage
from egomem.search.listing import list_things
from egomem.search.scenes.activities import GAP_S, activity_vectors
from egomem.search.scenes.timeline import whole_day
from egomem.store import Reader, Store

SURE_SHARE = 0.6  # of an activity, among all that are listed
MIN_FRAMES = 4
MAX_ACTIVITIES = 12  # the longest


def with_digest(day: Timeline, zone: tzinfo, store: Store, models: Callable[[], Models]) -> Timeline:
    if not day.episodes:
        return replace(day, digest=Digest())
    period = whole_day(day.day, zone)
    seconds: Counter[str] = Counter()
    for episode in day.episodes:
        if episode.place:
            seconds[episode.place] += round(
                min(episode.end.timestamp(), period.last) - episode.start.timestamp()
            )
    things = [each for each in list_things(None, period, store, models, handled_only=True) if each.name]
    activities = store.read(lambda reader: _activities(period, reader, models()))
    return replace(day, digest=Digest(dict(seconds.most_common()), tuple(things), tuple(activities)))


def _activities(period: Period, reader: Reader, models: Models) -> list[Activity]:
    texts = activity_vectors(models) * models.scene.logit_scale

    def surest(vectors: Floats) -> Floats:
        """For each frame the number of its activity, or -1."""
        shares = softmax(vectors @ texts.T)
        return np.where(shares.max(axis=1) >= SURE_SHARE, shares.argmax(axis=1), -1).astype(np.float32)

    footage = Footage(reader, period)
    found = [each for scenes in reader.scenes(footage.spans, surest, hands=True) for each in _runs(scenes)]
    longest = sorted(found, key=lambda each: each.start - each.end)[:MAX_ACTIVITIES]
    return sorted(longest, key=lambda each: each.start)


def _runs(scenes: Scenes) -> list[Activity]:
    recording, found = scenes.span.recording, []
    for number in np.unique(scenes.values[scenes.values >= 0]):
        offsets_s = scenes.offsets_s[scenes.values == number]
        gaps_s = np.diff([recording.elapsed_s(each) for each in offsets_s])
        for run in runs_of(offsets_s, gaps_s > GAP_S):
            if len(run) >= MIN_FRAMES:
                name = word_list("activities")[int(number)]
                found.append(Activity(name, recording.time_at(run[0]), recording.time_at(run[-1])))
    return found
