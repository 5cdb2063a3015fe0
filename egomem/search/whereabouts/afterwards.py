"""Where a thing may have gone, when it was last seen in a hand: the moments that follow."""

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import softmax
from egomem.models.vocabulary import caption, word_list
from egomem.records import Floats, Moment, Pixels, Span
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.scenes.places import Places, place_vectors
from egomem.search.scenes.rooms import place_at

LATER_S = 2.0, 5.0, 10.0
SLACK_S = 2.0
OPEN_SHARE = 0.6  # among all the places that a frame may show


def moments_after(find: Find, footage: Footage, places: Places, models: Models) -> tuple[Moment, ...]:
    """Within the footage that was searched."""
    recording, reader = find.span.recording, footage.reader
    last_s = min(
        recording.offset_after(recording.elapsed_s(find.offset_s) + LATER_S[-1] + SLACK_S),
        footage.span_of[recording.id].last_s,
    )
    later_s = [
        each.offset_s
        for each in reader.frames(Span(recording, find.offset_s, last_s))
        if each.offset_s > find.offset_s
    ]
    waits_s = np.array([recording.elapsed_s(each) - recording.elapsed_s(find.offset_s) for each in later_s])
    chosen_s = sorted({later_s[np.abs(waits_s - each).argmin()] for each in LATER_S}) if later_s else []

    def moment(offset_s: float) -> Moment:
        picture = footage.picture(recording, offset_s)
        image = reader.folder.answers.save_picture(
            f"{recording.id}-{round(offset_s * 1000)}", pictures.with_box(picture, None)
        )
        place = place_at(recording, offset_s, reader, places)
        return Moment(offset_s, recording.time_at(offset_s), place, image, _what_is_open(picture, models))

    return tuple(map(moment, chosen_s))


def open_vectors(models: Models) -> Floats:
    """Each thing open, and then each closed."""
    names = word_list("openables")
    return models.fixed_scene_texts(
        [caption(f"{state} {name}") for state in ("wide open", "closed") for name in names]
    )


def _what_is_open(picture: Pixels, models: Models) -> str | None:
    names, (scene,) = word_list("openables"), models.scene.embed_pictures([picture])
    texts = np.vstack([open_vectors(models), place_vectors(models)])
    shares = softmax(models.scene_scores(scene, texts))[: len(names)]
    return names[shares.argmax()] if shares.max() >= OPEN_SHARE else None
