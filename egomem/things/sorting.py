"""Sort new objects into physical things, and store that, so that a thing keeps its id from day to day.

The objects of a piece of footage are first put into groups. A group then takes the id of the known thing that
it is, or else that of its best object.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import numpy as np

from egomem.errors import StoreError
from egomem.models.bundle import Models
from egomem.models.runtime import unit
from egomem.records import (
    NO_THING,
    Floats,
    Ids,
    Members,
    Objects,
    Rows,
    Span,
    newest_piece,
    newest_pieces,
)
from egomem.store import Reader, Store, tidy_when_due
from egomem.things.identity import TIE, log_odds_of_same, same_thing
from egomem.things.kinds import MIN_MOVABLE, movable_log_odds
from egomem.things.likeness import Likeness, likeness_in
from egomem.things.viewed import Viewed, rows_of, thing_ids_among

PIECE_FRAMES = 600  # the work of grouping grows with the square of this
SAMPLES_PER_THING = 3
# A new group is compared with this many things of this much footage: those that turned up most often.
KNOWN_THINGS, KNOWN_FRAMES = 2000, 100_000


def sort_newest(store: Store, load: Callable[[], Models]) -> None:
    """As much as a question needs."""
    newest = newest_piece((each.stored for each in store.recordings() if each.frames), PIECE_FRAMES)
    sort_into_things(newest, store, load)


def sort_into_things(spans: Iterable[Span], store: Store, load: Callable[[], Models]) -> None:
    """Questions are answered without it too, so a read-only or full disk is no failure."""
    if store.is_read_only:
        return
    whole = (span for span in spans if not span.recording.has_orphans)
    with suppress(StoreError), store.explaining("write to"):
        for piece in reversed(list(newest_pieces(whole, PIECE_FRAMES))):
            with store.lock("sorting"):
                _sort_piece(piece, store, load)


def _sort_piece(piece: list[Span], store: Store, load: Callable[[], Models]) -> None:
    erasures = store.erasures()
    if (members := store.read(partial(new_members, piece, load))) is None:
        return
    with store.writing():
        if store.erasures() == erasures:
            store.add_members(members)
            tidy_when_due(store, "members")


def new_members(piece: list[Span], load: Callable[[], Models], reader: Reader) -> Members | None:
    """Of its objects that are not sorted yet. None if there are none."""
    if not len(unsorted := reader.unsorted_ids(piece)):
        return None
    objects = reader.objects(piece)
    return members_of(objects[np.isin(objects.ids, unsorted)], reader, load())


def thing_ids_of(objects: Objects, reader: Reader, models: Models) -> Ids:
    """As they are stored. Where they could not be, they are worked out now."""
    members = reader.members(set(objects.recording_ids), objects.ids)
    thing_ids = thing_ids_among(members, objects)
    if (is_unsorted := ~np.isin(objects.ids, members.object_ids)).any():
        thing_ids[is_unsorted] = members_of(objects[is_unsorted], reader, models).thing_ids
    return thing_ids


def members_of(objects: Objects, reader: Reader, models: Models) -> Members:
    movable = movable_log_odds(objects, models)
    best_first = np.argsort(-movable, kind="stable")[: (movable >= MIN_MOVABLE).sum()]
    likeness, span_of = likeness_in(reader, models), {each.id: each.stored for each in reader.recordings}
    viewed = Viewed.of(objects[best_first], span_of, reader, likeness)
    groups = _groups(viewed)
    known_ids = _known_ids([viewed.vectors[group] for group in groups], reader, likeness)

    thing_ids, are_samples = np.full(len(objects), NO_THING), np.zeros(len(objects), bool)
    for number, group in enumerate(groups):
        rows = best_first[group]
        thing_ids[rows] = known_ids.get(number, objects.ids[rows[0]])
        are_samples[rows[:SAMPLES_PER_THING]] = True
    return Members(objects.ids, objects.recording_ids, objects.offsets_s, thing_ids, are_samples)


def _groups(viewed: Viewed) -> list[Rows]:
    """The first object that has no group founds one. Another object moves to it if it is more alike."""
    founders, likenesses = np.full(len(viewed.objects), -1), np.full(len(viewed.objects), -np.inf)
    for row, vector in enumerate(viewed.vectors):
        if founders[row] < 0:
            same = same_thing(viewed, vector, NO_THING, row)
            to_centre = viewed.vectors @ unit(viewed.vectors[same].sum(axis=0))
            moves = same & (to_centre > likenesses + TIE)
            founders[moves], likenesses[moves] = row, to_centre[moves]
    return [np.flatnonzero(founders == founder) for founder in np.unique(founders)]


def _known_ids(groups: list[Floats], reader: Reader, likeness: Likeness) -> dict[int, int]:
    """By the group's number. Each known thing goes to one group at most, since two may be twins."""
    thing_ids, centres = _known_things(reader, likeness)
    if not len(thing_ids) or not groups:
        return {}
    log_odds = log_odds_of_same(unit(np.stack([vectors.sum(axis=0) for vectors in groups])) @ centres.T)
    pairs = np.argwhere(log_odds > 0)
    known: dict[int, int] = {}
    for group, thing in pairs[np.argsort(-log_odds[log_odds > 0], kind="stable")].tolist():
        if group not in known and thing_ids[thing] not in known.values():
            known[group] = int(thing_ids[thing])
    return known


def _known_things(reader: Reader, likeness: Likeness) -> tuple[Ids, Floats]:
    """Their ids, and the centres of their newest samples."""
    spans = newest_piece((each.stored for each in reader.recordings), KNOWN_FRAMES)
    samples = reader.members({span.recording.id for span in spans})[::-1]
    wanted = dict(Counter(samples.thing_ids.tolist()).most_common(KNOWN_THINGS))
    taken: Counter[int] = Counter()
    kept = []
    for row, thing_id in enumerate(samples.thing_ids.tolist()):
        taken[thing_id] += 1
        if thing_id in wanted and taken[thing_id] <= 2 * SAMPLES_PER_THING:
            kept.append(row)
    samples = samples[kept]
    objects = reader.objects_among(samples.object_ids.tolist(), spans)
    if not len(objects):
        return samples.thing_ids[:0], np.empty(0, np.float32)
    thing_ids, rows = np.unique(
        samples.thing_ids[rows_of(objects.ids, samples.object_ids)], return_inverse=True
    )
    vectors = likeness.of(objects)
    sums = np.zeros((len(thing_ids), vectors.shape[1]), np.float32)
    np.add.at(sums, rows, vectors)
    return thing_ids, unit(sums)
