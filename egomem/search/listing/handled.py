"""Answer "what did I put down" and "what did I hold at the fridge" with the things that were held."""

import numpy as np

from egomem.models.bundle import Models
from egomem.models.calibration import log_sum_exp
from egomem.query.intent import Intent
from egomem.query.thing import Thing
from egomem.records import Floats, ListedThing
from egomem.records.shown import MAX_CLOSEUPS
from egomem.search.footage import Footage
from egomem.search.listing.describing import described, entries_in
from egomem.search.listing.inventory import Entry
from egomem.search.scenes.places import Places

BEFORE_S, AFTER_S = 1.0, 5.0  # around a frame with the thing in hand, in which the landmark may be in view
BEHIND_THE_BEST = 2.0  # logits


def handled_things(intent: Intent, footage: Footage, places: Places, models: Models) -> list[ListedThing]:
    """Newest first."""
    entries = entries_in(footage, places, models, handled_only=True)
    if intent.thing and entries:
        entries = _held_near(intent.thing, entries, footage, models)
    newest_first = sorted(entries, key=lambda each: -each.find.time)
    return described(newest_first[: intent.limit or MAX_CLOSEUPS], footage, places, models)


def _held_near(landmark: Thing, entries: list[Entry], footage: Footage, models: Models) -> list[Entry]:
    _, wanted = models.embed_captions([landmark.phrase])

    def lead(scenes: Floats) -> Floats:
        return models.scene_scores(scenes, wanted)[:, 0] - log_sum_exp(models.listed_by_scene(scenes))

    leads = {each.span.recording.id: each for each in footage.reader.scenes(footage.spans, lead, hands=True)}

    def nearness(entry: Entry) -> float:
        best = -np.inf
        for recording_id, held_s in entry.held_at:
            if scenes := leads.get(recording_id):
                is_then = (scenes.offsets_s >= held_s - BEFORE_S) & (scenes.offsets_s <= held_s + AFTER_S)
                best = max(best, float(scenes.values[is_then].max(initial=-np.inf)))
        return best

    nearnesses = np.array(list(map(nearness, entries)))
    return [entries[row] for row in np.flatnonzero(nearnesses >= nearnesses.max() - BEHIND_THE_BEST)]
