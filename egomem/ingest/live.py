"""Frames from a running camera. Each is committed at once, so that it can be asked about."""

import math
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from egomem.errors import EgomemError
from egomem.ingest.describing import batch_of
from egomem.ingest.detection import look_at
from egomem.ingest.feed import Feed
from egomem.ingest.grouping import Grouper
from egomem.ingest.pieces import grouper_for
from egomem.ingest.privacy import Gate, Privacy
from egomem.ingest.quality import QUALITIES, Quality
from egomem.ingest.stillness import worth_keeping
from egomem.models import faces
from egomem.models.bundle import Models
from egomem.records import TICK_S, Batch, Floats, Frame, LatLon, RecordingRow
from egomem.sources.base import new_id
from egomem.sources.live.observed import checked_frame
from egomem.sources.live.stream import Stream
from egomem.store import Store, tidy_when_due
from egomem.system.clock import local_zone
from egomem.system.progress import Progress
from egomem.system.threads import one_blas_thread

RETENTION_EVERY_S, DAY_S = 3600.0, 86400.0
SPARSE_S = 2.0  # a frame this long after the last one gets every vector


class Cameras:
    """Those of one program. The ones that it observes with share a run, so their poses can be compared."""

    def __init__(
        self,
        store: Store,
        models: Callable[[], Models],
        privacy: Callable[[], Privacy],
        apply_retention: Callable[[], object],
    ) -> None:
        self._store, self._models, self._privacy, self._run = store, models, privacy, new_id()
        self._apply_retention = apply_retention
        self._retained_at = -math.inf  # a program may run for less than the hour
        self._observing: dict[str, _Camera] = {}
        self.close = weakref.finalize(self, _close_at_exit, store, self._observing)

    def observe(self, name: str, picture: Any, time: datetime, pose: Any, gps: LatLon | None) -> RecordingRow:
        quality = QUALITIES["balanced"]
        frame = checked_frame(picture, pose, gps, quality.sampling)
        camera = self._observing.setdefault(name, _Camera(self._store, name, quality, self._run))
        return self._remember(camera, frame, time)

    def feed(self, name: str, quality: Quality, queue: int) -> Feed:
        self._store.check_usable()
        self._models()
        camera = _Camera(self._store, name, quality, self._run)

        def remember(frame: Frame, time: datetime) -> int:
            self._remember(camera, frame, time)
            return camera.frames_stored

        return Feed(remember, camera.close, quality.sampling, queue)

    def follow(self, address: str, quality: Quality, progress: Progress) -> Iterator[RecordingRow]:
        """The next frame is only taken when the last is stored, so none ever waits."""
        self._models()
        with (
            Stream(address, progress) as stream,
            closing(_Camera(self._store, stream.name, quality, new_id())) as camera,
        ):
            for kept in worth_keeping(stream.frames(quality.sampling), float):
                time = datetime.fromtimestamp(kept.frame.offset_s, local_zone())
                yield self._remember(camera, kept.frame, time)

    def _remember(self, camera: "_Camera", frame: Frame, time: datetime) -> RecordingRow:
        stored = camera.remember(frame, time, self._models(), self._privacy())
        self.retain_when_due()
        return stored

    def retain_when_due(self) -> None:
        if monotonic() - self._retained_at > RETENTION_EVERY_S:
            self._retained_at = monotonic()
            self._apply_retention()

    def scene_of(self, picture: Any) -> Floats:
        """The vector of the whole frame, as it would be stored."""
        models = self._models()
        pixels = checked_frame(picture, None, None, QUALITIES["balanced"].sampling).pixels
        with one_blas_thread():
            pixels = faces.without_faces(pixels, models) if self._privacy().exclusions.faces else pixels
            return np.asarray(models.scene.embed_pictures([pixels])[0], np.float32)


class _Open(NamedTuple):
    """A recording that is still growing."""

    recording: RecordingRow
    grouper: Grouper
    gate: Gate


class _Camera:
    """A new recording begins when its clock goes back, or when the old one is forgotten.

    Only a recording that has ended can be thinned, so under that rule one begins each day too.
    """

    def __init__(self, store: Store, name: str, quality: Quality, run: str) -> None:
        self._store, self._name, self._quality, self._run = store, name, quality, run
        self._open: _Open | None = None
        self._began = self._latest = 0.0  # seconds since 1970; `retime` may move the recording's own start
        self._lock = threading.Lock()
        self.frames_stored = 0  # in all its recordings

    def remember(self, frame: Frame, time: datetime, models: Models, privacy: Privacy) -> RecordingRow:
        at = time.timestamp()
        with self._lock, one_blas_thread():
            if self._open and not self._goes_on(at):
                self._end()
            taken = self._resumed() or self._begin(frame, time)
            self._open = None  # after an error a new recording begins, so that none holds half a frame
            self._models, self._blurs_faces = models, privacy.exclusions.faces
            offset_s = round(at - self._began, 6)
            passed = taken.gate.push(replace(frame, offset_s=offset_s), privacy)
            stored = self._store_frames(taken, passed, offset_s, is_sparse=at - self._latest >= SPARSE_S)
            self._open = taken._replace(recording=taken.recording.with_private(taken.gate.gaps_s))
            self._latest = at
            return stored

    def close(self) -> int:
        """Store the frames that an excluded place's margin holds back. Returns `frames_stored`."""
        with self._lock, one_blas_thread():
            self._end()
        return self.frames_stored

    @property
    def holds_frames(self) -> bool:
        return bool(self._open and self._open.gate.is_holding)

    def _end(self) -> None:
        taken, self._open = self._resumed() if self.holds_frames else None, None
        if taken:
            self._store_frames(taken, taken.gate.rest(), taken.recording.duration_s, is_sparse=True)

    def _store_frames(
        self, taken: _Open, frames: list[Frame], until_s: float, *, is_sparse: bool
    ) -> RecordingRow:
        recording, grouper, gate = taken
        batch, slot = Batch(), 0 if is_sparse else recording.frames
        for frame in frames:
            looked_at = look_at([frame], [slot], self._models, self._quality, blur_faces=self._blurs_faces)
            batch += batch_of(looked_at, grouper, recording, self._models, self._quality)

        def seen_so_far(now: RecordingRow) -> RecordingRow:
            gps = next((each.gps for each in batch.less_erased(now).keyframes if each.offset_s == 0), now.gps)
            return replace(now, duration_s=until_s, gps=gps).with_private(gate.gaps_s)

        stored = self._store.append(recording, batch, seen_so_far)
        self.frames_stored += len(batch.keyframes)
        tidy_when_due(self._store)
        return stored

    def _goes_on(self, at: float) -> bool:
        is_a_new_day = at - self._began > DAY_S and self._store.retention().thin_after_days
        return at - self._latest >= 2 * TICK_S and not is_a_new_day

    def _resumed(self) -> _Open | None:
        if self._open is None:
            return None
        before, grouper, gate = self._open
        now = self._store.stored([before.id]).get(before.id)
        if now is None or now.forgotten or now.is_thinned:
            return None
        # Forgetting may have taken some of its open objects.
        return _Open(now, grouper if now.erased_s == before.erased_s else grouper_for(now, self._store), gate)

    def _begin(self, frame: Frame, time: datetime) -> _Open:
        height, width = frame.pixels.shape[:2]
        source = Path("live:" + self._name.replace("/", "_"))
        recording = RecordingRow(new_id(), source, time, "live", 0.0, (width, height))
        recording = replace(recording, complete=True, live=True, run=self._run, ingested=datetime.now(UTC))
        self._store.put(recording)
        self._began = time.timestamp()
        return _Open(recording, grouper_for(recording, self._store), Gate(recording))


def _close_at_exit(store: Store, cameras: dict[str, _Camera]) -> None:
    for camera in cameras.values():
        with suppress(EgomemError):
            if camera.holds_frames and store.stamp():  # the folder may have been a temporary one
                camera.close()
