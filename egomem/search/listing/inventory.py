"""The movable things in some footage, each once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import probabilities, probability
from egomem.models.runtime import unit
from egomem.models.vocabulary import fixtures
from egomem.query.thing import plain, thing_named
from egomem.records import NO_THING, Box, Floats, Ids, Objects, Rows, runs_of
from egomem.search.findings import SIGHTING_GAP_S, Find
from egomem.search.footage import Footage, Times
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.pool import Pool, pool_of
from egomem.search.objects.scoring import Scorer
from egomem.search.objects.tracks import Track
from egomem.things.holding import holds_in
from egomem.things.identity import APART_OVERLAP, MIN_COLOUR_OVERLAP, PART_LIKENESS, log_odds_of_same
from egomem.things.kinds import Kinds, movable_log_odds
from egomem.things.likeness import likeness_in
from egomem.things.sorting import thing_ids_of
from egomem.things.told import RuledOut, Told

MAX_CANDIDATES = 200  # things, whose views are read
MIN_MOMENTS_UNNAMED = 2  # a thing without a sure name is listed only if it keeps turning up
# Two things are one if their boxes overlap this much, in this share of the frames that show both.
ONE_SPOT, ONE_SPOT_SHARE = 0.15, 1 / 3
NAMED = 0.7  # the chance that a question for its name must give a thing, for the list to use that name

FrameKey = tuple[str, float]  # a recording's id and an offset


@dataclass(frozen=True)
class Entry:
    name: str
    find: Find
    boxes: dict[FrameKey, Box]  # in each frame that shows it, newest first
    vector: Floats  # for likeness
    colours: Floats
    taught: bool = False
    held_at: tuple[FrameKey, ...] = ()  # the frames that show it in a hand
    clearest: Objects | None = None  # one row

    def is_at_the_spot_of(self, other: "Entry") -> bool:
        """Then it is a part of that thing, or a heap around it."""
        overlaps = self._overlaps(other)
        enough = APART_OVERLAP if self.name and self.name == other.name else ONE_SPOT
        return bool((overlaps >= enough).sum() > ONE_SPOT_SHARE * len(overlaps))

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
        elif at is not None:
            kept[at] = replace(kept[at], held_at=kept[at].held_at + entry.held_at)
            is_sure = log_odds_of_same(entry.vector[None] @ kept[at].vector)[0] > 0
            is_later = entry.find.began > kept[at].find.time + SIGHTING_GAP_S
            is_it = is_sure or (entry.name and entry.name == kept[at].name)
            if is_later and is_it and not kept[at].taught:
                kept[at] = replace(kept[at], find=entry.find, boxes=entry.boxes | kept[at].boxes)
    return kept


def inventory(footage: Footage, models: Models, *, handled_only: bool) -> Iterator[Entry]:
    """Those that are surest to be things, and turn up most often, come first. An entry may repeat another."""
    reader = footage.reader
    objects = reader.objects(footage.spans)
    if not len(objects):
        return
    held_at, movable = _held_at(objects, footage, models), movable_log_odds(objects, models)
    was_held = np.isin(objects.ids, list(held_at))
    thing_ids = thing_ids_of(objects, reader, models)
    thing_ids = np.where(was_held & (thing_ids == NO_THING), objects.ids, thing_ids)  # fingers hide much
    moments = footage.times(objects.recording_ids, objects.offsets_s) // SIGHTING_GAP_S
    things = _best_things(thing_ids, movable, moments)
    things = [rows for rows in things if was_held[rows].any() or not handled_only][:MAX_CANDIDATES]
    if not things:
        return

    rows, likeness, namer = np.concatenate(things), likeness_in(reader, models), _Namer(footage, models)
    pool = pool_of(objects[rows], movable[rows], footage, likeness, RuledOut(Told(), reader, likeness))
    clear_views = pool.last_clear_views()
    for members in things:
        own = np.flatnonzero(np.isin(pool.objects.ids, objects.ids[members]))
        kind = namer.kinds.name_of(objects[members])
        is_worth_listing = (
            kind or len(set(moments[members])) >= MIN_MOMENTS_UNNAMED or was_held[members].any()
        )
        was_whole = not pictures.touch_edge(objects.boxes_xyxy[members]).all()
        if len(own) and was_whole and is_worth_listing and kind not in fixtures():
            entry = _entry(pool, own, clear_views, footage)
            yield replace(
                entry,
                name=kind if kind and namer.would_be_seen(kind, objects[members]) else "",
                find=replace(entry.find, thing_id=int(thing_ids[members[0]])),
                held_at=tuple(
                    frame for each in objects.ids[members].tolist() for frame in held_at.get(each, ())
                ),
                clearest=objects[members[[movable[members].argmax()]]],
            )


def _held_at(objects: Objects, footage: Footage, models: Models) -> dict[int, list[FrameKey]]:
    """By the object's id."""
    frames: dict[int, list[FrameKey]] = defaultdict(list)
    for span in footage.spans:
        own = objects[objects.recording_ids == span.recording.id]
        held = holds_in(footage.reader.views_in(span), own, models).held()
        for object_id, offset_s in zip(own.ids[held.rows].tolist(), held.offsets_s.tolist(), strict=True):
            frames[object_id].append((span.recording.id, offset_s))
    return frames


class _Namer:
    def __init__(self, footage: Footage, models: Models) -> None:
        self.kinds, self._footage, self._models = Kinds(models), footage, models
        self._scorer: Scorer | None = None

    def would_be_seen(self, name: str, members: Objects) -> bool:
        """Whether a question for that name would be sure of this thing."""
        thing, rejections = thing_named(name), self._footage.reader.all_rejections
        if thing is None or any(
            plain(each.words) == name and each.object_id in members.ids for each in rejections
        ):
            return False
        target = WordsTarget(thing, self._models)
        self._scorer = self._scorer or Scorer(self._footage, target, self._models)
        self._scorer.target = target
        return bool(probabilities(self._scorer.log_odds(members)).max() >= NAMED)


def _best_things(thing_ids: Ids, movable: Floats, moments: Times) -> list[Rows]:
    """The rows of each one's objects."""
    by_thing = np.argsort(thing_ids, kind="stable")
    things = runs_of(by_thing, np.diff(thing_ids[by_thing]))
    things = [rows for rows in things if thing_ids[rows[0]] != NO_THING]
    chances = probabilities(movable)
    return sorted(things, key=lambda rows: -chances[rows].max() * np.sqrt(len(set(moments[rows]))))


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
