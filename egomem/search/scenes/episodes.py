"""Cut footage into stays, each in one place."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from egomem.records import Episode, Floats, Scenes, Span
from egomem.search.findings import Find
from egomem.search.footage import Footage, Stretch
from egomem.search.scenes.places import Places

# In log-probability. One odd frame cannot pay for a move to another room and back.
MOVE_COST = 2.5
FLOOR = 0.03  # the least that a frame can speak for a place
# A timeline of hours leaves out the passing through a hall that one of minutes shows.
SECONDS_PER_COST, MAX_MOVE_COST = 200.0, 30.0
BREAK_S = 300.0  # without frames, as between photos
REACH_S = 40.0  # a stay lasts to the end of its recording when that is as close as this
MIN_SHOWN = 0.1  # of a stay's frames must be recognised as its place
MAYBE = 0.2  # a frame with this chance of showing a place is searched as part of it
CUT_S = 0.01  # an episode that ends this close to the end of a time was cut off by it
LEAD_IN_S, FOLLOWED_S = 3600.0, 6 * 3600.0  # read before and after such a cut, at a time


def stays(footage: Footage, places: Places, move_cost: float = MOVE_COST) -> list[Find]:
    """Oldest first."""
    found = [
        stay
        for scenes in footage.reader.scenes(footage.spans, places.probabilities)
        for stay in _stays_in(scenes, places, move_cost)
    ]
    return sorted(found, key=lambda stay: stay.span.recording.time_at(stay.span.last_s))


def episodes(footage: Footage, places: Places) -> list[Episode]:
    length_s = sum(span.frames for span in footage.spans)
    found = stays(footage, places, float(np.clip(length_s / SECONDS_PER_COST, MOVE_COST, MAX_MOVE_COST)))
    return sorted((_episode(stay) for stay in found), key=lambda episode: episode.start)


def with_real_end(episode: Episode, footage: Footage, places: Places) -> Episode:
    """One that lasts to the end of the footage's time, as at midnight, is followed beyond that."""
    recording = footage.reader.recording(episode.recording_id)
    while (cut := footage.stretch.last) - episode.end.timestamp() < CUT_S:
        around = Stretch(max(episode.start.timestamp(), cut - LEAD_IN_S), cut + FOLLOWED_S)
        footage = Footage(footage.reader, around).limited_to([Span(recording, 0.0, recording.duration_s)])
        across = [each for each in episodes(footage, places) if each.start <= episode.end < each.end]
        if not across or across[0].place != episode.place:
            break
        episode = replace(episode, end=across[0].end, end_s=across[0].end_s)
    return episode


def parts_in(place: str, footage: Footage, places: Places) -> list[Span]:
    """Generously, since a thing that is not searched for would be called not seen."""
    parts = []
    for scenes in footage.reader.scenes(footage.spans, places.probabilities):
        parts += [stay.span for stay in _stays_in(scenes, places, MOVE_COST) if stay.place == place]
        firsts_s, lasts_s = _extents(scenes)
        rows = np.flatnonzero(scenes.values[:, places.names.index(place)] >= MAYBE)
        for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else ():
            parts.append(Span(scenes.span.recording, firsts_s[run[0]], lasts_s[run[-1]]))
    return parts


def _stays_in(scenes: Scenes, places: Places, move_cost: float) -> list[Find]:
    chances = places.fits(scenes.values)
    path = _path(chances, scenes.values, move_cost)
    firsts_s, lasts_s = _extents(scenes)
    ends = np.flatnonzero((np.diff(path) != 0) | (firsts_s[1:] > lasts_s[:-1])) + 1
    found = []
    for rows in np.split(np.arange(len(path)), ends):
        own = chances[rows, path[rows[0]]]
        span = Span(scenes.span.recording, float(firsts_s[rows[0]]), float(lasts_s[rows[-1]]))
        clear_s = float(scenes.offsets_s[rows[own >= np.median(own)][-1]])
        found.append(Find(span, clear_s, float(own.mean()), place=[*places.names, None][path[rows[0]]]))
    return found


def _path(fits: Floats, probabilities: Floats, move_cost: float) -> NDArray[np.int64]:
    """Each frame's place. A stay that only could be a taught room, and shows none of it, is cut again."""
    path = _likeliest_path(np.log(fits.clip(FLOOR)), move_cost)
    shown = np.column_stack([probabilities, fits[:, -1]])
    for rows in np.split(np.arange(len(path)), np.flatnonzero(np.diff(path)) + 1):
        if shown[rows, path[rows[0]]].mean() < MIN_SHOWN:
            path[rows] = _likeliest_path(np.log(shown[rows].clip(FLOOR)), move_cost)
    return path


def _extents(scenes: Scenes) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """From when to when each scene vector stands for the footage."""
    span, offsets_s = scenes.span, scenes.offsets_s
    joined = np.diff([span.recording.elapsed_s(each) for each in offsets_s]) <= BREAK_S
    for first_s, last_s in span.recording.erased_s:
        joined &= (offsets_s[1:] < first_s) | (offsets_s[:-1] > last_s)
    middles_s = (offsets_s[1:] + offsets_s[:-1]) / 2
    first_s = span.first_s if offsets_s[0] - span.first_s <= REACH_S else offsets_s[0]
    last_s = span.last_s if span.last_s - offsets_s[-1] <= REACH_S else offsets_s[-1]
    first_s = span.recording.kept_around(offsets_s[0], first_s, last_s).first_s
    last_s = span.recording.kept_around(offsets_s[-1], first_s, last_s).last_s
    return (
        np.r_[first_s, np.where(joined, middles_s, offsets_s[1:])],
        np.r_[np.where(joined, middles_s, offsets_s[:-1]), last_s],
    )


def _likeliest_path(log_chances: Floats, move_cost: float) -> NDArray[np.int64]:
    """Viterbi's algorithm, where every move costs the same."""
    totals = log_chances.astype(np.float64)
    for step in range(1, len(totals)):
        totals[step] += np.maximum(totals[step - 1], totals[step - 1].max() - move_cost)
    path = totals.argmax(axis=1)
    for step in range(len(totals) - 2, -1, -1):
        if totals[step, path[step + 1]] >= totals[step, path[step]] - move_cost:
            path[step] = path[step + 1]
    return np.asarray(path)


def _episode(stay: Find) -> Episode:
    recording, first_s, last_s = stay.span.recording, stay.span.first_s, stay.span.last_s
    times = recording.time_at(first_s), recording.time_at(last_s)
    return Episode(recording.id, recording.source, *times, round(first_s, 3), round(last_s, 3), stay.place)
