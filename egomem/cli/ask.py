"""The commands that ask about footage."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from egomem.cli import options
from egomem.cli.answer import show_answer
from egomem.cli.console import show, warn
from egomem.cli.options import argument, edges, numbers, open_memory, option
from egomem.cli.reports import show_timeline
from egomem.settings import load_settings


def ask(
    words: Annotated[
        list[str] | None,
        argument("[QUESTION]", 'Such as "where are my keys" or "when did I open the fridge".'),
    ] = None,
    image: Annotated[
        list[Path] | None, option("PHOTO", "A photo of the thing. Repeat it for more views.")
    ] = None,
    box: options.Box = None,
    after: options.After = None,
    before: options.Before = None,
    every: Annotated[bool, typer.Option("--all", help="List every time, not only the last.")] = False,
    near: Annotated[str | None, option("X,Y", "Only what a robot saw from near here.")] = None,
    radius: Annotated[float | None, option("METRES", "For --near. Default: 2.")] = None,
    clip: Annotated[Path | None, option("OUT.mp4", "Save the moment as a video.")] = None,
    explain: Annotated[str | None, option("URL", "Also ask your own vision model, at this server.")] = None,
    open_picture: Annotated[bool, typer.Option("--open", help="Open the answer's picture.")] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Also list each sighting and guess, with its id and files.")
    ] = False,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Say when and where a thing was last seen. Exits with 1 when it is not sure, or never saw it."""
    opened = open_memory(memory)
    answer = opened.ask(
        " ".join(words or []),
        image=image,
        box=edges(box),
        after=after,
        before=before,
        all=every,
        near=numbers(near, "--near", "1.5,-2"),
        radius=radius,
        explain=load_settings().explain if explain is None else explain,
    )
    show(answer, as_json, partial(show_answer, verbose=verbose))
    if clip and answer.sightings:
        warn(f"Saved {opened.clip(answer.sightings[0], clip)}")
    elif clip:
        warn("There is no moment to save.")
    if open_picture and answer.sheet:
        typer.launch(str(answer.sheet))
    raise typer.Exit(0 if answer.status == "seen" else 1)


def timeline(
    day: Annotated[
        list[str] | None,
        argument("[DAY]", "Such as yesterday or 2024-07-01. Default: the last with anything."),
    ] = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Sum up a day, and list its episodes and notes."""
    found = open_memory(memory).timeline(" ".join(day) if day else None)
    show(found, as_json, show_timeline)
