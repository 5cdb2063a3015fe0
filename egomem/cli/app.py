"""The `egomem` program: its commands, and how it ends."""

import io
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer

from egomem.cli import ask, demo, ingest, manage, notes, options, serve, things
from egomem.cli.console import say, warn
from egomem.errors import EgomemError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)

PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Start here": (ingest.ingest, ask.ask, demo.demo),
    "Look around": (things.things, serve.serve, ask.timeline),
    "Tell it things": (notes.note, notes.notes, notes.recall, notes.teach, notes.confirm, notes.reject),
    "Cameras and agents": (ingest.watch, serve.mcp),
    "Look after the memory": (manage.list_, manage.retime, manage.forget, manage.retention, manage.doctor),
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(command)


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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal's encoding may lack a file name's letters
    try:
        app(prog_name="egomem")
    except EgomemError as error:
        warn(str(error))
        sys.exit(2)
