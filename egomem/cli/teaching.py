"""The commands that teach names, say yes or no to an object, and take that back."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from egomem.cli import numbered, options
from egomem.cli.console import say, show
from egomem.cli.options import argument, edges, open_memory, option
from egomem.cli.terminal_pictures import show_picture
from egomem.errors import InputError
from egomem.records import Correction, Name
from egomem.wording import correction_line, count, dated, now

ObjectId = Annotated[str, argument("OBJECT_ID", "As `ask --verbose` shows it, or a picture's number.")]


def teach(
    name: Annotated[str | None, argument("[NAME]", 'Such as "my keys".')] = None,
    photos: Annotated[list[Path] | None, argument("[PHOTO]...", "Photos of it.")] = None,
    place: Annotated[bool, typer.Option("--place", help="The name is that of a place.")] = False,
    at: Annotated[str | None, option("TIME", "With --place: name where you were at that time.")] = None,
    recording: Annotated[
        str | None, option("RECORDING", "The file or id in which --at is then an offset, such as 1:30.")
    ] = None,
    box: options.Box = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Make a name mean one particular thing or place. With no name, list those that are taught."""
    opened = open_memory(memory)
    if name is None and at is not None:
        raise InputError('Give the name of the place: egomem teach --place "study" --at TIME')
    moment = _offset_s(at) if recording and at else at
    subjects = []
    if name is not None:
        subjects = opened.teach(
            name, photos or [], box=edges(box), place=place, at=moment, recording=recording
        )
    if not as_json and (at is not None or not place):
        for subject in subjects:
            part = "the stay around this moment" if place else "the boxed part"
            say(f"Using {part} of {subject.photo_name}: {subject.image}")
            show_picture(subject.image)
    show(opened.names(), as_json, _show_names)


def _offset_s(text: str) -> float:
    if not re.fullmatch(r"([0-9]{1,4}:){0,2}[0-9]{1,6}(\.[0-9]+)?", text):
        raise InputError(f"With --recording, --at {text[:40]!r} must be an offset, such as 90 or 1:30.")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def confirm(
    object_id: ObjectId,
    name: Annotated[str | None, option("NAME", "What you call it. Default: its kind.", "--as")] = None,
    replace: Annotated[
        bool | None,
        typer.Option("--replace/--add", help="If the name means another thing: only this one, or both."),
    ] = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Say that an object is yours, so that its name means this one from now on."""
    opened, is_added = open_memory(memory), False

    def replaces(taken: Name) -> bool:
        nonlocal is_added
        is_added = not (_ask_to_replace(taken) if replace is None else replace)
        return not is_added

    names_before, corrections_before = opened.names(), opened.corrections()
    named = opened.confirm(numbered.object_meant(object_id, opened), name, replace=replaces)
    if as_json:
        show(named, as_json, print)
        return
    for old in {each.name for each in names_before} - {each.name for each in opened.names()}:
        say(f'"{old}" is renamed.')
    meaning = "both this thing and the earlier one" if is_added else "this thing"
    say(f'"{named.name}" now means {meaning}, known from {count(named.photos, "photo")}.')
    if opened.corrections()[:1] != corrections_before[:1]:
        say("To take that back: egomem undo")


def _ask_to_replace(taken: Name) -> bool:
    doubt = f'"{taken.name}" is the name of something that does not look the same.'
    if sys.stdin.isatty():
        return typer.confirm(f"{doubt} Replace that? With no, the name means both", err=True)
    raise InputError(f"{doubt} Give --replace to make it mean only this one, or --add to make it mean both.")


def corrections(as_json: options.Json = False, memory: options.Folder = None) -> None:
    """List all that you have taught, picked and rejected."""
    show(open_memory(memory).corrections(), as_json, _show_corrections)


def undo(
    correction_id: Annotated[
        str | None, argument("[ID]", "As `corrections` shows it. Default: the last.")
    ] = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Take a correction back."""
    undone = open_memory(memory).undo(correction_id)
    show(undone, as_json, lambda each: say(f"Taken back: {correction_line(each)}."))


def _show_corrections(listed: list[Correction]) -> None:
    for each in listed:
        say(f"{each.id}  {correction_line(each)}" + (f", {dated(each.time, now())}" if each.time else ""))
    say("To take one back: egomem undo ID" if listed else "Nothing has been taught, picked or rejected.")


def reject(
    object_id: ObjectId,
    undo: Annotated[bool, typer.Option("--undo", help="Offer it again.")] = False,
    memory: options.Folder = None,
) -> None:
    """Say that an object is not yours, so that it is never offered."""
    object_id = numbered.object_meant(object_id, opened := open_memory(memory))
    opened.reject(object_id, undo=undo)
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
