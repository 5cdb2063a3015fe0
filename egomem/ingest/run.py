"""Ingest several sources, newest first: skip what is known, and let no bad file stop the rest."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from filelock import Timeout

from egomem.errors import InputError
from egomem.ingest.backfill import backfill
from egomem.ingest.pipeline import store_recording
from egomem.ingest.quality import Quality
from egomem.models.bundle import Models
from egomem.progress import Progress
from egomem.records import IngestReport, Recording, Span
from egomem.sources.base import Source, fingerprint
from egomem.sources.survey import Survey
from egomem.store import upkeep
from egomem.store.erase import erase, finish_erasing
from egomem.store.writer import Writer


class Job:
    def __init__(self, writer: Writer, quality: Quality, progress: Progress) -> None:
        self._writer, self._quality, self._progress = writer, quality, progress
        self._added: list[Recording] = []
        self._known: list[Recording] = []
        self._failures: list[str] = []

    def run(self, found: Survey, models: Callable[[], Models], *, again: bool) -> IngestReport:
        """With `again`, forgotten footage comes back."""
        finish_erasing(self._writer)
        unique = {source.recording.id: source for source in reversed(found.sources)}
        sources = sorted(unique.values(), key=lambda source: -source.recording.end.timestamp())
        if again:
            self._unforget([source.recording for source in sources])
        sources = self._register(sources)
        starts = {each.id: {"start": each.start, "start_from": each.start_from} for each in found.corrected}
        self._writer.update(starts, lambda each: replace(each, **starts[each.id]))  # type: ignore[arg-type]
        if sources:
            self._store_all(sources, models())
        return IngestReport(tuple(self._added), tuple(self._known), tuple(self._failures))

    def _unforget(self, recordings: list[Recording]) -> None:
        for recording in recordings:
            with self._writer.folder.lock(recording.id), self._writer.writing():
                stored = self._writer.stored([recording.id]).get(recording.id)
                if stored and stored.erased_s:
                    self._writer.remove(recording.id)

    def _register(self, sources: list[Source]) -> list[Source]:
        """List the recordings first, so that `ask` can say what is pending. Returns those to read."""
        with self._writer.writing():
            stored, changed, unfinished = self._writer.stored(), [], []
            for source in sources:
                new, old = source.recording, stored.get(source.recording.id)
                if old is None:
                    erased_s = [each for part in _cut_copies(new, stored) for each in part.erased_s]
                    changed.append(replace(new, erased_s=tuple(erased_s)))
                elif not old.forgotten and old.source != new.source and not _still_there(old):
                    changed.append(old := replace(old, source=new.source))
                if old and old.complete:
                    self._known.append(old)
                else:
                    unfinished.append(source)
                if old and not old.forgotten and new.start_from == "user" and new.start != old.start:
                    self._progress.message(
                        f"{new.source} keeps the start it has. Change it with: egomem retime"
                    )
            self._writer.put(*changed)
        return unfinished

    def _store_all(self, sources: list[Source], models: Models) -> None:
        done_s, busy = 0.0, []
        with self._progress.task("Remembering", sum(map(_work_s, sources)), "seconds") as report:
            # What another ingest is working on is left until last, and then waited for.
            for source in sources:
                try:
                    with self._writer.folder.lock(source.recording.id).acquire(blocking=False):
                        self._store(source, models, partial(_report_from, report, done_s))
                    report(done_s := done_s + _work_s(source))
                except Timeout:
                    busy.append(source)
            for source in busy:
                self._progress.message(f"Waiting for another ingest of {source.recording.source.name}.")
                with self._writer.folder.lock(source.recording.id):
                    self._store(source, models, partial(_report_from, report, done_s))
                report(done_s := done_s + _work_s(source))

    def _store(self, source: Source, models: Models, report: Callable[[float], None]) -> None:
        with self._writer.writing():
            if not self._writer.stored([source.recording.id]):  # another ingest gave up on it
                self._writer.put(source.recording)
            recording = self._writer.stored([source.recording.id])[source.recording.id]
        if recording.complete:
            self._known.append(recording)
            return
        if recording.lacks_objects:  # the new frames are grouped with them
            backfill([recording.id], self._writer, models, self._progress)
        try:
            recording = store_recording(source, recording, models, self._quality, self._writer, report)
        except InputError as error:
            self._failures.append(str(error))
            if not self._writer.stored([recording.id])[recording.id].frames and not recording.erased_s:
                self._writer.remove(recording.id)
        else:
            (self._known if recording.forgotten else self._added).append(recording)
            if copies := _cut_copies(recording, self._writer.stored()):
                erase(self._writer, [Span(each, 0, each.duration_s) for each in copies])
            upkeep.tidy_when_due(self._writer)
        for warning in source.warnings:
            self._progress.message(warning)


def _cut_copies(recording: Recording, stored: dict[str, Recording]) -> list[Recording]:
    """Recordings of this file's beginning, from when it was cut off or still being written."""
    copies = []
    for each in stored.values():
        if each.source.name == recording.source.name and 0 < each.file_bytes < recording.file_bytes:
            with suppress(InputError):
                if fingerprint(recording.source, each.file_bytes) == each.id:
                    copies.append(each)
    return copies


def _still_there(recording: Recording) -> bool:
    try:
        return recording.source.is_dir() or fingerprint(recording.source) in (recording.id, recording.run)
    except (InputError, OSError):
        return False


def _report_from(report: Callable[[float], None], done_s: float, offset_s: float) -> None:
    report(done_s + offset_s)


def _work_s(source: Source) -> float:
    return source.recording.work_s(source.recording.duration_s)
