"""The commands for notes, taught names, and saying yes or no to an object."""

from pathlib import Path
from typing import Annotated

import typer

from egomem.cli import options
from egomem.cli.console import say, show
from egomem.cli.options import argument, edges, open_memory, option
from egomem.cli.reports import show_notes
from egomem.cli.terminal_pictures import show_picture
from egomem.errors import InputError
from egomem.records import Name, Recalled
from egomem.wording import count, dated, now, when

_KINDS = "observation, action or reflection"
_NO_NOTES = 'There are no such notes. Add one with: egomem note "put the passport in the top drawer"'
Kind = Annotated[str | None, option("KIND", f"Only {_KINDS}.", "--kind")]
ObjectId = Annotated[str, argument("OBJECT_ID", "As `ask` and `things` show it.")]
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
    for each in found:
        say(f"{each.score:.2f}  {each.note.text}  ({dated(each.note.time, now())})")
    if not found:
        say(_NO_NOTES)


def teach(
    name: Annotated[str | None, argument("[NAME]", 'Such as "my keys".')] = None,
    photos: Annotated[list[Path] | None, argument("[PHOTO]...", "Photos of it.")] = None,
    place: Annotated[bool, typer.Option("--place", help="The name is that of a place.")] = False,
    at: Annotated[str | None, option("TIME", "With --place: name where you were at that time.")] = None,
    box: options.Box = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Make a name mean one particular thing or place. With no name, list those that are taught."""
    opened = open_memory(memory)
    if name is None and at is not None:
        raise InputError('Give the name of the place: egomem teach --place "study" --at TIME')
    subjects = [] if name is None else opened.teach(name, photos or [], box=edges(box), place=place, at=at)
    if not as_json and (at is not None or not place):
        for subject in subjects:
            part = "the stay around this moment" if place else "the boxed part"
            say(f"Using {part} of {subject.photo.name}: {subject.image}")
            show_picture(subject.image)
    show(opened.names(), as_json, _show_names)


def confirm(
    object_id: ObjectId,
    name: Annotated[str | None, option("NAME", "What you call it. Default: its kind.", "--as")] = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Say that an object is yours, so that its name means this one from now on."""
    show(open_memory(memory).confirm(object_id, name), as_json, _show_confirmed)


def _show_confirmed(name: Name) -> None:
    say(f'"{name.name}" now means this thing, known from {count(name.photos, "photo")}.')
    say(f'To undo that: egomem forget --name "{name.name}"')


def reject(
    object_id: ObjectId,
    undo: Annotated[bool, typer.Option("--undo", help="Offer it again.")] = False,
    memory: options.Folder = None,
) -> None:
    """Say that an object is not yours, so that it is never offered."""
    open_memory(memory).reject(object_id, undo=undo)
    if undo:
        say("That object can be offered again.")
    else:
        say(f"That object will not be offered again. To undo that: egomem reject {object_id} --undo")


def _show_names(names: list[Name]) -> None:
    for each in names:
        known_from = count(each.photos, "view" if each.kind == "place" else "photo")
        say(f'"{each.name}" is a {each.kind}, known from {known_from}.')
    if not names:
        say('Nothing has been taught. Try: egomem teach "my keys" photo.jpg')
