"""Find what a deed was done with: of the things in a hand, the one whose moment looks most like the deed."""

from egomem.models.bundle import Models
from egomem.query.intent import Deed
from egomem.query.thing import Thing
from egomem.search.findings import Outcome
from egomem.search.footage import Footage


def find_handled(kind: Thing | None, deed: Deed, footage: Footage, models: Models) -> Outcome:
    return Outcome("unsure")
