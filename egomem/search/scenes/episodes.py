"""Cut footage into stays, each in one place."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from egomem.query.thing import plain
from egomem.records import Episode, Floats, Period, Scenes, Span, runs_of
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.scenes.paths import NOWHERE, path_of_kinds, path_of_taught
from egomem.search.scenes.places import Places

# In log-probability. One odd frame cannot pay for a move to another room and back.
MOVE_COST = 2.5
# A timeline of hours leaves out the passing through a hall that one of minutes shows.
SECONDS_PER_COST, MAX_MOVE_COST = 200.0, 30.0
BREAK_S = 300.0  # without frames, as between photos
REACH_S = 40.0  # a stay lasts to the end of its recording when that is as close as this
MAYBE = 0.2  # a frame with this chance of showing a place is searched as part of it
CUT_S = 0.01  # an episode that ends this close to the end of a time was cut off by it
LEAD_IN_S, FOLLOWED_S = 3600.0, 6 * 3600.0  # read before and after such a cut, at a time


def stays(
    footage: Footage, places: Places, move_cost: float = MOVE_COST, *, by_kind: bool = False
) -> list[Find]:
    """Oldest first. A taught name comes before the kind of room, but for `by_kind`."""
    found = [
        stay
        for scenes in footage.reader.scenes(footage.spans, places.columns)
        for stay in _stays_in(scenes, places, move_cost, by_kind)
    ]
    return sorted(found, key=lambda stay: stay.span.recording.time_at(stay.span.last_s))


def stays_in(place: str, footage: Footage, places: Places) -> list[Find]:
    """A kind of room takes in those that have a name of their own too."""
    return _only_in(place, stays(footage, places, by_kind=_is_a_kind(place, places)))


def episodes(footage: Footage, places: Places) -> list[Episode]:
    length_s = sum(span.frames for span in footage.spans)
    found = stays(footage, places, float(np.clip(length_s / SECONDS_PER_COST, MOVE_COST, MAX_MOVE_COST)))
    return sorted((_episode(stay) for stay in found), key=lambda episode: episode.start)


def with_real_end(episode: Episode, footage: Footage, places: Places) -> Episode:
    """One that lasts to the end of the footage's time, as at midnight, is followed beyond that."""
    recording = footage.reader.recording(episode.recording_id)
    while (cut := footage.period.last) - episode.end.timestamp() < CUT_S:
        around = Period(max(episode.start.timestamp(), cut - LEAD_IN_S), cut + FOLLOWED_S)
        footage = Footage(footage.reader, around).limited_to([Span(recording, 0.0, recording.duration_s)])
        across = [each for each in episodes(footage, places) if each.start <= episode.end < each.end]
        if not across or across[0].place != episode.place:
            break
        episode = replace(episode, end=across[0].end, end_s=across[0].end_s)
    return episode


def parts_in(place: str, footage: Footage, places: Places) -> list[Span]:
    """Generously, since a thing that is not searched for would be called not seen."""

    def columns_and_chance(vectors: Floats) -> Floats:
        return np.column_stack([places.columns(vectors), places.may_show([place], vectors)])

    parts = []
    for scenes in footage.reader.scenes(footage.spans, columns_and_chance):
        columns, chances = scenes.values[:, :-1], scenes.values[:, -1]
        found = _stays_in(replace(scenes, values=columns), places, MOVE_COST, _is_a_kind(place, places))
        parts += [stay.span for stay in _only_in(place, found)]
        firsts_s, lasts_s = _extents(scenes)
        rows = np.flatnonzero(chances >= MAYBE)
        for run in runs_of(rows, np.diff(rows) > 1):
            parts.append(Span(scenes.span.recording, firsts_s[run[0]], lasts_s[run[-1]]))
    return parts


def _is_a_kind(place: str, places: Places) -> bool:
    return plain(place) in places.kinds and place not in places.taught


def _only_in(place: str, found: list[Find]) -> list[Find]:
    return [stay for stay in found if plain(stay.place or "") == plain(place)]


def _stays_in(scenes: Scenes, places: Places, move_cost: float, by_kind: bool) -> list[Find]:
    chances = places.chances(scenes.values)
    path = path_of_kinds(chances, move_cost)
    if places.taught and not by_kind:
        taught = path_of_taught(chances, places.kinds_of_taught, move_cost)
        path = np.where(taught == NOWHERE, path, len(places.kinds) + taught)
    names = np.array([*places.kinds, *places.taught, None])[path]
    firsts_s, lasts_s = _extents(scenes)
    is_break = (names[1:] != names[:-1]) | (firsts_s[1:] > lasts_s[:-1])
    found = []
    for rows in runs_of(np.arange(len(path)), is_break):
        own = scenes.values[rows, path[rows]] * (path[rows] != NOWHERE)
        span = Span(scenes.span.recording, float(firsts_s[rows[0]]), float(lasts_s[rows[-1]]))
        clear_s = float(scenes.offsets_s[rows[own >= np.median(own)][-1]])
        found.append(Find(span, clear_s, float(own.mean()), place=names[rows[0]]))
    return found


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


def _episode(stay: Find) -> Episode:
    recording, first_s, last_s = stay.span.recording, stay.span.first_s, stay.span.last_s
    times = recording.time_at(first_s), recording.time_at(last_s)
    return Episode(recording.id, recording.source, *times, round(first_s, 3), round(last_s, 3), stay.place)
