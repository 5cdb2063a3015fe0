"""Answer one question."""

from datetime import UTC, datetime

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Answer, Coverage, Recording, Reference, Subject
from egomem.search.by_photo import PhotoTarget, find_subject
from egomem.search.by_words import WordsTarget, colour_vectors
from egomem.search.footage import Footage, Stretch
from egomem.search.latest import find_latest
from egomem.search.places import place_vectors
from egomem.search.question import Question
from egomem.search.sightings import conclude
from egomem.search.views import Asked
from egomem.store.answers import save_answer_picture
from egomem.store.reader import Reader


def warm_up(models: Models) -> None:
    """Compute the vectors that every question needs, so that the first one is as quick as the rest."""
    _ = (
        models.things_for_regions,
        models.things_for_scene,
        models.scene_background,
        models.identity_background,
    )
    colour_vectors(models)
    place_vectors(models)


def answer(
    question: Question | None, references: list[Reference], stretch: Stretch, reader: Reader, models: Models
) -> Answer:
    models.preload(text=question is not None)
    footage = Footage(reader, stretch)
    until = max((each.stored_until for each in reader.recordings if each.frames), default=datetime.now(UTC))
    pending = sum(_pending(recording, stretch) for recording in reader.recordings)
    thing = question.thing if question else None
    if not footage.spans:
        coverage = Coverage(until, pending, has_footage=False)
        return Answer("not_seen", (), coverage, thing=thing, calibrated=models.calibrated)

    words = WordsTarget(question, models) if question else None
    boxed = [(each.pixels, each.box or find_subject(each.pixels, models, words)) for each in references]
    subjects = tuple(
        Subject(each.path, box, save_answer_picture(reader.folder, "photo", pictures.with_box(pixels, box)))
        for each, (pixels, box) in zip(references, boxed, strict=True)
    )
    target: Asked = words if words and not boxed else PhotoTarget(boxed, models)
    trail = find_latest(footage, target, models)
    status, sightings, later_guess = conclude(trail, footage, models)
    coverage = Coverage(until, pending, trail.searched_all)
    return Answer(status, sightings, coverage, later_guess, thing, subjects, models.calibrated)


def _pending(recording: Recording, stretch: Stretch) -> bool:
    return (
        not recording.complete
        and recording.stored_until.timestamp() <= stretch.last
        and recording.end.timestamp() >= stretch.first
    )
