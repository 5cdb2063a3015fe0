"""Write and list notes, and recall them as Generative Agents do (Park et al., 2023)."""

from datetime import datetime
from typing import cast, get_args

import numpy as np

from egomem.errors import InputError
from egomem.records import Embed, Note, NoteKind, Period, Recalled, new_note_id
from egomem.store import Reader, Store, tidy_when_due

MAX_CHARS = 10_000
DECAY_PER_HOUR = 0.995


def write(store: Store, text: str, time: datetime, kind: str, importance: int, embed: Embed) -> Note:
    if importance not in range(1, 11):
        raise InputError(f"The importance {importance} is out of range. Give a whole number from 1 to 10.")
    note = Note(new_note_id(), _checked(text, "note"), time, _kinds(kind)[0], int(importance))
    store.check_usable()
    store.add_note(note, embed(note.text))
    tidy_when_due(store, "notes")
    return note


def listed(store: Store, kind: str | None, period: Period, limit: int | None) -> list[Note]:
    kinds = _kinds(kind)
    notes = [note for note in store.read(Reader.notes) if note.kind in kinds]
    notes = [note for note in notes if period.holds(note.time.timestamp())]
    return notes[: _limit(limit)]


def recall(
    store: Store, question: str, kind: str | None, limit: int | None, now: datetime, embed: Embed
) -> list[Recalled]:
    words, kinds, count = _checked(question, "question"), _kinds(kind), _limit(limit)

    def rank_all(reader: Reader) -> list[Recalled]:
        notes = [note for note in reader.notes() if note.kind in kinds]
        return _ranked(notes, reader.note_cosines(notes, embed(words)), now) if notes else []

    recalled = store.read(rank_all)[:count]
    if recalled and not store.is_read_only:
        store.mark_recalled([each.note for each in recalled], now)
        tidy_when_due(store, "notes")
    return recalled


def _ranked(notes: list[Note], relevances: np.ndarray, now: datetime) -> list[Recalled]:
    last_used = np.array([(note.recalled or note.time).timestamp() for note in notes])
    hours = (now.timestamp() - last_used).clip(0) / 3600
    # Scaling takes out a common factor anyway, and without it the powers of old notes would all round to 0.
    recencies = DECAY_PER_HOUR ** (hours - hours.min())
    importances = np.array([note.importance for note in notes])
    scaled = map(_scaled, (relevances, recencies, importances))
    parts = zip(notes, *scaled, relevances.tolist(), strict=True)
    return sorted((Recalled(*each) for each in parts), key=lambda each: -each.score)


def _scaled(values: np.ndarray) -> list[float]:
    spread = float(np.ptp(values))
    return [float(value - values.min()) / spread if spread > 1e-9 else 0.5 for value in values]


def _checked(text: str, what: str) -> str:
    text = text.encode(errors="replace").decode().strip()  # a shell can pass bytes that are not text
    if not text:
        raise InputError(f"The {what} is empty. Give it in words, in quotes.")
    if len(text) > MAX_CHARS:
        raise InputError(f"The {what} has {len(text)} characters, over the limit of {MAX_CHARS}. Shorten it.")
    return text


def _kinds(kind: str | None) -> tuple[NoteKind, ...]:
    """That kind, or all."""
    if kind is not None and kind not in get_args(NoteKind):
        raise InputError(f"There is no kind of note {kind!r}. Use one of: {', '.join(get_args(NoteKind))}.")
    return get_args(NoteKind) if kind is None else (cast(NoteKind, kind),)


def _limit(limit: int | None) -> int | None:
    if limit is not None and limit < 1:
        raise InputError(f"The limit {limit} is out of range. Give 1 or more.")
    return limit
