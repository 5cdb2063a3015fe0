"""The commands that look after a memory."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from humanize import naturalsize, precisedelta

from egomem.cli import options
from egomem.cli.console import say, show, warn
from egomem.cli.options import argument, open_memory, option
from egomem.cli.reports import show_erasure, show_recordings
from egomem.errors import InputError
from egomem.query.times import parse_duration
from egomem.records import Erasure, Health, Retention
from egomem.wording import count

_RECORDING_HELP = "Its id, its path, or a folder for all that came from it."


def list_(as_json: options.Json = False, memory: options.Folder = None) -> None:
    """Show what is remembered."""
    recordings = open_memory(memory).recordings()
    show(recordings, as_json, show_recordings)
    if not recordings and not as_json:
        say("The memory is empty. Add footage with: egomem ingest VIDEO")


def retime(
    recording: Annotated[str, argument("RECORDING", _RECORDING_HELP)],
    start: Annotated[str | None, option("TIME", "When it really began.")] = None,
    shift: Annotated[str | None, option("LENGTH", "How far to move it, such as -1h.")] = None,
    tz: options.Zone = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Correct a recording's clock."""
    changed = open_memory(memory).retime(recording, start=start, shift=shift, tz=tz)
    show(changed, as_json, show_recordings)


def forget(
    recording: Annotated[str | None, argument("[RECORDING]", _RECORDING_HELP)] = None,
    after: options.After = None,
    before: options.Before = None,
    older_than: Annotated[str | None, option("AGE", "Such as 12h, 30d or 6mo. 6m is six minutes.")] = None,
    note: Annotated[str | None, option("ID", "One note.")] = None,
    name: Annotated[str | None, option("NAME", "A name that was taught.", "--name")] = None,
    kind: Annotated[str | None, option("KIND", "thing or place, for a name that is both.", "--kind")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    memory: options.Folder = None,
) -> None:
    """Erase a recording, a time range, a note or a name, for good. The video files are not touched."""

    def confirm(erasure: Erasure) -> bool:
        age = "" if older_than is None else f" what is older than {precisedelta(parse_duration(older_than))}"
        say(f"This erases{age}:")
        show_erasure(erasure)
        return yes or _user_agrees()

    opened = open_memory(memory)
    erased = opened.forget(
        recording,
        after=after,
        before=before,
        older_than=older_than,
        note=note,
        name=name,
        kind=kind,
        confirm=confirm,
    )
    parts = (erased.spans, "footage of ", "recording"), (erased.notes, "", "note"), (erased.names, "", "name")
    gone = " and ".join(f"{prefix}{count(len(items), noun)}" for items, prefix, noun in parts if items)
    say(f"Erased {gone}." if erased else "The memory has nothing from that time.")


def _user_agrees() -> bool:
    print("Erase it for good? [y/N] ", end="", file=sys.stderr, flush=True)
    if not (reply := sys.stdin.readline()):
        raise InputError("\nNothing was erased, since nobody answered. To erase without asking, add --yes.")
    if reply.strip().lower() not in ("y", "yes"):
        warn("Nothing was erased.")
        raise typer.Exit(1)
    return True


def retention(
    days: Annotated[float | None, option("N", "Keep this many days.")] = None,
    gigabytes: Annotated[float | None, option("N", "Keep the memory below this size.")] = None,
    thin_after: Annotated[float | None, option("DAYS", "Then keep only each thing's last sighting.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Keep everything.")] = False,
    memory: options.Folder = None,
) -> None:
    """Show or set the rule that erases the oldest footage after each ingest. Limits add up."""
    opened = open_memory(memory)
    has_limit = any(limit is not None for limit in (days, gigabytes, thin_after))
    if off and has_limit:
        raise InputError("--off cannot go with a limit. Give one or the other.")
    if off:
        opened.retain()
    elif has_limit:
        rule = opened.retention
        opened.retain(
            days=rule.days if days is None else days,
            gigabytes=rule.gigabytes if gigabytes is None else gigabytes,
            thin_after=rule.thin_after_days if thin_after is None else thin_after,
        )
    say(f"The memory keeps {_kept(opened.retention)}.")


def backup(file: Annotated[Path, argument("FILE", "A new file.")], memory: options.Folder = None) -> None:
    """Copy the memory into one file. An ingest may be running."""
    open_memory(memory).backup(file)
    say(f"Saved {file}. It is not encrypted, and keeps what you forget later.")


def restore(file: Annotated[Path, argument("FILE", "A backup.")], memory: options.Folder = None) -> None:
    """Check a backup, and make a memory of it. It never overwrites one."""
    opened = open_memory(memory)
    opened.restore(file)
    say(f"Restored {count(len(opened.recordings()), 'recording')} to {opened.path}.")


def upgrade(memory: options.Folder = None) -> None:
    """Describe again the footage that an earlier egomem stored. It can be stopped, and goes on from there."""
    open_memory(memory).upgrade()
    say("The memory is up to date.")


def doctor(
    repair: Annotated[bool, typer.Option("--repair", help="Keep all that can be read.")] = False,
    discard: Annotated[bool, typer.Option("--discard", help="Delete what repairs have set aside.")] = False,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Check the models, the device, the disk and the memory. Exits with 2 if it finds a problem."""
    health = open_memory(memory).health(repair=repair, discard=discard)
    show(health, as_json, _show_health)
    if health.problems:
        raise typer.Exit(2)


def _show_health(health: Health) -> None:
    offline = f"{health.sources_offline} whose file is gone or unplugged"
    say(f"Memory   {health.path}")
    say(f"Footage  {count(health.recordings, 'recording')}: {health.pending} not fully ingested, {offline}")
    say(f"Keeps    {_kept(health.retention)}")
    for name, ready in health.models.items():
        say(f"Model    {name}: {'ready' if ready else 'will be prepared when it is needed'}")
    say(f"Device   {health.device}")
    memory, models, free = map(naturalsize, (health.memory_bytes, health.models_bytes, health.free_bytes))
    say(f"Disk     memory {memory}, prepared models {models}, free {free}")
    for done in health.repairs:
        say(f"Repair   {done}")
    for problem in health.problems or ("none left" if health.repairs else "none found",):
        say(f"Damage   {problem}")


def _kept(rule: Retention) -> str:
    days = f"the last {rule.days:g} days" if rule.days else ""
    size = f"at most {rule.gigabytes:g} GB" if rule.gigabytes else ""
    limits = " and ".join(limit for limit in (days, size) if limit)
    kept = f"{limits}, and erases the rest after each ingest" if limits else "everything"
    days = f"{rule.thin_after_days:g} days" if rule.thin_after_days else ""
    return f"{kept}; but after {days} only the last sighting of each thing" if days else kept
