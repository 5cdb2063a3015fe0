"""Questions that want more than a last sighting: what, which colour, how many, who, and where before."""

from dataclasses import replace

from egomem.models.bundle import Models
from egomem.query.intent import Intent
from egomem.query.thing import thing_named
from egomem.records import Reference
from egomem.search import strategy
from egomem.search.findings import Outcome
from egomem.search.footage import Footage
from egomem.search.replies.colours import with_colour
from egomem.search.replies.counts import with_count
from egomem.search.replies.handled import find_handled
from egomem.search.replies.rests import at_rest
from egomem.search.scenes.places import Places


def find(
    intent: Intent, references: list[Reference], footage: Footage, places: Places, models: Models
) -> Outcome:
    """In footage that is limited to the question's place already."""
    if intent.asks == "what" and intent.deed and footage.spans:
        return find_handled(intent.thing, intent.deed, footage, models)
    if intent.asks == "who" and not intent.thing:  # the wearer's own arms are a person too, but have no face
        intent = replace(intent, thing=thing_named("face"))
    outcome = strategy.find(intent, references, footage, places, models)
    if intent.asks == "colour" and intent.thing and outcome.finds and outcome.kind == "object":
        return with_colour(outcome, intent.thing, footage, models)
    if outcome.status != "seen" or outcome.kind != "object" or intent.which == "all" or not intent.thing:
        return outcome
    if intent.asks == "count" and not intent.beyond:
        return with_count(outcome, intent.thing, footage, models)
    if intent.side and intent.deed:
        return at_rest(outcome, intent, intent.deed, footage, models)
    return outcome
