"""What the list of things returns."""

from dataclasses import dataclass
from pathlib import Path

from egomem.records.answers import Sighting

MAX_THINGS = 60  # in one list; each costs two pictures


@dataclass(frozen=True, kw_only=True)
class ListedThing(Sighting):
    """A thing's last sighting, with the name by which to ask for it."""

    name: str  # empty if egomem is not sure what to call it
    taught: bool = False  # the name is the user's, and means this very thing
    clearest: Path | None = None  # a close-up of its clearest view, which may be an earlier one
