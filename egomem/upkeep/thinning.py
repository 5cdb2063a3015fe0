"""Choose what old footage keeps: the last sighting of each thing, within a budget of bytes.

Most objects are parts, walls and further views of things that are known. So in each recording a thing
keeps its clearest object and its latest. The likeliest to be a thing that
someone asks for go first, until the budget is spent.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import SEEN
from egomem.models.regions import thresholds
from egomem.models.vocabulary import fixtures
from egomem.query.intent import Intent
from egomem.query.thing import thing_named
from egomem.records import NO_THING, Batch, Floats, Keyframe, Objects, Period, RecordingRow, Span, Views
from egomem.search import strategy
from egomem.search.footage import Footage
from egomem.search.scenes.places import Places
from egomem.store import Reader
from egomem.things.kinds import Kinds
from egomem.things.sorting import thing_ids_of
from egomem.things.viewed import rows_of

BYTES_PER_HOUR, MIN_BYTES = 13 * 10**6, 2 * 10**6
OBJECT_BYTES, FRAME_ROW_BYTES = 2500, 2000
MAX_SIDE_PX, WEBP_QUALITY = 640, 50
FRAME_EVERY_S = 60.0  # whatever it shows, so that the episodes stay
LAST_S = 4.0  # a view this close to an object's last is as good, and may share a frame with others


@dataclass
class _Choice:
    """Of one recording."""

    recording: RecordingRow
    objects: Objects
    views: Views
    frames: dict[float, bytes] = field(default_factory=dict)  # smaller pictures, by offset
    shown_by: dict[int, int] = field(default_factory=dict)  # for an object's row, that of its view


def thinned(recordings: Sequence[RecordingRow], reader: Reader, models: Models) -> dict[str, Batch]:
    """They share one budget, since a walk brings more things than a day at a desk."""
    footage = Footage(reader, Period()).limited_to([each.stored for each in recordings])
    corrected_ids = [each.object_id for each in reader.all_told if each.object_id is not None]
    needed = {*_taught_ids(footage, models), *corrected_ids}
    hours = sum(each.elapsed_s(each.duration_s) for each in recordings) / 3600
    left_bytes = max(MIN_BYTES, hours * BYTES_PER_HOUR)
    choices, ranked = [], []
    for recording in recordings:
        objects = reader.objects([recording.stored])
        views = reader.views_of(objects.ids, [recording.stored])
        choice = _Choice(recording, objects, views[views.resemblances >= thresholds.GOOD_VIEW])
        choices.append(choice)
        for offset_s in _needed_frames(recording.stored, reader):
            left_bytes -= _keep_frame(choice, offset_s, reader)
        ranked += [(merit, len(choices) - 1, row) for merit, row in _merits(choice, needed, reader, models)]
    for merit, number, row in sorted(ranked, reverse=True):
        if left_bytes > 0 or merit == np.inf:
            left_bytes -= _keep_object(choices[number], row, reader)
    return {choice.recording.id: _batch(choice, reader, models) for choice in choices}


def _taught_ids(footage: Footage, models: Models) -> list[int]:
    """For each taught thing, the objects of its answer and of its guesses."""
    reader, places = footage.reader, Places(footage.reader, models)
    ids: list[int] = []
    for name in (each.name for each in reader.names().values() if each.kind == "thing"):
        outcome = strategy.find(Intent(thing=thing_named(name)), [], footage, places, models)
        for find in (*outcome.finds, *outcome.candidates):
            ids += [] if find.exemplar is None else find.exemplar.ids.tolist()
            for views in reader.frame_views(find.span.recording, [find.offset_s]):
                has_its_box = (views.boxes_xyxy == np.array(find.box, np.float32)).all(axis=1)
                ids += views.object_ids[has_its_box].tolist()
    return ids


def _needed_frames(span: Span, reader: Reader) -> set[float]:
    """One a minute, the last, and the last of each class that a detector found."""
    offsets_s = [frame.offset_s for frame in reader.frames(span)]
    by_minute = {span.recording.elapsed_s(each) // FRAME_EVERY_S: each for each in reversed(offsets_s)}
    detections = sorted(reader.detections([span], lambda _: True), key=lambda each: each.offset_s)
    by_label = {(each.label, each.confidence >= SEEN): each.offset_s for each in detections}
    return {*by_minute.values(), *offsets_s[-1:], *by_label.values()}


def _merits(choice: _Choice, needed: set[int], reader: Reader, models: Models) -> list[tuple[float, int]]:
    """For the rows of the objects that stand for their things."""
    objects, views = choice.objects, choice.views
    if not len(views):
        return []
    rows = rows_of(views.object_ids, objects.ids)
    last_s, rank = np.full(len(objects), -np.inf), np.full(len(objects), np.inf)
    np.maximum.at(last_s, rows, views.offsets_s)
    np.minimum.at(rank, rows, views.ranks)
    merits = _nameability(objects, models) - 2 * np.log1p(rank)
    thing_ids = thing_ids_of(objects, reader, models)
    thing_ids = np.where(thing_ids == NO_THING, objects.ids, thing_ids)
    free = np.isfinite(last_s)
    chosen = dict.fromkeys(np.flatnonzero(free & np.isin(objects.ids, list(needed))).tolist(), np.inf)
    for best in np.argsort(-merits).tolist():
        if free[best]:
            group = np.flatnonzero(free & (thing_ids == thing_ids[best]))
            late = group[last_s[group] >= last_s[group].max() - LAST_S]
            for row in best, int(late[merits[late].argmax()]):
                chosen.setdefault(row, float(merits[best]))
            free[group] = False
    return [(merit, row) for row, merit in chosen.items()]


def _nameability(objects: Objects, models: Models) -> Floats:
    """How well both models agree on some thing that can be carried."""
    kinds, is_movable = Kinds(models), [thing not in fixtures() for thing in models.things]
    parts = (kinds.log_odds(objects[at : at + 4096]) for at in range(0, len(objects), 4096))
    return np.concatenate([(by_scene + by_regions)[is_movable].max(axis=0) for by_scene, by_regions in parts])


def _keep_object(choice: _Choice, row: int, reader: Reader) -> int:
    """Returns the bytes that it adds."""
    views = choice.views
    own = np.flatnonzero(views.object_ids == choice.objects.ids[row])
    own = own[views.offsets_s[own] >= views.offsets_s[own].max() - LAST_S]
    is_whole = ~pictures.touch_edge(views.boxes_xyxy[own])
    is_kept = np.isin(views.offsets_s[own], list(choice.frames))
    view = int(own[np.lexsort((views.offsets_s[own], is_whole, is_kept))[-1]])
    choice.shown_by[row] = view
    return OBJECT_BYTES + _keep_frame(choice, float(views.offsets_s[view]), reader)


def _keep_frame(choice: _Choice, offset_s: float, reader: Reader) -> int:
    if offset_s in choice.frames:
        return 0
    picture = pictures.shrunk(reader.picture(choice.recording, offset_s), MAX_SIDE_PX)
    choice.frames[offset_s] = pictures.encode(picture, "WEBP", WEBP_QUALITY)
    return FRAME_ROW_BYTES + len(choice.frames[offset_s])


def _batch(choice: _Choice, reader: Reader, models: Models) -> Batch:
    """An object keeps its vectors, and its kept view takes the place of its clearest."""
    objects, shown = choice.objects[list(choice.shown_by)], choice.views[list(choice.shown_by.values())]
    kept_views = choice.views[np.isin(choice.views.object_ids, objects.ids)]
    ids_in: dict[float, list[int]] = defaultdict(list)
    for object_id, offset_s in zip(kept_views.object_ids, kept_views.offsets_s, strict=True):
        ids_in[float(offset_s)].append(int(object_id))
    objects = replace(objects, offsets_s=shown.offsets_s, boxes_xyxy=shown.boxes_xyxy)
    views = [
        each.only(np.isin(each.object_ids, ids_in[each.offset_s]))
        for each in reader.frame_views(choice.recording, list(choice.frames))
    ]
    stored = reader.frames(choice.recording.stored, "scene")
    frames = (each for each in stored if each.offset_s in choice.frames)
    return Batch([_smaller(each, choice.frames[each.offset_s], models) for each in frames], views, [objects])


def _smaller(frame: Keyframe, webp: bytes, models: Models) -> Keyframe:
    scene = models.scene.embed_pictures([pictures.decode(webp)])[0] if frame.scene is None else frame.scene
    return replace(frame, webp=webp, scene=scene)
