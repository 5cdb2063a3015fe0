"""The user's yes or no to an object, or to one sighting of an answer."""

import re
from collections.abc import Callable

import numpy as np

from egomem import pictures
from egomem.errors import InputError
from egomem.models.bundle import Models
from egomem.models.vocabulary import surroundings
from egomem.query.thing import Thing
from egomem.records import Answer, Name, Objects, Rejection, Sighting, Span, disowned_key
from egomem.search.meaning import full_key, key_of_name_meant, synonyms
from egomem.search.teaching import KEPT_ZOOM, check_room_for, checked_name
from egomem.store import Reader, Store

MIN_ID_CHARS, ID_CHARS = 4, 16
MAX_IDS_SHOWN = 5
SCENE_GUESSES = 3  # a crop also shows what is around the thing
SAME_BOX = 0.5  # overlap


def confirm(object_id: str, name: str | None, store: Store, load: Callable[[], Models]) -> Name:
    """Its exemplar becomes a photo of the name, or of the taught name that means the same."""
    named = None if name is None else checked_name(name)
    single = _object_named(object_id, store)
    models = load()
    with store.writing():  # so that no frame is kept that has been forgotten meanwhile
        reader = Reader(store)
        single = _object_named(f"{single.ids[0]:016x}", store)
        picture = reader.picture(reader.recording(single.recording_ids[0]), float(single.offsets_s[0]))
        photo = pictures.cut_out(picture, pictures.as_box(single.boxes_xyxy[0]), KEPT_ZOOM)
        taught_as = reader.names_with(photo)
        if named is None and taught_as:
            key = taught_as[0]
        else:
            named = named or _kind_of(single, models)
            key = full_key(named, reader, models)
            key = key_of_name_meant(key, reader) or key
            if key not in taught_as:
                words = reader.names()[key].name if key in reader.names() else named.name
                check_room_for(1, key, reader)
                store.teach_thing(key, words, [photo])
        _take_back_rejections(single, key, reader, store)
        return Reader(store).names()[key]


def disown(object_id: str, store: Store, *, undo: bool) -> None:
    _object_named(object_id, store)  # before the lock, which would create a memory
    with store.writing():
        single = _object_named(object_id, store)
        key = disowned_key(int(single.ids[0]))
        store.delete("rejections", "key", [key])
        if not undo:
            lifespan = _lifespan(single, Reader(store))
            box = pictures.as_box(single.boxes_xyxy[0])
            store.add_rejection(key, Rejection(lifespan, float(single.offsets_s[0]), box))


def reject(answer: Answer, sighting: Sighting | None, store: Store) -> None:
    if not answer.key:
        raise InputError("That answer did not look for anything, so nothing in it can be rejected.")
    if sighting is None:
        store.delete("rejections", "key", store.read(lambda reader: reader.rejection_keys(answer.key)))
        return
    for recording in store.recordings():
        if recording.id == sighting.recording_id:
            span = Span(recording, sighting.start_s, sighting.end_s)
            _add_once(answer.key, Rejection(span, sighting.offset_s, sighting.box), store)


def take_back_last(answer: Answer, store: Store) -> None:
    """The latest "not it" for what the answer looked for."""
    if not answer.key:
        return
    with store.writing():
        reader = Reader(store)
        if not (rejections := reader.rejections(answer.key)):
            return
        last = rejections.pop()
        store.delete_rejection(reader.rejection_keys(answer.key), last)
        for other in rejections:  # the store deletes all of a frame's
            if _share_a_frame(other, last):
                store.add_rejection(answer.key, other)


def _add_once(key: str, new: Rejection, store: Store) -> None:
    with store.writing():
        in_frame = [old for old in Reader(store).rejections(key) if _share_a_frame(old, new)]
        if not any(np.allclose(old.box or -1, new.box or -1) for old in in_frame):
            store.add_rejection(key, new)


def _share_a_frame(one: Rejection, other: Rejection) -> bool:
    return (one.span.recording.id, one.offset_s) == (other.span.recording.id, other.offset_s)


def _object_named(object_id: str, store: Store) -> Objects:
    """By its id, or the beginning of it."""
    start = object_id.strip().lower()
    if not re.fullmatch(rf"[0-9a-f]{{{MIN_ID_CHARS},{ID_CHARS}}}", start):
        raise InputError(
            f"{object_id[:40]!r} is not an object's id. Give {MIN_ID_CHARS} to {ID_CHARS} of the digits that "
            "`egomem ask` or `egomem things` shows."
        )
    store.migrate()
    lowest, highest = (int(start.ljust(ID_CHARS, digit), 16) for digit in "0f")
    found = store.read(lambda reader: reader.objects_numbered(lowest, highest))
    if not len(found):
        raise InputError(
            f"{start}: the memory has no such object. Its footage may have been forgotten. "
            "`egomem ask` and `egomem things` show the ids."
        )
    if len(found) > 1:
        ids = " or ".join(f"{each:016x}" for each in found.ids[:MAX_IDS_SHOWN])
        raise InputError(f"{start}: this could be {ids}. Give more of the id, which --json shows in full.")
    return found


def _kind_of(single: Objects, models: Models) -> Thing:
    """The listed thing that both models take it for."""
    by_regions = int((models.things_for_regions @ single.regions[0]).argmax())
    closeness = models.things_for_scene @ (single.scenes[0] - models.scene_background)
    by_scene = np.argsort(-closeness)[:SCENE_GUESSES]
    same = synonyms(by_regions, models)
    kind = models.things[int(same.argmax())]
    if not same[by_scene].any() or kind in surroundings():
        raise InputError(
            f"{single.ids[0]:016x}: egomem cannot tell what to call this object. "
            f'Name it: egomem confirm {single.ids[0]:016x} --as "my keys"'
        )
    return checked_name(kind)


def _take_back_rejections(single: Objects, key: str, reader: Reader, store: Store) -> None:
    """Of the object itself, and of its sightings under that name."""
    store.delete("rejections", "key", [disowned_key(int(single.ids[0]))])
    lifespan = _lifespan(single, reader)
    views = reader.views_of(single.ids, [lifespan])
    for rejection in reader.rejections(key):
        if rejection.box is None or rejection.span.recording.id != lifespan.recording.id:
            continue
        boxes = views.boxes_xyxy[views.offsets_s == rejection.offset_s]
        if (pictures.overlaps(boxes, np.array([rejection.box], np.float32)) >= SAME_BOX).any():
            store.delete_rejection(reader.rejection_keys(key), rejection)


def _lifespan(single: Objects, reader: Reader) -> Span:
    recording = reader.recording(single.recording_ids[0])
    return Span(recording, float(single.since_s[0]), min(float(single.until_s[0]), recording.stored.last_s))
