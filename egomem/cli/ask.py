"""The commands that ask about footage."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from egomem.cli import options
from egomem.cli.answer import show_answer
from egomem.cli.console import show, warn
from egomem.cli.options import argument, edges, numbers, open_memory, option
from egomem.cli.reports import show_timeline
from egomem.errors import InputError
from egomem.memory import Memory
from egomem.records import Answer, Offer
from egomem.system.settings import load_settings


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
    recording: Annotated[str | None, option("RECORDING", "Search only this one.", "--recording")] = None,
    limit: Annotated[
        int | None, option("N", "How many ranked results. --verbose and --json list them.")
    ] = None,
    kind: Annotated[
        str | None, option("KIND", "What the words are: object, activity or scene.", "--kind")
    ] = None,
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
        recording=recording,
        limit=limit,
        kind=kind,
        explain=load_settings().explain if explain is None else explain,
    )
    _show(answer, opened, as_json, verbose)
    if clip and answer.sightings:
        warn(f"Saved {opened.clip(answer.sightings[0], clip)}")
    elif clip:
        warn("There is no moment to save.")
    if open_picture and answer.sheet:
        typer.launch(str(answer.sheet))
    raise typer.Exit(_exit_status(answer))


def pick(
    choice: Annotated[str, argument("NUMBER|none", "The number of the right close-up, or none.")],
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Say which picture of the last answer shows your thing, and get the new answer."""
    if not re.fullmatch(r"[0-9]{1,4}|(?i:none)", choice):
        raise InputError(f"{choice[:40]!r} is no picture's number. Write: egomem pick 3, or egomem pick none")
    opened = open_memory(memory)
    answer = opened.pick(opened.last_offer, int(choice) if choice.isdigit() else None)
    _show(answer, opened, as_json, verbose=False)
    raise typer.Exit(_exit_status(answer))


def _show(answer: Answer, memory: Memory, as_json: bool, verbose: bool) -> None:
    memory.last_offer = Offer.of(answer)
    show(answer, as_json, partial(show_answer, verbose=verbose))


def _exit_status(answer: Answer) -> int:
    return 0 if all(each.status == "seen" for each in (answer, *answer.also)) else 1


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
