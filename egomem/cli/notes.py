"""The commands for notes."""

from typing import Annotated

from egomem.cli import options
from egomem.cli.console import say, show
from egomem.cli.options import argument, open_memory, option
from egomem.cli.reports import show_notes
from egomem.records import Recalled
from egomem.wording import dated, now, recall_caveat, when

_KINDS = "observation, action or reflection"
_NO_NOTES = 'There are no such notes. Add one with: egomem note "put the passport in the top drawer"'
Kind = Annotated[str | None, option("KIND", f"Only {_KINDS}.", "--kind")]
Limit = Annotated[int, option("N", "How many at most.")]


def note(
    text: Annotated[list[str], argument("TEXT", 'Such as "put the passport in the drawer".')],
    at: Annotated[str | None, option("TIME", "When it happened. Default: now.")] = None,
    importance: Annotated[int, option("1..10", "Counts when notes are recalled.")] = 5,
    kind: Annotated[str, option("KIND", f"One of {_KINDS}.", "--kind")] = "observation",
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Write down what no camera saw."""
    stored = open_memory(memory).note(" ".join(text), at=at, importance=importance, kind=kind)
    show(stored, as_json, lambda note: say(f"Noted {when(note.time, now())}, as {note.id}."))


def notes(
    kind: Kind = None,
    after: options.After = None,
    before: options.Before = None,
    limit: Limit = 20,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """List the latest notes."""
    found = open_memory(memory).notes(kind=kind, after=after, before=before, limit=limit)
    show(found, as_json, show_notes)
    if not found and not as_json:
        say(_NO_NOTES)


def recall(
    words: Annotated[list[str], argument("QUESTION", "What the notes should be about.")],
    kind: Kind = None,
    limit: Limit = 5,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Rank notes by relevance, recency and importance."""
    found = open_memory(memory).recall(" ".join(words), kind=kind, limit=limit)
    show(found, as_json, _show_recalled)


def _show_recalled(found: list[Recalled]) -> None:
    if caveat := recall_caveat(found):
        say(caveat)
    for each in found:
        say(f"{each.score:.2f}  {each.note.text}  ({dated(each.note.time, now())})")
    if not found:
        say(_NO_NOTES)
