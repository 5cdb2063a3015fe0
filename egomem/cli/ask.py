"""The commands that ask about footage."""

from pathlib import Path
from typing import Annotated

import typer

from egomem.cli.answer import show_answer
from egomem.cli.console import say_json, warn
from egomem.cli.options import (
    AfterOption,
    BeforeOption,
    BoxOption,
    JsonOption,
    MemoryOption,
    edges,
    numbers,
    open_memory,
)
from egomem.cli.reports import show_timeline


def ask(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[QUESTION]", help='Such as "where are my keys" or "when did I open the fridge".'
        ),
    ] = None,
    image: Annotated[
        list[Path] | None,
        typer.Option(metavar="PHOTO", help="A photo of the thing. Repeat it for more views.", readable=False),
    ] = None,
    box: BoxOption = None,
    after: AfterOption = None,
    before: BeforeOption = None,
    every: Annotated[bool, typer.Option("--all", help="List every time, not only the last.")] = False,
    near: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Only what a robot saw from near here.")
    ] = None,
    radius: Annotated[float | None, typer.Option(metavar="METRES", help="For --near. Default: 2.")] = None,
    clip: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Save the moment as a video.", readable=False)
    ] = None,
    open_picture: Annotated[bool, typer.Option("--open", help="Open the answer's picture.")] = False,
    as_json: JsonOption = False,
    memory: MemoryOption = None,
) -> None:
    """Say when and where a thing was last seen. Exits with 1 when it is not sure, or never saw it."""
    opened = open_memory(context, memory)
    answer = opened.ask(
        " ".join(words or []),
        image=image,
        box=edges(box),
        after=after,
        before=before,
        all=every,
        near=numbers(near, "--near", "1.5,-2"),
        radius=radius,
    )
    if as_json:
        say_json(answer.to_dict())
    else:
        show_answer(answer)
    if clip:
        warn(
            f"Saved {opened.clip(answer.sightings[0], clip)}"
            if answer.sightings
            else "There is no moment to save."
        )
    if open_picture and answer.sightings:
        typer.launch(str(answer.sightings[0].image))
    raise typer.Exit(0 if answer.status == "seen" else 1)


def timeline(
    context: typer.Context,
    day: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DAY]", help="Such as yesterday or 2024-07-01. Default: the last with anything."
        ),
    ] = None,
    as_json: JsonOption = False,
    memory: MemoryOption = None,
) -> None:
    """List a day as episodes with places, and its notes."""
    found = open_memory(context, memory).timeline(" ".join(day) if day else None)
    if as_json:
        say_json(found.to_dict())
    else:
        show_timeline(found)
