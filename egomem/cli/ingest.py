"""The commands that put footage into the memory."""

import time
from pathlib import Path
from typing import Annotated

import typer

from egomem.cli.console import say_json, warn
from egomem.cli.options import JsonOption, MemoryOption, ZoneOption, open_memory
from egomem.cli.show import show_ingest, show_recordings
from egomem.errors import IngestError

ModelOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="For a new memory: another OpenCLIP scene model, or a folder with one."
    ),
]
DeviceOption = Annotated[
    str, typer.Option(metavar="NAME", help="Where the models run: auto, cpu, cuda or mps.")
]
QualityOption = Annotated[
    str, typer.Option(metavar="NAME", help="balanced, or thorough for small things: much slower.")
]


def ingest(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Videos, photos, or folders of them.", readable=False),
    ],
    start: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the recording began, if its file is wrong.")
    ] = None,
    tz: ZoneOption = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what was found, and store nothing.")
    ] = False,
    quality: QualityOption = "balanced",
    model: ModelOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
    memory: MemoryOption = None,
) -> None:
    """Remember what a camera saw."""
    began = time.monotonic()
    try:
        opened = open_memory(context, memory, model=model, device=device)
        report = opened.ingest(paths, start=start, tz=tz, quality=quality, dry_run=dry_run)
    except IngestError as error:
        report = error.report
    if as_json:
        say_json([recording.to_dict() for recording in report.recordings])
    elif not dry_run:
        show_ingest(report, time.monotonic() - began)
    elif report.recordings:
        show_recordings(report.recordings, stored=False)
    for failure in report.failures:
        warn(failure)
    if report.failures:
        raise typer.Exit(2)
