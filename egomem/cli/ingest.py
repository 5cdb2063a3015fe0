"""The commands that put footage into the memory."""

import os
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from egomem.cli import options
from egomem.cli.console import show, warn
from egomem.cli.options import argument, open_memory, option
from egomem.cli.reports import show_ingest, show_recordings
from egomem.errors import IngestError, InputError
from egomem.system.lazy import lazy_import
from egomem.system.settings import load_settings

stream = lazy_import("egomem.sources.live.stream")

Model = Annotated[
    str | None, option("NAME", "For a new memory: another OpenCLIP scene model, or a folder with one.")
]
Device = Annotated[str, option("NAME", "Where the models run: auto, cpu, cuda or mps.")]
Speech = Annotated[bool, typer.Option("--speech", help="Also turn what was said into notes.")]
Detector = Annotated[Path | None, option("WEIGHTS.pt", "Also run this Ultralytics model.")]
LocalHeader = Annotated[
    bool, typer.Option("--local-header", help="The date in a video's header is in --tz, and not in UTC.")
]
Quality = Annotated[str | None, option("NAME", "fast, balanced (the default), or thorough for small things.")]


def ingest(
    paths: Annotated[list[Path], argument("PATH...", "Videos, photos, ROS bags, or folders of them.")],
    start: Annotated[str | None, option("TIME", "When the recording began, if its file is wrong.")] = None,
    tz: options.Zone = None,
    local_header: LocalHeader = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what was found, and store nothing.")
    ] = False,
    speed: Annotated[
        float | None, option("N", "Real seconds per second of video: 10 for a 10x time-lapse.")
    ] = None,
    gpx: Annotated[Path | None, option("FILE", "A GPX track that says where the camera was.")] = None,
    poses: Annotated[Path | None, option("FILE", "The camera's trajectory, as TUM or CSV.")] = None,
    up: Annotated[str | None, option("AXIS", "Which axis of --poses points up: z, y, -y or -z.")] = None,
    topic: Annotated[list[str] | None, option("NAME", "Which camera of a bag. Repeat it for more.")] = None,
    speech: Speech = False,
    detector: Detector = None,
    again: Annotated[
        bool,
        typer.Option(
            "--again", help="Read it anew: forgotten footage comes back, and excluded footage is erased."
        ),
    ] = False,
    quality: Quality = None,
    model: Model = None,
    device: Device = "auto",
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Remember what a camera saw."""
    began = time.monotonic()
    try:
        opened = open_memory(memory, model=model, device=device)
        report = opened.ingest(
            paths,
            start=start,
            tz=tz,
            local_header=local_header,
            speed=speed,
            gpx=gpx,
            poses=poses,
            up=up,
            topics=topic or (),
            speech=speech,
            detector=detector,
            quality=quality or load_settings().quality,
            again=again,
            dry_run=dry_run,
        )
    except IngestError as error:
        report = error.report
    except KeyboardInterrupt:
        warn("Stopped. What was stored is kept, and the same command goes on from there.")
        raise
    if as_json or dry_run:
        show(report.recordings, as_json, partial(show_recordings, stored=False))
    else:
        show_ingest(report, time.monotonic() - began)
    for failure in report.failures:
        warn(failure)
    if report.failures:
        raise typer.Exit(2)


def watch(
    source: Annotated[
        str, argument("SOURCE", "A folder that is synced to, a webcam's number, or a stream's URL.")
    ],
    settle: Annotated[float, option("SECONDS", "How long a file must stay unchanged.")] = 20,
    tz: options.Zone = None,
    local_header: LocalHeader = False,
    speech: Speech = False,
    detector: Detector = None,
    quality: Quality = None,
    model: Model = None,
    device: Device = "auto",
    memory: options.Folder = None,
) -> None:
    """Remember what arrives in a folder, or what a live camera sees, until Ctrl-C."""
    opened = open_memory(memory, model=model, device=device)
    is_folder = os.path.isdir(source)  # noqa: PTH112 - a Path raises on an address too long for a file name
    is_live = stream.is_camera(source) and not is_folder
    if is_live and (speech or detector):
        raise InputError("--speech and --detector work on files, not on a live camera. Leave them out.")
    quality = quality or load_settings().quality
    with suppress(KeyboardInterrupt):
        if is_live:
            announced = None
            for recording in opened.follow(source, quality=quality):
                if recording.id != announced:
                    announced = recording.id
                    warn(f"Remembering {recording.source} as {recording.id}. Stop with Ctrl-C.")
            return
        if is_folder:
            warn(f"Watching {source}. Stop with Ctrl-C.")
        for report in opened.watch(
            source,
            tz=tz,
            local_header=local_header,
            speech=speech,
            detector=detector,
            quality=quality,
            settle_s=settle,
        ):
            show_ingest(report)
            for failure in report.failures:
                warn(failure)
