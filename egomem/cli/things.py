"""The commands that list where everything is, and export it."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from egomem import wording
from egomem.cli import options
from egomem.cli.answer import ID_HINT, id_suffix, pose_line
from egomem.cli.console import say, show
from egomem.cli.options import argument, open_memory, option
from egomem.cli.terminal_pictures import show_picture, shows_pictures
from egomem.records import MAX_THINGS, Exported, ListedThing
from egomem.system.lazy import lazy_import

if TYPE_CHECKING:
    from egomem.search import sheet
else:
    sheet = lazy_import("egomem.search.sheet")

PER_ROW = 5  # close-ups


def things(
    place: Annotated[str | None, option("NAME", "Only what was last seen in this room.")] = None,
    after: options.After = None,
    before: options.Before = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """List where things were last seen, with taught ones first."""
    show(open_memory(memory).things(place, after, before), as_json, show_things)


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


def show_things(listed: Sequence[ListedThing]) -> None:
    if not listed:
        say("No thing was seen clearly enough to list it. A question may still find it: egomem ask THING")
        return
    today = wording.now()
    for first in range(0, len(listed), PER_ROW):
        row = listed[first : first + PER_ROW]
        if shows_pictures():
            show_picture(sheet.numbered_row([each.closeup or each.image for each in row], first + 1))
        for number, thing in enumerate(row, first + 1):
            _show_thing(number, thing, today)
    if len(listed) == MAX_THINGS:
        say(f"The list stops at {MAX_THINGS} things. --place and --before show others.")
    say(ID_HINT)


def _show_thing(number: int, thing: ListedThing, today: datetime) -> None:
    mark = " (taught)" if thing.taught else " (handled)" if thing.handled else ""
    where = ", ".join([wording.dated(thing.time, today), *wording.whereabouts(thing)])
    say(f"{number:2}. {thing.name or '(no name yet)'}{mark}: {where}{id_suffix(thing)}")
    if thing.pose:
        say(f"    {pose_line(thing.pose)}")
    if not shows_pictures():
        say(f"    {thing.closeup}")
