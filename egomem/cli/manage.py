"""The commands that look after a memory."""

import sys
from typing import Annotated

import typer
from humanize import naturalsize

from egomem.cli.console import say, say_json, warn
from egomem.cli.options import AfterOption, BeforeOption, JsonOption, MemoryOption, ZoneOption, open_memory
from egomem.cli.reports import show_erasure, show_recordings
from egomem.errors import InputError
from egomem.records import Erasure, Retention
from egomem.wording import count

_RECORDING_HELP = "Its id, its path, or a folder for all that came from it."


def list_(context: typer.Context, as_json: JsonOption = False, memory: MemoryOption = None) -> None:
    """Show what is remembered."""
    recordings = open_memory(context, memory).recordings()
    if as_json:
        say_json([recording.to_dict() for recording in recordings])
    elif recordings:
        show_recordings(recordings)
    else:
        say("The memory is empty. Add footage with: egomem ingest VIDEO")


def retime(
    context: typer.Context,
    recording: Annotated[str, typer.Argument(metavar="RECORDING", help=_RECORDING_HELP)],
    start: Annotated[str | None, typer.Option(metavar="TIME", help="When it really began.")] = None,
    shift: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="How far to move it, such as -1h.")
    ] = None,
    tz: ZoneOption = None,
    as_json: JsonOption = False,
    memory: MemoryOption = None,
) -> None:
    """Correct a recording's clock."""
    changed = open_memory(context, memory).retime(recording, start=start, shift=shift, tz=tz)
    if as_json:
        say_json([each.to_dict() for each in changed])
    else:
        show_recordings(changed)


def forget(
    context: typer.Context,
    recording: Annotated[str | None, typer.Argument(metavar="[RECORDING]", help=_RECORDING_HELP)] = None,
    after: AfterOption = None,
    before: BeforeOption = None,
    older_than: Annotated[str | None, typer.Option(metavar="AGE", help="Such as 30d or 12h.")] = None,
    note: Annotated[str | None, typer.Option(metavar="ID", help="One note.")] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="A name that was taught.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    memory: MemoryOption = None,
) -> None:
    """Erase a recording, a time range, a note or a name, for good. The video files are not touched."""

    def confirm(erasure: Erasure) -> bool:
        say("This erases:")
        show_erasure(erasure)
        if not yes:
            print("Erase it for good? [y/N] ", end="", file=sys.stderr, flush=True)
            if not (reply := sys.stdin.readline()):
                raise InputError(
                    "\nNothing was erased, since nobody answered. To erase without asking, add --yes."
                )
            if reply.strip().lower() not in ("y", "yes"):
                warn("Nothing was erased.")
                raise typer.Exit(1)
        return True

    opened = open_memory(context, memory)
    erased = opened.forget(
        recording, after=after, before=before, older_than=older_than, note=note, name=name, confirm=confirm
    )
    parts = (erased.spans, "footage of ", "recording"), (erased.notes, "", "note"), (erased.names, "", "name")
    gone = " and ".join(f"{prefix}{count(len(items), noun)}" for items, prefix, noun in parts if items)
    say(f"Erased {gone}." if erased else "The memory has nothing from that time.")


def retention(
    context: typer.Context,
    days: Annotated[float | None, typer.Option(metavar="N", help="Keep this many days.")] = None,
    gigabytes: Annotated[
        float | None, typer.Option(metavar="N", help="Keep the memory below this size.")
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Keep everything.")] = False,
    memory: MemoryOption = None,
) -> None:
    """Show or set the rule that erases the oldest footage after each ingest."""
    opened = open_memory(context, memory)
    if off == (days is None and gigabytes is None):
        opened.retain(days=days, gigabytes=gigabytes)
    elif off:
        raise InputError("--off cannot go with a limit. Give one or the other.")
    say(f"The memory keeps {_kept(opened.retention)}.")


def doctor(context: typer.Context, as_json: JsonOption = False, memory: MemoryOption = None) -> None:
    """Check the models, the device, the disk and the memory. Exits with 2 if it finds a problem."""
    health = open_memory(context, memory).health()
    if as_json:
        say_json(health.to_dict())
    else:
        say(f"Memory   {health.path}")
        say(
            f"Footage  {count(health.recordings, 'recording')}: {health.pending} not fully ingested, "
            f"{health.sources_offline} whose file is gone or unplugged"
        )
        say(f"Keeps    {_kept(health.retention)}")
        for name, ready in health.models.items():
            say(
                f"Model    {name}: "
                f"{'ready' if ready else 'will be downloaded and prepared when it is needed'}"
            )
        say(f"Device   {health.device}")
        sizes = map(naturalsize, (health.memory_bytes, health.models_bytes, health.free_bytes))
        say("Disk     memory {}, prepared models {}, free {}".format(*sizes))
        for problem in health.problems or ("none found",):
            say(f"Damage   {problem}")
    if health.problems:
        raise typer.Exit(2)


def _kept(rule: Retention) -> str:
    days = f"the last {rule.days:g} days" if rule.days else ""
    size = f"at most {rule.gigabytes:g} GB" if rule.gigabytes else ""
    limits = " and ".join(limit for limit in (days, size) if limit)
    return f"{limits}, and erases the rest after each ingest" if limits else "everything"
