"""Choose the notes that are about what a question asks for."""

import re
from collections.abc import Callable, Collection

from egomem.models.bundle import Models
from egomem.models.cache import is_prepared
from egomem.query.english import DETERMINER, singular
from egomem.query.intent import Intent
from egomem.query.thing import plain
from egomem.records import Embed, ModelNames, Note, Period
from egomem.store import Reader
from egomem.things.meaning import listed_row, listed_thing_for

# A note is about a thing if it comes this close in meaning, or names it.
ABOUT_COSINE, NAMED_COSINE = 0.5, 0.15
MAX_NOTES = 3
# Each noun that is not a listed thing costs a run of a text model, so only these are read for other names.
MAX_NOTES_READ, MAX_UNLISTED_NOUNS = 200, 24

_NOT_A_NOUN = rf"{DETERMINER}|is|are|was|were|in|on|at|by|to|of|for|and|with|under|i|we"
_WORD = rf"(?!(?:{_NOT_A_NOUN}) )(\S+)"
_NOUNS = re.compile(rf"(?:^| (?:{DETERMINER}))(?= {_WORD} (?:{_WORD})?)")


def notes_about(
    intent: Intent,
    period: Period,
    recording_ids: Collection[str] | None,
    reader: Reader,
    embed: Embed,
    models: Callable[[], Models],
) -> list[Note]:
    """Newest first. With recordings, only what was said in those."""
    notes = [note for note in reader.notes() if period.holds(note.time.timestamp())]
    notes = [note for note in notes if recording_ids is None or note.recording_id in recording_ids]
    if not notes or not intent.subject:
        return []
    head = intent.thing.head if intent.thing else None
    by_other_names = _by_other_names(head, notes, models()) if head and _has_picture_models(reader) else set()
    about = [
        note
        for note, cosine in zip(notes, reader.note_cosines(notes, embed(intent.subject)), strict=True)
        if cosine >= ABOUT_COSINE
        or (cosine >= NAMED_COSINE and head and _names(note, head))
        or note.id in by_other_names
    ]
    return about[:MAX_NOTES]


def _names(note: Note, noun: str) -> bool:
    return any(singular(word) == noun for word in plain(note.text).split() if word[:2] == noun[:2])


def _by_other_names(noun: str, newest_first: list[Note], models: Models) -> set[str]:
    """Ids of the notes with another word for it. The notes' own model takes "specs" for a data sheet."""
    if (listed := listed_thing_for(noun, models)) is None:
        return set()
    notes = sorted(newest_first, key=lambda note: -note.importance)[:MAX_NOTES_READ]
    nouns_of = {note.id: _nouns(note) for note in notes}
    nouns = dict.fromkeys(each for own in nouns_of.values() for each in own if each != noun)
    known = [each for each in nouns if listed_row(each, models) is not None]
    unlisted = [each for each in nouns if each not in known]
    looked_up = known + unlisted[:MAX_UNLISTED_NOUNS]
    others = {each for each in looked_up if listed_thing_for(each, models) == listed}
    return {note_id for note_id, own in nouns_of.items() if others.intersection(own)}


def _nouns(note: Note) -> list[str]:
    """The words that may be: the first two of the note, and those after "my" or "the"."""
    pairs = _NOUNS.findall(f" {plain(note.text)} ")
    return [singular(word) for pair in pairs for word in pair if word]


def _has_picture_models(reader: Reader) -> bool:
    """A memory of notes alone is no reason to download them."""
    names = ModelNames.in_stamp(reader.folder.stamp() or {})
    return bool(reader.recordings) or is_prepared(names.scene)
