"""The commands that put footage into the memory."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from egomem.cli.console import say_json, warn
from egomem.cli.options import JsonOption, MemoryOption, ZoneOption, open_memory
from egomem.cli.reports import show_ingest, show_recordings
from egomem.errors import IngestError, InputError
from egomem.memory import Memory

ModelOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="For a new memory: another OpenCLIP scene model, or a folder with one."
    ),
]
DeviceOption = Annotated[
    str, typer.Option(metavar="NAME", help="Where the models run: auto, cpu, cuda or mps.")
]
SpeechOption = Annotated[bool, typer.Option("--speech", help="Also turn what was said into notes.")]
DetectorOption = Annotated[
    Path | None, typer.Option(metavar="WEIGHTS.pt", help="Also run this Ultralytics model.", readable=False)
]
QualityOption = Annotated[
    str, typer.Option(metavar="NAME", help="fast, balanced, or thorough for small things.")
]


def ingest(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Videos, photos, ROS bags, or folders of them.", readable=False
        ),
    ],
    start: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the recording began, if its file is wrong.")
    ] = None,
    tz: ZoneOption = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what was found, and store nothing.")
    ] = False,
    speed: Annotated[
        float | None,
        typer.Option(metavar="N", help="Real seconds per second of video: 10 for a 10x time-lapse."),
    ] = None,
    gpx: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A GPX track that says where the camera was.", readable=False),
    ] = None,
    poses: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The camera's trajectory, as TUM or CSV.", readable=False),
    ] = None,
    topic: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Which camera of a bag. Repeat it for more.")
    ] = None,
    speech: SpeechOption = False,
    detector: DetectorOption = None,
    again: Annotated[bool, typer.Option("--again", help="Bring back footage that was forgotten.")] = False,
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
        report = opened.ingest(
            paths,
            start=start,
            tz=tz,
            speed=speed,
            gpx=gpx,
            poses=poses,
            topics=topic or (),
            speech=speech,
            detector=detector,
            quality=quality,
            again=again,
            dry_run=dry_run,
        )
    except IngestError as error:
        report = error.report
    except KeyboardInterrupt:
        warn("Stopped. What was stored is kept, and the same command goes on from there.")
        raise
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


def watch(
    context: typer.Context,
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE", help="A folder that is synced to, a webcam's number, or a stream's URL."
        ),
    ],
    settle: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long a file must stay unchanged.")
    ] = 20,
    tz: ZoneOption = None,
    speech: SpeechOption = False,
    detector: DetectorOption = None,
    quality: QualityOption = "balanced",
    model: ModelOption = None,
    device: DeviceOption = "auto",
    memory: MemoryOption = None,
) -> None:
    """Remember what arrives in a folder, or what a live camera sees, until Ctrl-C."""
    from egomem.sources.live.stream import is_camera

    opened, is_folder = open_memory(context, memory, model=model, device=device), os.path.isdir(source)  # noqa: PTH112
    with suppress(KeyboardInterrupt):
        if is_camera(source) and not is_folder:
            if speech or detector:
                raise InputError(
                    "--speech and --detector work on files, not on a live camera. Leave them out."
                )
            _follow(opened, source, quality)
            return
        if is_folder:
            warn(f"Watching {source}. Stop with Ctrl-C.")
        for report in opened.watch(
            source, tz=tz, speech=speech, detector=detector, quality=quality, settle_s=settle
        ):
            show_ingest(report)
            for failure in report.failures:
                warn(failure)


def _follow(memory: Memory, camera: str, quality: str) -> None:
    announced = None
    for recording in memory.follow(camera, quality=quality):
        if recording.id != announced:
            warn(f"Remembering {recording.source} as {(announced := recording.id)}. Stop with Ctrl-C.")
