"""Store one recording, in batches, from where it last stopped."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from egomem.ingest.keyframes import to_keyframe
from egomem.ingest.quality import Quality
from egomem.ingest.readahead import read_ahead
from egomem.models.bundle import Models
from egomem.records import Keyframe, Recording
from egomem.sources.base import Source
from egomem.store.writer import Writer

FRAMES_AHEAD = 4
COMMIT_EVERY_S = 10.0  # of work, which is the most that a crash can cost
MAX_BATCH = 256


def store_recording(
    source: Source,
    recording: Recording,
    models: Models,
    quality: Quality,
    writer: Writer,
    report: Callable[[float], None],
) -> Recording:
    """`report` is told each offset that has been reached."""
    writer.drop_uncommitted(recording)
    resume_s = recording.stored_until_s
    batch: list[Keyframe] = []
    committed_at = time.monotonic()
    with closing(read_ahead(source.frames(quality.sampling, resume_s or 0.0), FRAMES_AHEAD)) as frames:
        for frame in frames:
            if resume_s is not None and frame.offset_s <= resume_s:
                continue
            batch.append(to_keyframe(frame, models, quality))
            report(frame.offset_s)
            if len(batch) >= MAX_BATCH or time.monotonic() - committed_at > COMMIT_EVERY_S:
                recording = _commit(writer, recording, batch)
                batch, committed_at = [], time.monotonic()
    return _commit(writer, replace(recording, complete=True), batch)


def _commit(writer: Writer, recording: Recording, batch: list[Keyframe]) -> Recording:
    if batch:
        recording = replace(
            recording,
            stored_until_s=batch[-1].offset_s,
            duration_s=max(recording.duration_s, batch[-1].offset_s),
            frames=recording.frames + len(batch),
        )
    writer.append(recording, batch)
    return recording
