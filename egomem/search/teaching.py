"""Learn a name from photos, or a place's name from a moment of the footage."""

from collections.abc import Callable, Sequence

import numpy as np

from egomem import pictures
from egomem.errors import InputError
from egomem.models.bundle import Models
from egomem.query.thing import as_written
from egomem.records import KEPT_ZOOM, Example, Floats, Period, Pixels, RecordingRow, Subject
from egomem.search.scenes.rooms import TEACHING_REACH_S, views_of_room
from egomem.search.strategy import saved_subjects, subjects_of
from egomem.sources.photos.reference import Photo, read_references
from egomem.store import Reader, Store
from egomem.things.correcting import check_room_for, checked_name
from egomem.things.embedding import embed_photo
from egomem.things.meaning import full_key, wording_key

WHOLE = 0.0, 0.0, 1.0, 1.0
KEPT_PLACE_PX = 448  # of a place's photo, from which a later model makes its vector again


def teach_thing(
    name: str, photos: Sequence[Photo], box: Sequence[float] | None, store: Store, load: Callable[[], Models]
) -> list[Subject]:
    named = checked_name(name)
    if not (references := read_references(photos, box)):
        raise InputError(f'Give at least one photo: egomem teach "{named.name}" PHOTO')
    store.check_usable()
    models = load()
    key = store.read(lambda reader: full_key(named, reader, models))
    # "my keys" helps to find the subject of a photo; "Rex" would only mislead.
    is_known = any(form in models.things for form in (named.head, f"{named.head}s"))
    boxed = subjects_of(references, named if is_known else None, models)
    examples = [Example(key, as_written(name), looks=embed_photo(*each, models)) for each in boxed]
    with store.writing():
        check_room_for(len(boxed), key, Reader(store))
        store.add_correction(examples, [pictures.cut_out(*subject, KEPT_ZOOM) for subject in boxed])
    return saved_subjects(references, boxed, store)


def teach_place(
    name: str, photos: Sequence[Photo], store: Store, load: Callable[[], Models]
) -> list[Subject]:
    named = checked_name(name)
    if not (references := read_references(photos, None)):
        raise InputError(f'Give a photo or a moment: egomem teach --place "{named.name}" --at TIME')
    store.check_usable()
    views = [each.pixels for each in references]
    _add_views(name, load().scene.embed_pictures(views), store, views)
    return saved_subjects(references, [(each.pixels, WHOLE) for each in references], store)


def taught_from(recording: RecordingRow, offset_s: float) -> Period:
    """The footage that naming the place of that moment reads."""
    time = recording.timestamp_at(offset_s)
    return Period(time - TEACHING_REACH_S, time + TEACHING_REACH_S)


def teach_moment(
    name: str, recording: RecordingRow, offset_s: float, store: Store, load: Callable[[], Models]
) -> list[Subject]:
    """Name the place where the camera was. Returns the frame of that moment."""
    checked_name(name)
    models = load()

    def look(reader: Reader) -> tuple[Floats, Pixels]:
        views = views_of_room(recording, offset_s, reader, models)
        if not len(views) or reader.recording(recording.id).is_erased(offset_s):
            raise InputError(f"{recording.source.name}: no footage of that moment is stored. Choose another.")
        offsets_s = [frame.offset_s for frame in reader.frames(recording.stored)]
        return views, reader.picture(recording, min(offsets_s, key=lambda each: abs(each - offset_s)))

    while True:
        erasures = store.erasures()
        views, picture = store.read(look)
        with store.writing():
            if store.erasures() == erasures:  # or it may be of footage that has been forgotten meanwhile
                _add_views(name, views, store)
                return [Subject(recording.source, WHOLE, store.answers.save_picture("place", picture))]


def _add_views(name: str, scenes: Floats, store: Store, photos: Sequence[Pixels] = ()) -> None:
    """Those that the name has already are left out. A view from the footage keeps no picture."""
    key, words = wording_key(checked_name(name), "place"), as_written(name)
    with store.writing():
        reader = Reader(store)
        own = [each for each in reader.examples.get(key, []) if each.name == words and each.scene is not None]
        known = {each.scene.astype(np.float16).tobytes() for each in own if each.scene is not None}
        new = [row for row, scene in enumerate(scenes.astype(np.float16)) if scene.tobytes() not in known]
        check_room_for(len(new), key, reader)
        kept = [(pictures.shrunk(photos[row], KEPT_PLACE_PX), WHOLE) for row in new] if photos else []
        store.add_correction([Example(key, words, "place", scene=scenes[row]) for row in new], kept)
