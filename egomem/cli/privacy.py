"""The commands that keep footage out of the memory."""

from typing import Annotated

import typer
from humanize import precisedelta

from egomem.cli import options
from egomem.cli.console import say
from egomem.cli.options import argument, open_memory, option
from egomem.query.times import parse_duration
from egomem.system.settings import Exclusions, change_settings, load_settings


def exclude(
    place: Annotated[list[str] | None, option("NAME", "A kind of room, or a place that you taught.")] = None,
    time: Annotated[list[str] | None, option("FROM-TO", "A time of each day, such as 22:00-07:00.")] = None,
    margin: Annotated[int | None, option("SECONDS", "Before and after a place. Default: 10.")] = None,
    faces: Annotated[bool | None, typer.Option("--faces/--no-faces", help="Blur faces.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Drop all earlier exclusions.")] = False,
    memory: options.Folder = None,
) -> None:
    """Show or add to what every later ingest keeps out."""
    earlier = Exclusions() if off else load_settings().exclude
    if place or time or off or margin is not None or faces is not None:
        places = [*earlier.places, *(open_memory(memory).checked_places(place) if place else [])]
        change_settings(
            "exclude",
            places=list(dict.fromkeys(places)),
            times=list(dict.fromkeys([*earlier.written_times, *(time or [])])),
            margin_s=earlier.margin_s if margin is None else margin,
            faces=earlier.faces if faces is None else faces,
        )
    now = load_settings().exclude
    around = f", with {now.margin_s} s before and after" if now.places else ""
    say(f"Places  {', '.join(now.places) or 'none'}{around}")
    say(f"Times   {', '.join(now.written_times) or 'none'}")
    say(f"Faces   {'blurred' if now.faces else 'kept'}")
    if now != Exclusions():
        say("What is stored already stays. Some frames of a place, and some faces, get through.")


def pause(
    length: Annotated[str | None, argument("[LENGTH]", "Such as 30m. Default: until resume.")] = None,
    memory: options.Folder = None,
) -> None:
    """Store nothing that is recorded from now on, whenever it is ingested."""
    open_memory(memory).pause(length)
    if length:
        say(f"Paused for {precisedelta(parse_duration(length))}.")
    else:
        say("Paused. End it with: egomem resume")


def resume(memory: options.Folder = None) -> None:
    """End a pause."""
    open_memory(memory).resume()
    say("What is recorded from now on is stored again.")
