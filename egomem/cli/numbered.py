"""The numbers on the last sheet that the terminal showed, and the command that opens one."""

import re
from typing import Annotated

import typer

from egomem import wording
from egomem.cli import options
from egomem.cli.console import say
from egomem.cli.console import show as show_result
from egomem.cli.options import argument, open_memory
from egomem.cli.terminal_pictures import show_picture
from egomem.errors import InputError
from egomem.memory import Memory
from egomem.records import Offered, Sighting

NUMBER = re.compile(r"[0-9]{1,3}")  # an object's id has at least four digits


def show(
    number: Annotated[int, argument("NUMBER", "Of a picture in the last answer or list.")],
    open_picture: Annotated[bool, typer.Option("--open", help="Open the picture.")] = False,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Show the whole frame of a numbered picture, with its place and time. It teaches nothing."""
    opened = open_memory(memory)
    sighting = opened.show(_offered_as(number, opened))
    show_result(sighting, as_json, _show_sighting)
    if open_picture:
        typer.launch(str(sighting.image))


def _show_sighting(sighting: Sighting) -> None:
    where = ", ".join([wording.dated(sighting.time, wording.now()), *wording.whereabouts(sighting)])
    say(f"{where[0].upper()}{where[1:]}. From {sighting.source.name} at {wording.clock(sighting.offset_s)}.")
    show_picture(sighting.image)
    say(f"  {sighting.image}")


def _offered_as(number: int, memory: Memory) -> Offered:
    listed = memory.last_offer.listed
    if not 1 <= number <= len(listed):
        raise InputError(
            f"The last answer or list has no number {number}. It has {wording.count(len(listed), 'picture')}."
        )
    return listed[number - 1]


def object_meant(number_or_id: str, memory: Memory) -> str:
    if not NUMBER.fullmatch(number_or_id):
        return number_or_id
    if (object_id := _offered_as(int(number_or_id), memory).object_id) is None:
        raise InputError(f"Number {number_or_id} is a moment, and not a thing. Ask for the thing first.")
    return object_id
