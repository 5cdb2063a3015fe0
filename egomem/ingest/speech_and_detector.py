"""What an ingest does after the frames, when asked to: transcribe speech, and run a user's detector.

Each pass notes on the recording how far it has come, so it resumes, and can be added to old recordings.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lancedb.expr import col, lit

from egomem import pictures
from egomem.errors import InputError
from egomem.models.runtime import choose_device
from egomem.progress import Progress
from egomem.records import Detection, Floats, IngestReport, Note, Recording, Span
from egomem.sources.base import fingerprint
from egomem.sources.video.clip import has_video
from egomem.sources.video.sound import has_sound, sound_pieces
from egomem.store.notes import new_note_id, note_row
from egomem.store.reader import Reader, consistently
from egomem.store.upkeep import tidy_when_due
from egomem.store.writer import Writer, offsets_of

if TYPE_CHECKING:
    from egomem.models.speech import SpeechModel

SPEECH_IMPORTANCE = 3  # below a note that someone took the trouble to write
FRAMES_PER_COMMIT = 100
_TICK_S = 1e-4

Batches = Iterator[tuple[float, list[dict[str, Any]]]]  # rows, and the offset up to which they are complete


class Passes:
    def __init__(self, speech: bool, weights: Path | None, device: str, progress: Progress) -> None:
        """Loads the detector, so that a wrong file is refused before hours of ingest."""
        self._speech, self._progress = speech, progress
        self._detector_id = weights and fingerprint(weights)
        if weights:
            from egomem.models.detector import Detector

            self._detector = Detector(weights, choose_device(device))

    @cached_property
    def _whisper(self) -> "SpeechModel":
        from egomem.models.speech import SpeechModel

        return SpeechModel(self._progress)

    def run(self, report: IngestReport, writer: Writer, embed: Callable[[str], Floats]) -> IngestReport:
        notes, detections, failures = 0, 0, []
        for recording in reversed(report.recordings) if self._speech or self._detector_id else ():
            try:
                if self._speech:
                    notes += self._run_pass(
                        "speech", "notes", recording.id, writer, partial(self._heard, embed)
                    )
                if self._detector_id:
                    batches = partial(self._detected, writer)
                    detections += self._run_pass(
                        self._detector_id, "detections", recording.id, writer, batches
                    )
            except InputError as error:
                failures.append(str(error))
        return replace(report, notes=notes, detections=detections, failures=(*report.failures, *failures))

    def _run_pass(
        self,
        name: str,
        table: str,
        recording_id: str,
        writer: Writer,
        batches: Callable[[Recording, float], Batches],
    ) -> int:
        """Returns how many rows it added."""
        with writer.folder.lock(recording_id):
            recording = writer.stored([recording_id])[recording_id]
            done_s, added = dict(recording.passes_s).get(name, -1.0), 0
            if recording.forgotten or done_s == math.inf:
                return 0
            with writer.writing():  # rows that a crash left beyond the mark
                later = offsets_of(recording_id, done_s + _TICK_S, math.inf)
                writer.table(table).delete(
                    later if table == "notes" else later & (col("detector") == lit(name))
                )
            label = "Listening" if name == "speech" else "Detecting"
            with self._progress.task(label, recording.duration_s, "seconds") as report:
                for until_s, rows in batches(recording, done_s):
                    with writer.writing():
                        for now in writer.update([recording_id], lambda each: each):
                            writer.add(table, rows := [row for row in rows if not _is_erased(row, now)])
                            writer.put(now.with_pass(name, until_s))
                            added += len(rows)
                    tidy_when_due(writer)
                    report(min(until_s, recording.duration_s))
            return added

    def _heard(self, embed: Callable[[str], Floats], recording: Recording, done_s: float) -> Batches:
        from egomem.models.speech import SAMPLE_RATE

        if not has_video(recording) or not has_sound(recording.source):
            self._progress.message(f"{recording.source}: there is no sound to transcribe.")
            return
        for begin_s, sound in sound_pieces(recording.source, SAMPLE_RATE):
            until_s = begin_s + len(sound) / SAMPLE_RATE - 2 * _TICK_S
            if until_s > done_s + _TICK_S:
                rows = []
                for first_s, last_s, text in self._whisper.sentences(sound):
                    at_s = min(max(0.0, begin_s + first_s), until_s)
                    note = Note(new_note_id(), text, recording.time_at(at_s), importance=SPEECH_IMPORTANCE)
                    note = replace(note, recording_id=recording.id, offset_s=at_s, end_s=begin_s + last_s)
                    rows.append(note_row(note, embed(text)))
                yield until_s, rows
        yield math.inf, []

    def _detected(self, writer: Writer, recording: Recording, done_s: float) -> Batches:
        span = Span(recording, done_s + _TICK_S, recording.stored_until_s or 0)
        offsets_s = [
            each.offset_s for each in consistently(writer.folder, lambda reader: reader.moments(span))
        ]
        for at in range(0, len(offsets_s), FRAMES_PER_COMMIT):
            group = offsets_s[at : at + FRAMES_PER_COMMIT]
            stored = consistently(
                writer.folder, partial(Reader.pictures, span=Span(recording, group[0], group[-1]))
            )
            found = [
                Detection(recording.id, offset_s, self._detector_id or "", *each)
                for offset_s, webp in stored
                for each in self._detector.detect(pictures.decode(webp))
            ]
            yield group[-1], list(map(asdict, found))
        if recording.complete:
            yield math.inf, []


def _is_erased(row: dict[str, Any], recording: Recording) -> bool:
    first_s, last_s = row["offset_s"], row.get("end_s", row["offset_s"])
    return any(begin_s <= last_s and first_s <= end_s for begin_s, end_s in recording.erased_s)
