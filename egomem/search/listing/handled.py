"""Answer "what did I put down" and "what did I hold at the fridge" with the things that were held."""

import numpy as np

from egomem.models.bundle import Models
from egomem.models.calibration import log_sum_exp
from egomem.query.intent import Intent
from egomem.query.thing import Thing
from egomem.records import Floats, ListedThing
from egomem.records.shown import MAX_CLOSEUPS
from egomem.search.footage import Footage
from egomem.search.listing.describing import MAX_ENDINGS, described, entries_in
from egomem.search.listing.inventory import Entry
from egomem.search.scenes.places import Places
from egomem.search.whereabouts.surroundings import is_container
from egomem.things.meaning import listed_thing_for

BEFORE_S, AFTER_S = 1.0, 5.0  # around a frame with the thing in hand, in which the landmark may be in view
BEHIND_THE_BEST = 2.0  # logits


def handled_things(intent: Intent, footage: Footage, places: Places, models: Models) -> list[ListedThing]:
    """Newest first. Of a container it also gives what was last seen in there, since hands hide much."""
    container = listed_thing_for(intent.thing.head, models) if intent.thing else None
    entries = entries_in(footage, places, models, handled_only=not is_container(container))
    if intent.thing and entries:
        entries = _near(intent.thing, entries, footage, models)
    newest_first = sorted(entries, key=lambda each: -each.find.time)
    held = [each for each in newest_first if each.held_at][: intent.limit or MAX_CLOSEUPS]
    unheld = [each for each in newest_first if not each.held_at][:MAX_ENDINGS]
    put_away = [each for each in described(unheld, footage, places, models) if each.inside == container]
    listed = sorted(
        [*put_away, *described(held, footage, places, models)], key=lambda each: -each.time.timestamp()
    )
    return listed[: intent.limit or MAX_CLOSEUPS]


def _near(landmark: Thing, entries: list[Entry], footage: Footage, models: Models) -> list[Entry]:
    _, wanted = models.embed_captions([landmark.phrase])

    def lead(scenes: Floats) -> Floats:
        return models.scene_scores(scenes, wanted)[:, 0] - log_sum_exp(models.listed_by_scene(scenes))

    leads = {each.span.recording.id: each for each in footage.reader.scenes(footage.spans, lead, hands=True)}

    def nearness(entry: Entry) -> float:
        best = -np.inf
        for recording_id, held_s in entry.held_at or [(entry.find.span.recording.id, entry.find.offset_s)]:
            if scenes := leads.get(recording_id):
                is_then = (scenes.offsets_s >= held_s - BEFORE_S) & (scenes.offsets_s <= held_s + AFTER_S)
                best = max(best, float(scenes.values[is_then].max(initial=-np.inf)))
        return best

    nearnesses = np.array(list(map(nearness, entries)))
    return [entries[row] for row in np.flatnonzero(nearnesses >= nearnesses.max() - BEHIND_THE_BEST)]
