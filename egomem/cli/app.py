"""The `egomem` program: its commands, and how it ends."""

import io
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer

from egomem.cli import (
    ask,
    demo,
    devices,
    ego4d,
    ingest,
    manage,
    notes,
    numbered,
    options,
    privacy,
    serve,
    service,
    settings,
    teaching,
    things,
)
from egomem.cli.console import say, warn
from egomem.errors import EgomemError

FAILED, INTERRUPTED, PIPE_CLOSED = 2, 130, 141  # the last two as a shell reports those signals

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)

PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Start here": (ingest.ingest, ask.ask, numbered.show, ask.pick, demo.demo),
    "Look around": (things.things, serve.serve, ask.timeline),
    "Teach it": (teaching.teach, teaching.confirm, teaching.reject, teaching.corrections, teaching.undo),
    "Notes": (notes.note, notes.notes, notes.recall),
    "Cameras and agents": (ingest.watch, serve.mcp, things.export, ego4d.ego4d),
    "Always on": (devices.pair, devices.devices, devices.unpair, settings.settings),
    "Keep things out": (privacy.exclude, privacy.pause, privacy.resume, manage.forget, manage.retention),
    "Look after the memory": (
        manage.list_,
        manage.retime,
        manage.backup,
        manage.restore,
        manage.upgrade,
        manage.doctor,
    ),
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(command)
app.add_typer(service.app, name="service", rich_help_panel="Always on")


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"egomem {version('egomem')}")
        raise typer.Exit


@app.callback()
def _before_command(
    memory: options.Folder = None,
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """A private, local memory for wearable and robot cameras: ask where you last saw a thing."""


def main() -> None:
    """Status 1 is an answer, "not seen", so nothing but a command's own `typer.Exit` may give it."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal's encoding may lack a file name's letters
    try:
        app(prog_name="egomem")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except SystemExit as ending:
        gives_1 = ending.code == 1 or isinstance(ending.code, str)
        if not gives_1 or isinstance(ending.__context__, typer.Exit):
            raise
        _fail(ending.__context__ or ending)  # typer turns a closed pipe and any EOFError into 1
    except BaseException as error:  # a panic in a library that is written in Rust is no Exception
        _fail(error)


def _fail(error: BaseException) -> NoReturn:
    if isinstance(error, BrokenPipeError):  # as after `| head`, which is no news to the user
        sys.exit(PIPE_CLOSED)
    if isinstance(error, typer.Abort):
        error = error.__cause__ or error
    with suppress(OSError):  # standard error may be closed too, or on a full disk
        warn(str(error) if isinstance(error, EgomemError) else _unexpected(error))
    sys.exit(FAILED)


def _unexpected(error: BaseException) -> str:
    cause = traceback.format_exception_only(error)[0].splitlines()[0]
    origin = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"egomem stopped at an unexpected error: {cause} ({origin.filename}, line {origin.lineno}). "
        "`egomem doctor` looks for damage. If it finds none, please report this message."
    )
