"""The commands that list where everything is, and export it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from egomem import wording
from egomem.cli import options
from egomem.cli.answer import LIST_HINT, id_suffix, pose_line
from egomem.cli.console import say, show
from egomem.cli.options import argument, open_memory, option
from egomem.cli.terminal_pictures import show_picture, shows_pictures
from egomem.memory import Memory
from egomem.records import MAX_THINGS, Exported, ListedThing, Offer


def things(
    place: Annotated[str | None, option("NAME", "Only what was last seen in this room.")] = None,
    handled: Annotated[
        bool, typer.Option("--handled", help="Only what was in your hand, newest first.")
    ] = False,
    after: options.After = None,
    before: options.Before = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """List where things were last seen, with taught ones first."""
    opened = open_memory(memory)
    listed = opened.things(place, after, before, handled=handled)
    opened.last_offer = Offer.of_list(listed)
    show(listed, as_json, partial(_show_things, memory=opened, handled=handled))


def export(
    folder: Annotated[Path, argument("FOLDER", "A new or empty folder.")],
    per_class: Annotated[int | None, option("N", "Only this many varied examples of each thing.")] = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Write taught and confirmed things as an Ultralytics training set."""
    show(open_memory(memory).export(folder, per_class), as_json, _show_export)


def _show_export(done: Exported) -> None:
    things = wording.count(len(done.names), "thing")
    say(f"{things}, in {done.train} pictures to train on and {done.val} to check: {done.folder}")
    say("The boxes are egomem's own, so look through them before you train.")


def _show_things(listed: Sequence[ListedThing], memory: Memory, handled: bool) -> None:
    if not listed:
        say("No thing was seen clearly enough to list it. A question may still find it: egomem ask THING")
        return
    today, sheet = wording.now(), memory.sheet_of(listed, with_frames=handled)
    for number, thing in enumerate(listed, 1):
        say(f"{number:2}. {wording.thing_line(thing, today)}{id_suffix(thing)}")
        if thing.pose:
            say(f"    {pose_line(thing.pose)}")
    if not sheet.exists():
        say("The disk is full, so there is no picture.")
    elif shows_pictures():
        show_picture(sheet)
    else:
        say(f"  {sheet}")
    if len(listed) == MAX_THINGS:
        say(f"The list stops at {MAX_THINGS} things. --place and --before show others.")
    say(LIST_HINT)
