"""Ingest several sources: skip what is known, and let no bad file stop the rest."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from egomem.errors import InputError
from egomem.ingest.pipeline import store_recording
from egomem.ingest.quality import Quality
from egomem.models.bundle import Models
from egomem.progress import Progress
from egomem.records import IngestReport, Recording
from egomem.sources.base import Source
from egomem.store.reader import Reader
from egomem.store.writer import Writer


def ingest_sources(
    sources: list[Source], models: Models, quality: Quality, writer: Writer, progress: Progress
) -> IngestReport:
    added: list[Recording] = []
    known: list[Recording] = []
    failures: list[str] = []
    total_s = sum(_work_s(source) for source in sources)
    done_s = 0.0
    with progress.task("Remembering", total_s, "seconds") as report:
        for source in sources:
            with writer.folder.lock(source.recording.id):
                stored = {each.id: each for each in Reader(writer.folder).recordings}
                recording = stored.get(source.recording.id, source.recording)
                if recording.complete:
                    known.append(recording)
                else:
                    recording = replace(recording, source=source.recording.source)
                    try:
                        added.append(
                            store_recording(
                                source,
                                recording,
                                models,
                                quality,
                                writer,
                                partial(_report_from, report, done_s),
                            )
                        )
                    except InputError as error:
                        failures.append(str(error))
            for warning in source.warnings:
                progress.message(warning)
            done_s += _work_s(source)
            report(done_s)
    return IngestReport(tuple(added), tuple(known), tuple(failures))


def _report_from(report: Callable[[float], None], done_s: float, offset_s: float) -> None:
    report(done_s + offset_s)


def _work_s(source: Source) -> float:
    return max(1.0, source.recording.duration_s)
