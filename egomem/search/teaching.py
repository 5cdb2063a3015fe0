"""Learn a name from photos, or a place's name from a moment of the footage."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from egomem import pictures
from egomem.errors import InputError
from egomem.models.bundle import Models
from egomem.query.thing import Thing, thing_named
from egomem.records import Subject
from egomem.search.meaning import full_key, wording_key
from egomem.search.scenes.rooms import stay_at, views_of_room
from egomem.search.strategy import saved_subjects, subjects_of
from egomem.sources.photos.reference import MAX_PHOTOS, read_references
from egomem.store import Reader, Store

MAX_NAME_CHARS = 100
KEPT_ZOOM = 1.2  # only the thing is stored, with the margin that a search crops
MAX_TAUGHT = {"thing": MAX_PHOTOS, "place": 400}  # a moment gives a place dozens of views
WHOLE = 0.0, 0.0, 1.0, 1.0


def teach(
    name: str,
    photos: list[Path],
    box: Sequence[float] | None,
    store: Store,
    load: Callable[[], Models],
    *,
    place: bool,
) -> list[Subject]:
    named = checked_name(name)
    if place and box is not None:
        raise InputError("A place is the whole photo. Leave out --box.")
    if not (references := read_references(photos, box)):
        if place:
            raise InputError(f'Give a photo or a moment: egomem teach --place "{named.name}" --at TIME')
        raise InputError(f'Give at least one photo: egomem teach "{named.name}" PHOTO')
    store.check_usable()
    models = load()
    if place:
        key = wording_key(named, "place")
        boxed = [(each.pixels, WHOLE) for each in references]
    else:
        key = store.read(lambda reader: full_key(named, reader, models))
        # "my keys" helps to find the subject of a photo; "Rex" would only mislead.
        is_known = any(form in models.things for form in (named.head, f"{named.head}s"))
        boxed = subjects_of(references, named if is_known else None, models)
    with store.writing():
        check_room_for(len(boxed), key, Reader(store))
        if place:
            store.teach_place(key, named.name, models.scene.embed_pictures([pixels for pixels, _ in boxed]))
        else:
            store.teach_thing(key, named.name, [pictures.cut_out(*each, KEPT_ZOOM) for each in boxed])
    return saved_subjects(references, boxed, store)


def teach_moment(name: str, time: datetime, store: Store, load: Callable[[], Models]) -> list[Subject]:
    """Name the place where the camera was. Returns the frame of that moment."""
    named = checked_name(name)
    if not store.recordings():
        raise InputError(f"{store.path}: the memory has no footage. Add some with: egomem ingest VIDEO")
    models = load()
    key = wording_key(named, "place")
    with store.writing():  # so that nothing is kept of footage that has been forgotten meanwhile
        reader = Reader(store)
        stay = stay_at(time, reader, models)
        views = views_of_room(stay.span, named.name, reader, models)
        check_room_for(len(views), key, reader)
        store.teach_place(key, named.name, views)
        picture = reader.picture(stay.span.recording, stay.offset_s)
        return [Subject(stay.span.recording.source, WHOLE, store.save_picture("place", picture))]


def checked_name(name: str) -> Thing:
    named = thing_named(name) if len(name) <= MAX_NAME_CHARS else None
    if named is None:
        raise InputError(f'Give a name of up to {MAX_NAME_CHARS} characters, such as "my keys" or "garage".')
    return named


def check_room_for(photos: int, key: str, reader: Reader) -> None:
    taught = reader.names().get(key)
    if taught and taught.photos + photos > MAX_TAUGHT[taught.kind]:
        raise InputError(
            f'"{taught.name}" would be over the limit of {MAX_TAUGHT[taught.kind]} photos. Forget the name '
            "with egomem forget --name, and teach it with the best ones."
        )
