"""The `egomem` program: its commands, and how it ends."""

import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from egomem.cli import ask, demo, ingest, manage
from egomem.cli.console import say, warn
from egomem.cli.options import MemoryOption
from egomem.errors import EgomemError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

_MAIN, _MORE = "Remember and ask", "Look after the memory"
app.command(rich_help_panel=_MAIN)(ingest.ingest)
app.command(rich_help_panel=_MAIN)(ask.ask)
app.command(rich_help_panel=_MAIN)(ingest.watch)
app.command(rich_help_panel=_MAIN)(demo.demo)
app.command("list", rich_help_panel=_MORE)(manage.list_recordings)
for command in manage.retime, manage.forget, manage.retention, manage.doctor:
    app.command(rich_help_panel=_MORE)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"egomem {version('egomem')}")
        raise typer.Exit


@app.callback()
def _before_command(
    context: typer.Context,
    memory: MemoryOption = None,
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """A private, local memory for wearable and robot cameras: ask where you last saw a thing."""
    context.obj = memory


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal's encoding may lack a file name's letters
    try:
        app(prog_name="egomem")
    except EgomemError as error:
        warn(str(error))
        sys.exit(2)
