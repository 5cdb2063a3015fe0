"""Learn a name from photos."""

from collections.abc import Callable, Sequence
from pathlib import Path

from egomem import pictures
from egomem.errors import InputError
from egomem.models.bundle import Models
from egomem.query.thing import thing_named
from egomem.records import Subject, key_of
from egomem.search.strategy import saved_subjects, subjects_of
from egomem.sources.photos.reference import MAX_PHOTOS, read_references
from egomem.store import Reader, Store

MAX_NAME_CHARS = 100
KEPT_ZOOM = 1.2  # only the thing is stored, with the margin that a search crops


def teach(
    name: str,
    photos: list[Path],
    box: Sequence[float] | None,
    store: Store,
    load: Callable[[], Models],
    *,
    place: bool,
) -> list[Subject]:
    named = thing_named(name) if len(name) <= MAX_NAME_CHARS else None
    if named is None:
        raise InputError(f'Give a name of up to {MAX_NAME_CHARS} characters, such as "my keys" or "garage".')
    if place and box is not None:
        raise InputError("A place is the whole photo. Leave out --box.")
    if not (references := read_references(photos, box)):
        raise InputError(f'Give at least one photo: egomem teach "{named.words}" PHOTO')
    store.check_usable()
    models, key = load(), key_of("place" if place else "thing", named.phrase)
    if place:
        boxed = [(each.pixels, (0.0, 0.0, 1.0, 1.0)) for each in references]
    else:
        # "my keys" helps to find the subject of a photo; "Rex" would only mislead.
        is_known = any(form in models.things for form in (named.head, f"{named.head}s"))
        boxed = subjects_of(references, named if is_known else None, models)
    with store.writing():
        taught = store.read(Reader.names).get(key)
        if (taught.photos if taught else 0) + len(boxed) > MAX_PHOTOS:
            raise InputError(
                f'"{named.words}" would be over the limit of {MAX_PHOTOS} photos. Forget the name with '
                "egomem forget --name, and teach it with the best ones."
            )
        if place:
            store.teach_place(key, named.words, models.scene.embed_pictures([pixels for pixels, _ in boxed]))
        else:
            store.teach_thing(key, named.words, [pictures.cut_out(*each, KEPT_ZOOM) for each in boxed])
    return saved_subjects(references, boxed, store)
