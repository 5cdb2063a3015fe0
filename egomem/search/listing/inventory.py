"""The movable things in some footage, each once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import probabilities, probability
from egomem.models.runtime import unit
from egomem.models.vocabulary import fixtures
from egomem.query.thing import plain
from egomem.records import NO_THING, Box, Floats, Ids, Objects, Rows, runs_of
from egomem.search.findings import SIGHTING_GAP_S, Find
from egomem.search.footage import Footage, Times
from egomem.search.objects.pool import Pool, pool_of
from egomem.search.objects.tracks import Track
from egomem.search.whereabouts.trail import Trail
from egomem.things.identity import APART_OVERLAP, MIN_COLOUR_OVERLAP, PART_LIKENESS, log_odds_of_same
from egomem.things.kinds import Kinds, movable_log_odds
from egomem.things.likeness import likeness_in
from egomem.things.sorting import thing_ids_of
from egomem.things.told import RuledOut, Told

MAX_CANDIDATES = 200  # things, whose views are read
MIN_MOMENTS_UNNAMED = 2  # a thing without a sure name is listed only if it keeps turning up
# Two things are one if their boxes overlap this much, in this share of the frames that show both.
ONE_SPOT, ONE_SPOT_SHARE = 0.15, 1 / 3
LAST_VIEWS = 60  # in which a hand is looked for

FrameKey = tuple[str, float]  # a recording's id and an offset


@dataclass(frozen=True)
class Entry:
    name: str
    find: Find
    boxes: dict[FrameKey, Box]  # in each frame that shows it, newest first
    vector: Floats  # for likeness
    colours: Floats
    taught: bool = False
    handled: bool = False

    def was_handled(self, footage: Footage) -> bool:
        boxes_in: dict[str, dict[float, Box]] = defaultdict(dict)
        for (recording_id, offset_s), box in islice(self.boxes.items(), LAST_VIEWS):
            boxes_in[recording_id][offset_s] = box
        reader = footage.reader
        return any(Trail(reader.recording(each), boxes_in[each], reader).was_handled() for each in boxes_in)

    def is_at_the_spot_of(self, other: "Entry") -> bool:
        """Then it is a part of that thing, or a heap around it."""
        overlaps = self._overlaps(other)
        return bool((overlaps >= ONE_SPOT).sum() > ONE_SPOT_SHARE * len(overlaps))

    def looks_like(self, other: "Entry") -> bool:
        """Sorting is careful, and leaves some of a thing's sides as things of their own."""
        if self.find.thing_id is not None and self.find.thing_id == other.find.thing_id:
            return True
        is_alike = (
            self.vector @ other.vector > PART_LIKENESS and self.colours @ other.colours > MIN_COLOUR_OVERLAP
        )
        return bool(is_alike and not (self._overlaps(other) < APART_OVERLAP).any())

    def _overlaps(self, other: "Entry") -> Floats:
        """In each frame that shows both."""
        shared = list(self.boxes.keys() & other.boxes.keys())
        own = np.array([self.boxes[frame] for frame in shared], np.float32).reshape(-1, 4)
        others = np.array([other.boxes[frame] for frame in shared], np.float32).reshape(-1, 4)
        return pictures.overlaps(own, others).diagonal()


def each_once(best_first: Iterable[Entry]) -> list[Entry]:
    """A thing that was seen again later, from another side, is listed there."""
    kept: list[Entry] = []
    for entry in best_first:
        at = next((at for at, each in enumerate(kept) if entry.looks_like(each)), None)
        if entry.taught or (at is None and not any(map(entry.is_at_the_spot_of, kept))):
            kept.append(entry)
        elif at is not None and not kept[at].taught:
            is_sure = log_odds_of_same(entry.vector[None] @ kept[at].vector)[0] > 0
            is_later = entry.find.began > kept[at].find.time + SIGHTING_GAP_S
            if is_later and (is_sure or (entry.name and entry.name == kept[at].name)):
                kept[at] = replace(kept[at], find=entry.find, boxes=entry.boxes | kept[at].boxes)
    return kept


def inventory(footage: Footage, models: Models) -> Iterator[Entry]:
    """Those that are surest to be things, and turn up most often, come first. An entry may repeat another."""
    reader = footage.reader
    objects = reader.objects(footage.spans)
    if not len(objects):
        return
    thing_ids, movable = thing_ids_of(objects, reader, models), movable_log_odds(objects, models)
    moments = footage.times(objects.recording_ids, objects.offsets_s) // SIGHTING_GAP_S
    things = _best_things(thing_ids, movable, moments)
    if not things:
        return

    rows, likeness, kinds = np.concatenate(things), likeness_in(reader, models), Kinds(models)
    pool = pool_of(objects[rows], movable[rows], footage, likeness, RuledOut(Told(), reader, likeness))
    clear_views = pool.last_clear_views()
    for members in things:
        own = np.flatnonzero(np.isin(pool.objects.ids, objects.ids[members]))
        name = kinds.name_of(objects[members])
        is_worth_listing = name or len(set(moments[members])) >= MIN_MOMENTS_UNNAMED
        was_whole = not pictures.touch_edge(objects.boxes_xyxy[members]).all()
        if len(own) and was_whole and is_worth_listing and name not in fixtures():
            entry = _entry(pool, own, clear_views, footage)
            find = replace(entry.find, thing_id=int(thing_ids[members[0]]))
            yield replace(entry, name="" if _was_denied(name, objects[members], footage) else name, find=find)


def _best_things(thing_ids: Ids, movable: Floats, moments: Times) -> list[Rows]:
    """The rows of each one's objects."""
    by_thing = np.argsort(thing_ids, kind="stable")
    things = runs_of(by_thing, np.diff(thing_ids[by_thing]))
    things = [rows for rows in things if thing_ids[rows[0]] != NO_THING]
    chances = probabilities(movable)
    things.sort(key=lambda rows: -chances[rows].max() * np.sqrt(len(set(moments[rows]))))
    return things[:MAX_CANDIDATES]


def _entry(pool: Pool, own: Rows, clear_views: Rows, footage: Footage) -> Entry:
    centre = unit(pool.vectors[own].sum(axis=0))
    log_odds = log_odds_of_same(pool.vectors[own] @ centre)
    last = np.lexsort((pool.log_odds[own], pool.times[clear_views[own]], log_odds > 0))[-1]
    track = Track(pool, own[last], footage, np.isin(np.arange(len(pool.objects)), own))
    views = track.views[::-1]
    frames = zip(
        pool.objects.recording_ids[pool.rows[views]].tolist(),
        pool.views.offsets_s[views].tolist(),
        strict=True,
    )
    boxes = dict(zip(frames, map(pictures.as_box, pool.views.boxes_xyxy[views]), strict=True))
    return Entry(
        "",
        track.sighting(clear_views[own[last]], probability(log_odds[last])),
        boxes,
        centre,
        unit(pool.objects.colours[own].sum(axis=0)),
    )


def _was_denied(name: str, members: Objects, footage: Footage) -> bool:
    """Whether the user has said that this thing is not what it would be called."""
    return any(
        plain(each.words) == name and each.object_id in members.ids for each in footage.reader.all_rejections
    )
