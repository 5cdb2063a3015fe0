"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from egomem.cli.console import TerminalProgress
from egomem.errors import InputError
from egomem.memory import Memory

MemoryOption = Annotated[
    Path | None,
    typer.Option(
        "--memory",
        metavar="DIR",
        help="The memory's folder. Default: EGOMEM_MEMORY, else your user data folder.",
        readable=False,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
AfterOption = Annotated[
    str | None, typer.Option(metavar="TIME", help="Only from this time on, such as 'yesterday 18:00'.")
]
BeforeOption = Annotated[str | None, typer.Option(metavar="TIME", help="Only up to this time.")]
ZoneOption = Annotated[
    str | None,
    typer.Option(
        metavar="ZONE", help="The zone of the camera's clock, such as Europe/Berlin. Default: yours."
    ),
]
BoxOption = Annotated[
    str | None,
    typer.Option(metavar="L,T,R,B", help="Where the thing is in the first photo, in pixels or fractions."),
]


def numbers(text: str | None, option: str, example: str) -> list[float] | None:
    try:
        return (
            None if text is None else [float(each) for each in text.strip("[]() ").replace(",", " ").split()]
        )
    except ValueError:
        raise InputError(f"{option} {text!r} is not a list of numbers. Write it like {example}") from None


def edges(box: str | None) -> list[float] | None:
    return numbers(box, "--box", "0.2,0.3,0.6,0.8")


def open_memory(context: typer.Context, folder: Path | None, **options: Any) -> Memory:
    """`--memory` may stand before the command or after it."""
    return Memory(folder or context.obj, progress=TerminalProgress(), **options)
