"""What a memory is told in words: notes, and the names of things and places."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, cast, get_args

from egomem.clock import local_zone
from egomem.errors import InputError
from egomem.memory.arguments import PathLike, Time, as_paths, time_range
from egomem.memory.base import Base, one_blas_thread
from egomem.query.thing import thing_named
from egomem.query.times import parse_time
from egomem.records import Name, Note, NoteKind, Recalled, Subject

if TYPE_CHECKING:
    from egomem.store.reader import Reader

MAX_NOTE_CHARS = 10_000
MAX_NAME_CHARS = 100


class Telling(Base):
    def note(
        self, text: str, *, at: Time | None = None, importance: int = 5, kind: str = "observation"
    ) -> Note:
        """Store words. `kind` is observation, action or reflection, and `importance` is from 1 to 10."""
        from egomem.store.notes import new_note_id, note_row
        from egomem.store.upkeep import tidy_when_due

        if importance not in range(1, 11):
            raise InputError(
                f"The importance {importance} is out of range. Give a whole number from 1 to 10."
            )
        time = datetime.now(local_zone()) if at is None else parse_time(at)
        note = Note(new_note_id(), _checked(text, "note"), time, _kind(kind), int(importance))
        self._folder.check_usable()
        row = note_row(note, self._embed_sentence(note.text))
        (writer := self._writer()).add("notes", [row])
        tidy_when_due(writer, "notes")
        return note

    def notes(
        self,
        *,
        kind: str | None = None,
        after: Time | None = None,
        before: Time | None = None,
        limit: int | None = None,
    ) -> list[Note]:
        """Newest first. Listing a note does not count as recalling it."""
        from egomem.store.notes import read_notes

        kinds, (first, last) = _kinds(kind), time_range(after, before)
        notes = [
            note
            for note in self._read(read_notes)
            if note.kind in kinds and (first or note.time) <= note.time <= (last or note.time)
        ]
        return notes[: _limit(limit)]

    def recall(self, question: str, *, kind: str | None = None, limit: int | None = 5) -> list[Recalled]:
        """The most relevant, recent and important notes, best first. Each then counts as recent again."""
        from egomem.search.notes import ranked
        from egomem.store.notes import cosines, mark_recalled, read_notes
        from egomem.store.upkeep import tidy_when_due

        words, kinds, count = _checked(question, "question"), _kinds(kind), _limit(limit)
        now = datetime.now(local_zone())

        def job(reader: "Reader") -> list[Recalled]:
            notes = [note for note in read_notes(reader) if note.kind in kinds]
            return ranked(notes, cosines(reader, notes, self._embed_sentence(words)), now) if notes else []

        if recalled := self._read(job)[:count]:
            mark_recalled(writer := self._writer(), [each.note for each in recalled], now)
            tidy_when_due(writer, "notes")
        return recalled

    def teach(
        self,
        name: str,
        photos: PathLike | Iterable[PathLike],
        *,
        box: Sequence[float] | None = None,
        place: bool = False,
    ) -> list[Subject]:
        """Make a name mean the very thing, or place, that the photos show. Returns the part used of each.

        Teaching a name again adds to its photos. `box` marks the thing in the first photo.
        """
        from egomem.search.teaching import teach
        from egomem.sources.photos.reference import read_references

        named = thing_named(name) if len(name) <= MAX_NAME_CHARS else None
        if named is None:
            raise InputError(
                f'Give a name of up to {MAX_NAME_CHARS} characters, such as "my keys" or "garage".'
            )
        if place and box is not None:
            raise InputError("A place is the whole photo. Leave out --box.")
        if not (references := read_references(as_paths(photos), box)):
            raise InputError(f'Give at least one photo: egomem teach "{named.words}" PHOTO')
        self._folder.check_usable()
        models = self._models("cpu")
        with one_blas_thread():
            return teach(named, references, models, self._writer(), place=place)

    def names(self) -> list[Name]:
        """What has been taught."""
        from egomem.store.taught import read_names

        return list(self._read(read_names).values())


def _checked(text: str, what: str) -> str:
    text = text.encode(errors="replace").decode().strip()  # a shell can pass bytes that are not text
    if not text:
        raise InputError(f"The {what} is empty. Give it in words, in quotes.")
    if len(text) > MAX_NOTE_CHARS:
        raise InputError(
            f"The {what} has {len(text)} characters, over the limit of {MAX_NOTE_CHARS}. Shorten it."
        )
    return text


def _kind(kind: str) -> NoteKind:
    if kind not in get_args(NoteKind):
        raise InputError(f"There is no kind of note {kind!r}. Use one of: {', '.join(get_args(NoteKind))}.")
    return cast(NoteKind, kind)


def _kinds(kind: str | None) -> tuple[NoteKind, ...]:
    return get_args(NoteKind) if kind is None else (_kind(kind),)


def _limit(limit: int | None) -> int | None:
    if limit is not None and limit < 1:
        raise InputError(f"The limit {limit} is out of range. Give 1 or more.")
    return limit
