"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from egomem.cli.console import TerminalProgress
from egomem.errors import InputError
from egomem.memory import Memory


def option(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    """`Memory` checks the paths, since its messages name the way out and typer's do not."""
    return typer.Option(*names, metavar=metavar, help=help, readable=False, **settings)


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, readable=False)


def _latest_folder(context: typer.Context, folder: Path | None) -> Any:
    """`--memory` may stand before the command or after it. A command inherits the program's `obj`."""
    context.obj = folder or context.obj
    return context.obj


_FOLDER_HELP = "The memory's folder. Default: EGOMEM_MEMORY, else your user data folder."
Folder = Annotated[Path | None, option("DIR", _FOLDER_HELP, "--memory", callback=_latest_folder)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
After = Annotated[str | None, option("TIME", "Only from this time on, such as 'yesterday 18:00'.")]
Before = Annotated[str | None, option("TIME", "Only up to this time.")]
Zone = Annotated[
    str | None, option("ZONE", "The zone of the camera's clock, such as Europe/Berlin. Default: yours.")
]
Box = Annotated[
    str | None, option("L,T,R,B", "Where the thing is in the first photo, in pixels or fractions.")
]


def numbers(text: str | None, option: str, example: str) -> list[float] | None:
    if text is None:
        return None
    try:
        return [float(each) for each in text.strip("[]() ").replace(",", " ").split()]
    except ValueError:
        raise InputError(f"{option} {text!r} is not a list of numbers. Write it like {example}") from None


def edges(box: str | None) -> list[float] | None:
    return numbers(box, "--box", "0.2,0.3,0.6,0.8")


def open_memory(folder: Path | None, **options: Any) -> Memory:
    return Memory(folder, progress=TerminalProgress(), **options)
