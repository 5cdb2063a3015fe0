"""Values as the page shows them."""

from typing import Any

from egomem import wording
from egomem.records import Note


def shown_note(note: Note) -> dict[str, Any]:
    today = wording.now()
    return note.to_dict() | {
        "when": wording.when(note.time, today),
        "clock": f"{note.time.astimezone(today.tzinfo):%H:%M}",
    }
