"""What is remembered in words: notes, and names that a user has taught."""

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from egomem.records.as_json import Record
from egomem.records.footage import Floats, Span

NoteKind = Literal["observation", "action", "reflection"]
NOTE_DIMS = 384
HASH_CHARS = 16
Embed = Callable[[str], Floats]  # a note's or a question's vector


@dataclass(frozen=True)
class Note(Record):
    id: str
    text: str
    time: datetime
    kind: NoteKind = "observation"
    importance: int = 5
    recalled: datetime | None = None
    recording_id: str | None = None  # of speech, which keeps to its recording's clock
    offset_s: float | None = None
    end_s: float | None = None

    _not_in_json = "recalled", "end_s"

    def is_spoken_in(self, span: Span) -> bool:
        """Even in part."""
        overlaps = span.first_s <= (self.end_s or 0) and (self.offset_s or 0) <= span.last_s
        return self.recording_id == span.recording.id and (span.is_whole or overlaps)


@dataclass(frozen=True)
class Recalled:
    """A note, and the three parts of its score, each scaled from 0 to 1 over all candidates."""

    note: Note
    relevance: float
    recency: float
    importance: float
    cosine: float = 0.0  # of the question and the note, which is the relevance before it is scaled

    @property
    def score(self) -> float:
        return self.relevance + self.recency + self.importance

    def to_dict(self) -> dict[str, Any]:
        parts = {
            name: round(getattr(self, name), 4)
            for name in ("score", "relevance", "recency", "importance", "cosine")
        }
        return self.note.to_dict() | parts | {"given_importance": self.note.importance}


@dataclass(frozen=True)
class Name(Record):
    """A name that means one particular thing or place."""

    name: str
    kind: Literal["thing", "place"]
    photos: int


def new_note_id() -> str:
    return secrets.token_hex(4)


def key_of(kind: str, *parts: str | bytes) -> str:
    """What a name or a rejection is filed under, so that no user's word has to go into a filter."""
    digest = hashlib.sha256(kind.encode())
    for part in parts:
        digest.update(b"\0" + (part.encode(errors="replace") if isinstance(part, str) else part))
    return digest.hexdigest()[:HASH_CHARS]


def keys_agree(first: str, second: str) -> bool:
    """A thing's key is a hash of its wording and then one of its meaning. To share either is enough."""
    return bool(_hashes(first) & _hashes(second))


def _hashes(key: str) -> set[str]:
    return {key[at : at + HASH_CHARS] for at in range(0, len(key), HASH_CHARS)}
