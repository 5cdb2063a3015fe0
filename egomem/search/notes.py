"""Choose the notes that are about what a question asks for."""

from egomem.query.english import singular
from egomem.query.intent import Intent
from egomem.query.thing import plain
from egomem.records import Embed, Note
from egomem.search.footage import Stretch
from egomem.store import Reader

# A note is about a thing if it comes this close in meaning, or names it.
ABOUT_COSINE, NAMED_COSINE = 0.5, 0.15
MAX_NOTES = 3


def notes_about(intent: Intent, stretch: Stretch, reader: Reader, embed: Embed) -> list[Note]:
    """Newest first."""
    notes = [note for note in reader.notes() if stretch.first <= note.time.timestamp() <= stretch.last]
    if not notes or not intent.subject:
        return []
    about = [
        note
        for note, cosine in zip(notes, reader.note_cosines(notes, embed(intent.subject)), strict=True)
        if cosine >= ABOUT_COSINE
        or (cosine >= NAMED_COSINE and intent.thing and _names(note, intent.thing.head))
    ]
    return about[:MAX_NOTES]


def _names(note: Note, noun: str) -> bool:
    return any(singular(word) == noun for word in plain(note.text).split() if word[:2] == noun[:2])
