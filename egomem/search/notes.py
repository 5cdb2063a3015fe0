"""Choose notes: those about a thing, and those that a memory stream would recall."""

from collections.abc import Callable
from datetime import datetime

import numpy as np

from egomem.query.english import singular
from egomem.query.intent import Intent
from egomem.query.thing import plain
from egomem.records import Floats, Note, Recalled
from egomem.search.footage import Stretch
from egomem.store.notes import cosines, read_notes
from egomem.store.reader import Reader

DECAY_PER_HOUR = 0.995
# A note is about a thing if it comes this close in meaning, or names it.
ABOUT_COSINE, NAMED_COSINE = 0.5, 0.15
MAX_NOTES = 3

Embed = Callable[[str], Floats]


def notes_about(intent: Intent, stretch: Stretch, reader: Reader, embed: Embed) -> list[Note]:
    """Newest first."""
    notes = [note for note in read_notes(reader) if stretch.first <= note.time.timestamp() <= stretch.last]
    if not notes or not intent.subject:
        return []
    about = [
        note
        for note, cosine in zip(notes, cosines(reader, notes, embed(intent.subject)), strict=True)
        if cosine >= ABOUT_COSINE
        or (cosine >= NAMED_COSINE and intent.thing and _names(note, intent.thing.head))
    ]
    return about[:MAX_NOTES]


def ranked(notes: list[Note], relevances: Floats, now: datetime) -> list[Recalled]:
    """Best first, as in the memory stream of Generative Agents (Park et al., 2023)."""
    hours = (
        np.array([now.timestamp() - (note.recalled or note.time).timestamp() for note in notes]).clip(0)
        / 3600
    )
    # Scaling takes out a common factor anyway, and without it the powers of old notes would all round to 0.
    parts = relevances, DECAY_PER_HOUR ** (hours - hours.min()), np.array([note.importance for note in notes])
    recalled = [Recalled(*each) for each in zip(notes, *map(_scaled, parts), strict=True)]
    return sorted(recalled, key=lambda each: -each.score)


def _scaled(values: np.ndarray) -> list[float]:
    spread = float(np.ptp(values))
    return [float(value - values.min()) / spread if spread > 1e-9 else 0.5 for value in values]


def _names(note: Note, noun: str) -> bool:
    return any(singular(word) == noun for word in plain(note.text).split() if word[:2] == noun[:2])
