"""Learn a name from photos."""

from egomem import pictures
from egomem.errors import InputError
from egomem.models.bundle import Models
from egomem.query.thing import Thing
from egomem.records import Reference, Subject
from egomem.search.strategy import saved_subjects, subjects_of
from egomem.sources.photos.reference import MAX_PHOTOS
from egomem.store.reader import Reader
from egomem.store.taught import key_of, place_row, thing_row
from egomem.store.writer import Writer

KEPT_ZOOM = 1.2  # only the thing is stored, with the margin that a search crops


def teach(
    named: Thing, references: list[Reference], models: Models, writer: Writer, *, place: bool
) -> list[Subject]:
    key = key_of("place" if place else "thing", named.phrase)
    if place:
        boxed = [(each.pixels, (0.0, 0.0, 1.0, 1.0)) for each in references]
        scenes = models.scene.embed_pictures([each.pixels for each in references])
        rows = [place_row(key, named.words, scene) for scene in scenes]
    else:
        # "my keys" helps to find the subject of a photo; "Rex" would only mislead.
        is_known = any(form in models.things for form in (named.head, f"{named.head}s"))
        boxed = subjects_of(references, named if is_known else None, models)
        rows = [
            thing_row(key, named.words, *pictures.cut_out(pixels, box, KEPT_ZOOM)) for pixels, box in boxed
        ]
    with writer.writing():
        if len(Reader(writer.folder).rows("names", ["key"], key)) + len(rows) > MAX_PHOTOS:
            raise InputError(
                f'"{named.words}" would be over the limit of {MAX_PHOTOS} photos. Forget the name with '
                "egomem forget --name, and teach it with the best ones."
            )
        writer.add("names", rows)
    return saved_subjects(references, boxed, writer.folder)
