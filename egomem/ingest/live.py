"""Frames from a running camera. Each is committed at once, so that it can be asked about."""

import secrets
import threading
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from time import monotonic

from egomem.clock import local_zone
from egomem.ingest.describing import objects_in
from egomem.ingest.detection import look_at
from egomem.ingest.grouping import Grouper
from egomem.ingest.quality import Quality
from egomem.ingest.stillness import worth_keeping
from egomem.models.bundle import Models
from egomem.records import Batch, Frame, Recording
from egomem.sources.base import ID_CHARS
from egomem.sources.live.stream import Stream
from egomem.store.retention import apply_rule
from egomem.store.upkeep import tidy_when_due
from egomem.store.writer import Writer

RETENTION_EVERY_S = 3600.0
SPARSE_S = 2.0  # a frame this long after the last one gets every vector


class Live:
    """One camera. A new recording begins when its clock goes back, or when the old one is forgotten."""

    def __init__(self, writer: Writer, name: str, quality: Quality, run: str | None = None) -> None:
        self._writer, self._name, self.quality = writer, name, quality
        self.run = run or secrets.token_hex(ID_CHARS // 2)
        self._recording: Recording | None = None
        self._grouper: Grouper | None = None
        self._began = self._latest = 0.0  # seconds since 1970; `retime` may move the recording's own start
        self._retained_at = monotonic()
        self._lock = threading.Lock()

    def remember(self, frame: Frame, time: datetime, models: Models) -> Recording:
        at = time.timestamp()
        with self._lock:
            last = self._recording
            recording = last and self._writer.stored([last.id]).get(last.id)
            if not recording or recording.forgotten or at - self._latest < 1e-3:
                self._writer.put(recording := self._begin(frame, time))
                self._began = at
            # Its open objects are read again after forgetting, which may have taken some.
            if (
                not self._grouper
                or not last
                or (last.id, last.erased_s) != (recording.id, recording.erased_s)
            ):
                self._grouper = Grouper(
                    recording, self._writer.open_objects(recording, recording.stored_until_s)
                )
            slot = recording.frames if at - self._latest < SPARSE_S else 0
            frame = replace(frame, offset_s=round(at - self._began, 6))
            self._recording = (
                None  # after an error a new one begins, so that half a frame is never inside one
            )
            ((keyframe, detected),) = look_at([frame], [slot], models, self.quality)
            batch = Batch([keyframe]) + objects_in([detected], self._grouper, recording.id, models)
            stored = self._writer.append(recording, batch)
            self._recording, self._latest = recording, at
            tidy_when_due(self._writer)
            if monotonic() - self._retained_at > RETENTION_EVERY_S:
                apply_rule(self._writer)
                self._retained_at = monotonic()
            return stored

    def _begin(self, frame: Frame, time: datetime) -> Recording:
        height, width = frame.pixels.shape[:2]
        source = Path("live:" + self._name.replace("/", "_"))
        recording = Recording(
            secrets.token_hex(ID_CHARS // 2), source, time, "live", 0.0, (width, height), frame.gps
        )
        return replace(recording, complete=True, live=True, run=self.run)


def follow(stream: Stream, live: Live, models: Models) -> Iterator[Recording]:
    """The next frame is only taken when the last is stored, so none ever waits."""
    for kept in worth_keeping(stream.frames(live.quality.sampling), float):
        yield live.remember(kept.frame, datetime.fromtimestamp(kept.frame.offset_s, local_zone()), models)
