"""What an ingest does after the frames, when asked to: transcribe speech, and run a user's detector.

Each pass notes on the recording how far it has come, so it resumes, and can be added to old recordings.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from egomem import pictures
from egomem.errors import InputError
from egomem.lazy import lazy_import
from egomem.models.runtime import choose_device
from egomem.progress import Progress
from egomem.records import Batch, Detection, Embed, IngestReport, Note, Recording, Span, new_note_id
from egomem.sources.base import fingerprint
from egomem.sources.video.clip import has_video
from egomem.sources.video.sound import has_sound, sound_pieces
from egomem.store import Store, tidy_when_due

detector_model = lazy_import("egomem.models.detector")
speech_model = lazy_import("egomem.models.speech")

SPEECH_IMPORTANCE = 3  # below a note that someone took the trouble to write
FRAMES_PER_COMMIT = 100
_TICK_S = 1e-4

# From a recording and the offset to resume after: batches, each with the offset up to which it is complete.
Pass = Callable[[Store, Recording, float], Iterator[tuple[Batch, float]]]


class Passes:
    def __init__(
        self, speech: bool, weights: Path | None, device: str, embed: Embed, progress: Progress
    ) -> None:
        """Loads the detector, so that a wrong file is refused before hours of ingest."""
        self._embed, self._progress = embed, progress
        self._passes: dict[str, Pass] = {"speech": self._listen} if speech else {}
        if weights:
            self._detector_id = fingerprint(weights)
            self._detector = detector_model.Detector(weights, choose_device(device))
            self._passes[self._detector_id] = self._detect

    def run(self, report: IngestReport, store: Store) -> IngestReport:
        for recording in reversed(report.recordings):
            try:
                for added in (
                    batch for name in self._passes for batch in self._run_pass(name, recording.id, store)
                ):
                    notes, detections = (
                        report.notes + len(added.speech),
                        report.detections + len(added.detections),
                    )
                    report = replace(report, notes=notes, detections=detections)
            except InputError as error:
                report = replace(report, failures=(*report.failures, str(error)))
        return report

    def _run_pass(self, name: str, recording_id: str, store: Store) -> Iterator[Batch]:
        """Yields what each commit added."""
        with store.lock(recording_id):
            recording = store.stored([recording_id])[recording_id]
            done_s = dict(recording.passes_s).get(name, -1.0)
            if recording.forgotten or done_s == math.inf:
                return
            label = "Listening" if name == "speech" else "Detecting"
            with self._progress.task(label, recording.duration_s, "seconds") as report:
                for batch, until_s in self._passes[name](store, recording, done_s):
                    now = store.append(
                        recording, batch, partial(Recording.with_pass, name=name, until_s=until_s)
                    )
                    tidy_when_due(store)
                    report(min(until_s, recording.duration_s))
                    yield batch.less_erased(now)

    @cached_property
    def _whisper(self) -> Any:
        return speech_model.SpeechModel(self._progress)

    def _listen(self, store: Store, recording: Recording, done_s: float) -> Iterator[tuple[Batch, float]]:
        store.delete_offsets(recording.id, done_s + _TICK_S, tables=["notes"])  # left by a crash
        if not has_video(recording) or not has_sound(recording.source):
            self._progress.message(f"{recording.source}: there is no sound to transcribe.")
            return
        for begin_s, sound in sound_pieces(recording.source, speech_model.SAMPLE_RATE):
            until_s = begin_s + len(sound) / speech_model.SAMPLE_RATE - 2 * _TICK_S
            if until_s > done_s + _TICK_S:
                speech = []
                for first_s, last_s, text in self._whisper.sentences(sound):
                    at_s = min(max(0.0, begin_s + first_s), until_s)
                    note = Note(new_note_id(), text, recording.time_at(at_s), importance=SPEECH_IMPORTANCE)
                    note = replace(note, recording_id=recording.id, offset_s=at_s, end_s=begin_s + last_s)
                    speech.append((note, self._embed(text)))
                yield Batch(speech=speech), until_s
        yield Batch(), math.inf

    def _detect(self, store: Store, recording: Recording, done_s: float) -> Iterator[tuple[Batch, float]]:
        store.drop_detections(recording.id, done_s + _TICK_S, self._detector_id)  # left by a crash
        rest = Span(recording, done_s + _TICK_S, recording.stored.last_s)
        for span in store.in_pieces(rest, FRAMES_PER_COMMIT):
            found = [
                Detection(recording.id, frame.offset_s, self._detector_id, *each)
                for frame in store.frames(span, "webp")
                for each in self._detector.detect(pictures.decode(frame.webp))
            ]
            yield Batch(detections=found), span.last_s
        if recording.complete:
            yield Batch(), math.inf
