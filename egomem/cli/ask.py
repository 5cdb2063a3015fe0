"""The `ask` command."""

from pathlib import Path
from typing import Annotated

import typer

from egomem.cli.console import say_json
from egomem.cli.options import AfterOption, BeforeOption, JsonOption, MemoryOption, open_memory
from egomem.cli.show import show_answer
from egomem.errors import InputError


def ask(
    context: typer.Context,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[QUESTION]", help='Such as "where are my keys".')
    ] = None,
    image: Annotated[
        list[Path] | None,
        typer.Option(metavar="PHOTO", help="A photo of the thing. Repeat it for more views.", readable=False),
    ] = None,
    box: Annotated[
        str | None,
        typer.Option(
            metavar="L,T,R,B", help="Where the thing is in the first photo, in pixels or fractions."
        ),
    ] = None,
    after: AfterOption = None,
    before: BeforeOption = None,
    open_picture: Annotated[bool, typer.Option("--open", help="Open the answer's picture.")] = False,
    as_json: JsonOption = False,
    memory: MemoryOption = None,
) -> None:
    """Say when and where a thing was last seen. Exits with 1 when it is not sure, or never saw it."""
    answer = open_memory(context, memory).ask(
        " ".join(words or []), image=image, box=_edges(box), after=after, before=before
    )
    if as_json:
        say_json(answer.to_dict())
    else:
        show_answer(answer)
    if open_picture and answer.sightings:
        typer.launch(str(answer.sightings[0].image))
    raise typer.Exit(0 if answer.status == "seen" else 1)


def _edges(box: str | None) -> list[float] | None:
    try:
        return None if box is None else [float(edge) for edge in box.strip("[]() ").replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--box {box!r} is not four numbers. Write it like 0.2,0.3,0.6,0.8.") from None
