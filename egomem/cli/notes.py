"""The commands for notes and taught names."""

from pathlib import Path
from typing import Annotated

import typer

from egomem.cli.console import say, say_json
from egomem.cli.options import (
    AfterOption,
    BeforeOption,
    BoxOption,
    JsonOption,
    MemoryOption,
    edges,
    open_memory,
)
from egomem.cli.reports import show_notes
from egomem.cli.terminal_pictures import show_picture
from egomem.wording import count, now, when

_KINDS = "observation, action or reflection"
_NO_NOTES = 'There are no such notes. Add one with: egomem note "put the passport in the top drawer"'
KindOption = Annotated[str | None, typer.Option("--kind", metavar="KIND", help=f"Only {_KINDS}.")]
LimitOption = Annotated[int, typer.Option(metavar="N", help="How many at most.")]


def note(
    context: typer.Context,
    text: Annotated[
        list[str], typer.Argument(metavar="TEXT", help='Such as "put the passport in the drawer".')
    ],
    at: Annotated[str | None, typer.Option(metavar="TIME", help="When it happened. Default: now.")] = None,
    importance: Annotated[int, typer.Option(metavar="1..10", help="Counts when notes are recalled.")] = 5,
    kind: Annotated[str, typer.Option("--kind", metavar="KIND", help=f"One of {_KINDS}.")] = "observation",
    as_json: JsonOption = False,
    memory: MemoryOption = None,
) -> None:
    """Write down what no camera saw."""
    stored = open_memory(context, memory).note(" ".join(text), at=at, importance=importance, kind=kind)
    if as_json:
        say_json(stored.to_dict())
    else:
        say(f"Noted {when(stored.time, now())}, as {stored.id}.")


def notes(
    context: typer.Context,
    kind: KindOption = None,
    after: AfterOption = None,
    before: BeforeOption = None,
    limit: LimitOption = 20,
    as_json: JsonOption = False,
    memory: MemoryOption = None,
) -> None:
    """List the latest notes."""
    found = open_memory(context, memory).notes(kind=kind, after=after, before=before, limit=limit)
    if as_json:
        say_json([each.to_dict() for each in found])
    elif found:
        show_notes(found)
    else:
        say(_NO_NOTES)


def recall(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="QUESTION", help="What the notes should be about.")],
    kind: KindOption = None,
    limit: LimitOption = 5,
    as_json: JsonOption = False,
    memory: MemoryOption = None,
) -> None:
    """Rank notes by relevance, recency and importance."""
    found = open_memory(context, memory).recall(" ".join(words), kind=kind, limit=limit)
    if as_json:
        say_json([each.to_dict() for each in found])
        return
    for each in found:
        say(f"{each.score:.2f}  {each.note.text}  ({when(each.note.time, now()).removeprefix('on ')})")
    if not found:
        say(_NO_NOTES)


def teach(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help='Such as "my keys".')] = None,
    photos: Annotated[
        list[Path] | None, typer.Argument(metavar="[PHOTO]...", help="Photos of it.", readable=False)
    ] = None,
    place: Annotated[bool, typer.Option("--place", help="The name is that of a place.")] = False,
    box: BoxOption = None,
    as_json: JsonOption = False,
    memory: MemoryOption = None,
) -> None:
    """Make a name mean one particular thing or place. With no name, list those that are taught."""
    opened = open_memory(context, memory)
    subjects = [] if name is None else opened.teach(name, photos or [], box=edges(box), place=place)
    names = opened.names()
    if as_json:
        say_json([each.to_dict() for each in names])
        return
    for subject in () if place else subjects:
        say(f"Using the boxed part of {subject.photo.name}: {subject.image}")
        show_picture(subject.image)
    for each in names:
        say(f'"{each.name}" is a {each.kind}, known from {count(each.photos, "photo")}.')
    if not names:
        say('Nothing has been taught. Try: egomem teach "my keys" photo.jpg')
