"""Write down what the user says of an object or an answer, and take it back."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from egomem import pictures
from egomem.errors import InputError
from egomem.models.bundle import Models
from egomem.models.vocabulary import fixtures
from egomem.query.thing import Thing, as_written, thing_named
from egomem.records import (
    KEPT_ZOOM,
    NO_THING,
    Box,
    Correction,
    CorrectionKind,
    Example,
    Name,
    Objects,
    Offer,
    Offered,
    Pixels,
    Rejection,
    Span,
)
from egomem.sources.photos.reference import MAX_PHOTOS
from egomem.store import Reader, Store
from egomem.things.identity import log_odds_of_same
from egomem.things.kinds import Kinds
from egomem.things.likeness import likeness_in
from egomem.things.meaning import full_key, key_of_name_meant
from egomem.things.told import object_at, rejections_for
from egomem.things.viewed import stored_thing_ids

MIN_ID_CHARS, ID_CHARS = 4, 16
MAX_IDS_SHOWN = 5
MAX_NAME_CHARS = 100
MAX_EXAMPLES = {"thing": MAX_PHOTOS, "place": 400}  # a moment gives a place dozens of views

Replace = bool | Callable[[Name], bool]


# An object


def confirm(
    object_id: str, name: str | None, replaces: Replace, store: Store, load: Callable[[], Models]
) -> Name:
    """Its exemplar becomes a photo of the name. If its thing had another name, that is renamed."""
    if name is not None:
        checked_name(name)
    single, models = _object_named(object_id, store), load()
    example, taken = store.read(lambda reader: _named(single, name, reader, models))
    if callable(replaces):
        replaces = bool(taken and replaces(taken))
    example = replace(example, replaces=replaces)
    with store.writing():  # so that no frame is kept that has been forgotten meanwhile
        reader = Reader(store)
        single = _object_named(f"{example.object_id:016x}", store)
        is_known = any(each.object_id == example.object_id for each in _confirmed(example.key, reader))
        if example.renames or example.replaces or not is_known:
            check_room_for(0 if example.replaces else 1, example.key, reader)
            store.add_correction([example], [_photo_of(single, reader)])
        for rejection in _rejections_of(single, example.key, reader):
            store.delete_rejection(rejection)
        return Reader(store).names()[example.key]


def disown(object_id: str, store: Store, *, undo: bool) -> None:
    _object_named(object_id, store)  # before the lock, which would create a memory
    with store.writing():
        single, reader = _object_named(object_id, store), Reader(store)
        earlier = [each.id for each in reader.not_mine if each.object_id == single.ids[0]]
        if undo:
            store.delete_corrections(earlier)
        elif not earlier:
            recording = reader.recording(single.recording_ids[0])
            at_s, box = float(single.offsets_s[0]), pictures.as_box(single.boxes_xyxy[0])
            rejection = Rejection(
                "", Span(recording, at_s, at_s), at_s, box, int(single.ids[0]), is_not_mine=True
            )
            store.add_correction(rejections=[rejection])


def _named(single: Objects, name: str | None, reader: Reader, models: Models) -> tuple[Example, Name | None]:
    """The example to add. With it comes its name, if that has so far meant another thing."""
    names, old_key = reader.names(), _key_of_its_name(single, reader, models)
    if name is None and old_key:
        key = old_key
    else:
        name = name or _kind_of(single, models)
        key = full_key(checked_name(name), reader, models)
        key = key_of_name_meant(key, reader) or key
    words = names[key].name if key in names else as_written(name or "")
    example = replace(_example(single, key, words, reader), renames=old_key if old_key != key else None)
    return example, names.get(key) if old_key != key else None


def _key_of_its_name(single: Objects, reader: Reader, models: Models) -> str | None:
    """An example from the footage is of this thing by its id, and a photo by its likeness."""
    likeness, (thing_id,) = likeness_in(reader, models), stored_thing_ids(single, reader)

    def is_it(example: Example) -> bool:
        if example.object_id is not None or example.looks is None:
            return bool(example.object_id == single.ids[0] or example.thing_id == thing_id)
        return bool(log_odds_of_same(likeness.of(single) @ likeness.of(example.looks)[0])[0] > 0)

    return next((key for key in reader.names() if any(map(is_it, _confirmed(key, reader)))), None)


def _confirmed(key: str, reader: Reader) -> list[Example]:
    return [each for each in reader.examples.get(key, []) if not each.is_pick]


def _kind_of(single: Objects, models: Models) -> str:
    kind = Kinds(models).name_of(single)
    if not kind or kind in fixtures():
        raise InputError(
            f"{single.ids[0]:016x}: egomem cannot tell what to call this object. "
            f'Name it: egomem confirm {single.ids[0]:016x} --as "my keys"'
        )
    return kind


def _rejections_of(single: Objects, key: str, reader: Reader) -> list[Rejection]:
    def is_of_it(rejection: Rejection) -> bool:
        if rejection.object_id is not None:
            return bool(rejection.object_id == single.ids[0])
        rejected = object_at(rejection.span, rejection.offset_s, rejection.box, reader)
        return rejected is not None and rejected.ids[0] == single.ids[0]

    return list(filter(is_of_it, [*rejections_for(key, reader), *reader.not_mine]))


def _object_named(object_id: str, store: Store) -> Objects:
    """By its id, or the beginning of it."""
    start = object_id.strip().lower()
    if not re.fullmatch(rf"[0-9a-f]{{{MIN_ID_CHARS},{ID_CHARS}}}", start):
        raise InputError(
            f"{object_id[:40]!r} is not an object's id. Give {MIN_ID_CHARS} to {ID_CHARS} of the digits that "
            "`egomem ask --verbose` or `egomem things` shows."
        )
    lowest, highest = (int(start.ljust(ID_CHARS, digit), 16) for digit in "0f")
    found = store.read(lambda reader: reader.objects_numbered(lowest, highest))
    if not len(found) and any(each.is_upgrading for each in store.recordings()):
        raise InputError(
            f"{start}: this object may be in footage that is not upgraded yet. Run: egomem upgrade"
        )
    if not len(found):
        raise InputError(
            f"{start}: the memory has no such object. Its footage may have been forgotten. "
            "`egomem ask --verbose` and `egomem things` show the ids."
        )
    if len(found) > 1:
        ids = " or ".join(f"{each:016x}" for each in found.ids[:MAX_IDS_SHOWN])
        raise InputError(f"{start}: this could be {ids}. Give more of the id, which --json shows in full.")
    return found


def _example(single: Objects, key: str, name: str, reader: Reader) -> Example:
    (thing_id,) = stored_thing_ids(single, reader).tolist()
    example = Example(key, name, object_id=int(single.ids[0]))
    return example if thing_id == NO_THING else replace(example, thing_id=thing_id)


def _photo_of(single: Objects, reader: Reader) -> tuple[Pixels, Box]:
    picture = reader.picture(reader.recording(single.recording_ids[0]), float(single.offsets_s[0]))
    return pictures.cut_out(picture, pictures.as_box(single.boxes_xyxy[0]), KEPT_ZOOM)


# An answer


def pick(offer: Offer, number: int | None, store: Store) -> None:
    """None says that it is none of those that were shown."""
    if not (offer.listed if number else offer.shown):
        raise InputError("That answer showed nothing to pick from. Try other words, or a photo.")
    if number is None:
        _pick_none(offer, store)
        return
    if not 1 <= number <= len(offer.listed):
        choices = ", ".join(map(str, offer.shown or range(1, len(offer.listed) + 1)))
        raise InputError(f"That answer has no number {number}. Pick one of {choices}, or none.")
    picked, claimed = offer.listed[number - 1], offer.listed[0]
    if picked.box is None or not offer.key:
        raise InputError("Only a thing can be picked, and that is a moment. Pick none to pass over these.")
    with store.writing():
        reader = Reader(store)
        single = _object_of(picked, reader)
        if single is None:
            raise InputError("That sighting has been forgotten since. Ask again.")
        example = _example(single, offer.key, offer.name, reader)
        example = replace(example, recording_id=picked.recording_id, offset_s=float(single.offsets_s[0]))
        is_overruled = offer.is_claim and number > 1 and claimed.time >= picked.time
        rejections = _new_rejections(offer, [claimed] if is_overruled else [], reader)
        # An earlier view of the answer's own object is no reason to rule that object out.
        rejections = [each for each in rejections if each.object_id != example.object_id]
        is_known = any(each.object_id == example.object_id for each in reader.examples.get(offer.key, []))
        examples, photos = ([], []) if is_known else ([example], [_photo_of(single, reader)])
        store.add_correction(examples, photos, rejections)


def _pick_none(offer: Offer, store: Store) -> None:
    if not offer.key:
        raise InputError("That answer did not look for anything, so nothing in it can be rejected.")
    shown = [offer.listed[number - 1] for number in offer.shown]
    with store.writing():
        store.add_correction(rejections=_new_rejections(offer, shown, Reader(store)))


def _new_rejections(offer: Offer, sightings: Sequence[Offered], reader: Reader) -> list[Rejection]:
    recordings = {each.id: each for each in reader.recordings}
    known = {(each.span.recording.id, each.offset_s, each.object_id) for each in reader.rejections(offer.key)}
    rejections = []
    for each in (each for each in sightings if each.recording_id in recordings):
        single = _object_of(each, reader)
        object_id = None if single is None else int(single.ids[0])
        span = Span(recordings[each.recording_id], each.start_s, each.end_s)
        is_new = (each.recording_id, each.offset_s, object_id) not in known
        if is_new and not span.recording.is_erased(each.offset_s):
            rejections.append(Rejection(offer.key, span, each.offset_s, each.box, object_id, offer.name))
    return rejections


def _object_of(sighting: Offered, reader: Reader) -> Objects | None:
    """By its box, since a user's own detector names no object."""
    for recording in reader.recordings:
        if recording.id == sighting.recording_id:
            return object_at(recording.stored, sighting.offset_s, sighting.box, reader)
    return None


# All that was said


def corrections(reader: Reader) -> list[Correction]:
    """Newest first."""
    found: dict[str, Correction] = {}
    kind: CorrectionKind
    for rejection in reader.all_rejections:
        kind = "not_mine" if rejection.is_not_mine else "not_it"
        found[rejection.id] = Correction(rejection.id, kind, rejection.words, rejection.time)
    for each in reader.all_examples:
        kind = "place" if each.kind == "place" else "pick" if each.is_pick else "name"
        found[each.id] = Correction(each.id, kind, each.name, each.time)
    return sorted(found.values(), key=lambda each: each.time.timestamp() if each.time else 0, reverse=True)


def picture_of(correction_id: str, reader: Reader) -> Pixels | None:
    """A close-up of what it was about. A place has none."""
    for example in reader.all_examples:
        if example.id == correction_id and example.kind == "thing":
            return reader.photo_of(example)[0]
    for each in reader.all_rejections:
        frame = Span(each.span.recording, each.offset_s, each.offset_s)
        if each.id == correction_id and reader.frames(frame):
            picture = reader.picture(each.span.recording, each.offset_s)
            return pictures.closeup(picture, each.box or (0, 0, 1, 1))
    return None


def undo(correction_id: str | None, store: Store) -> Correction:
    """By default the last."""
    listed = store.read(corrections)
    meant = next((each for each in listed if correction_id in (None, each.id)), None)
    if meant is None:
        cause = (
            f"{correction_id}: there is no such correction" if correction_id else "There is nothing to undo"
        )
        raise InputError(f"{cause}. `egomem corrections` lists them.")
    store.delete_corrections([meant.id])
    return meant


def checked_name(name: str) -> Thing:
    named = thing_named(name) if len(name) <= MAX_NAME_CHARS else None
    if named is None:
        raise InputError(f'Give a name of up to {MAX_NAME_CHARS} characters, such as "my keys" or "garage".')
    return named


def check_room_for(photos: int, key: str, reader: Reader) -> None:
    taught = _confirmed(key, reader)
    if photos and taught and len(taught) + photos > (limit := MAX_EXAMPLES[taught[0].kind]):
        raise InputError(
            f'"{taught[-1].name}" would be over the limit of {limit} photos. Forget the name '
            "with egomem forget --name, and teach it with the best ones."
        )
