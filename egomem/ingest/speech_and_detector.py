"""What an ingest does after the frames, when asked to: transcribe speech, and run a user's detector.

Each pass notes on the recording how far it has come, so it resumes, and can be added to old recordings.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

from egomem import pictures
from egomem.errors import InputError
from egomem.ingest.privacy import Privacy
from egomem.models.devices import choose_device
from egomem.records import (
    FINISHED,
    TICK_S,
    Batch,
    Detection,
    Embed,
    Floats,
    IngestReport,
    Note,
    RecordingRow,
    Span,
    new_note_id,
)
from egomem.sources.base import fingerprint
from egomem.sources.video.clip import has_video
from egomem.sources.video.sound import has_sound, sound_pieces
from egomem.store import Change, Store, tidy_when_due
from egomem.system.extras import require
from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress

detector_model = lazy_import("egomem.models.detector")
speech_model = lazy_import("egomem.models.speech")

SPEECH_IMPORTANCE = 3  # below a note that someone took the trouble to write
FRAMES_PER_COMMIT = 100

Commit = tuple[Batch, Change]


class Passes:
    def __init__(
        self, speech: bool, weights: Path | None, device: str, embed: Embed, progress: Progress
    ) -> None:
        """Loads the detector, so that a wrong file is refused before hours of ingest."""
        if speech:
            require("speech", "--speech")
        self._embed, self._progress = embed, progress
        self._speech = speech
        self._detector_id = fingerprint(weights) if weights else ""
        self._detector: Any = detector_model.Detector(weights, choose_device(device)) if weights else None

    def run(self, report: IngestReport, store: Store, privacy: Privacy) -> IngestReport:
        added, failures = Batch(), []
        for recording in reversed(report.recordings):
            try:
                for batch in self._run_on(recording.id, store, privacy):
                    added += batch
            except InputError as error:
                failures.append(str(error))
        report = replace(report, notes=len(added.speech), detections=len(added.detections))
        return replace(report, failures=(*report.failures, *failures))

    def _run_on(self, recording_id: str, store: Store, privacy: Privacy) -> Iterator[Batch]:
        """Yields what each commit added."""
        with store.lock(recording_id):
            recording = store.stored([recording_id])[recording_id]
            if recording.forgotten:
                return
            heard = self._listen(recording, store, privacy) if self._speech else ()
            detected = self._detect(recording, store) if self._detector else ()
            for batch, change in chain(heard, detected):
                yield batch.less_erased(store.append(recording, batch, change))
                tidy_when_due(store)

    @cached_property
    def _whisper(self) -> Any:
        return speech_model.SpeechModel(self._progress)

    def _listen(self, recording: RecordingRow, store: Store, privacy: Privacy) -> Iterator[Commit]:
        if (from_s := _next_s(recording, "speech")) == FINISHED:
            return
        store.delete_offsets(recording.id, from_s, tables=["notes"])  # left by a crash
        if not has_video(recording) or not has_sound(recording.source):
            self._progress.message(f"{recording.source}: there is no sound to transcribe.")
            return
        with self._progress.task("Listening", recording.duration_s, "seconds") as report:
            for begin_s, sound in sound_pieces(recording.source, speech_model.SAMPLE_RATE):
                until_s = begin_s + len(sound) / speech_model.SAMPLE_RATE - 2 * TICK_S
                if until_s > from_s:
                    heard = self._sentences_in(sound, Span(recording, begin_s, until_s))
                    speech = [self._note(*each) for each in heard if not privacy.excludes_any(each[0], store)]
                    yield Batch(speech=speech), _reaching("speech", until_s)
                report(min(until_s, recording.duration_s))
        yield Batch(), _reaching("speech", FINISHED)

    def _sentences_in(self, sound: Floats, span: Span) -> Iterator[tuple[Span, str]]:
        for first_s, last_s, text in self._whisper.sentences(sound):
            at_s = min(max(0.0, span.first_s + first_s), span.last_s)
            yield Span(span.recording, at_s, span.first_s + last_s), text

    def _note(self, spoken: Span, text: str) -> tuple[Note, Floats]:
        note = Note(
            new_note_id(), text, spoken.recording.time_at(spoken.first_s), importance=SPEECH_IMPORTANCE
        )
        note = replace(note, recording_id=spoken.recording.id, offset_s=spoken.first_s, end_s=spoken.last_s)
        return note, self._embed(text)

    def _detect(self, recording: RecordingRow, store: Store) -> Iterator[Commit]:
        if (from_s := _next_s(recording, self._detector_id)) == FINISHED:
            return
        store.drop_detections(recording.id, from_s, self._detector_id)  # left by a crash
        with self._progress.task("Detecting", recording.duration_s, "seconds") as report:
            for span in store.in_pieces(replace(recording.stored, first_s=from_s), FRAMES_PER_COMMIT):
                found = [
                    Detection(recording.id, frame.offset_s, self._detector_id, *each)
                    for frame in store.frames(span, "webp")
                    for each in self._detector.detect(pictures.decode(frame.webp))
                ]
                yield Batch(detections=found), _reaching(self._detector_id, span.last_s)
                report(span.last_s)
        if recording.complete:
            yield Batch(), _reaching(self._detector_id, FINISHED)


def _next_s(recording: RecordingRow, name: str) -> float:
    """The offset from which that pass goes on."""
    done_s = dict(recording.passes_s).get(name)
    return 0.0 if done_s is None else done_s + TICK_S


def _reaching(name: str, until_s: float) -> Change:
    return partial(RecordingRow.with_pass, name=name, until_s=until_s)
