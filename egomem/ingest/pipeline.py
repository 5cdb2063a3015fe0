"""Store one recording, in batches, from where it last stopped."""

import time
from collections.abc import Callable
from contextlib import closing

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
    """`report` is told how much of the recording's work is done."""
    writer.drop_uncommitted(recording)
    resume_s = recording.stored_until_s
    batch: list[Keyframe] = []
    committed_at = time.monotonic()
    with closing(read_ahead(source.frames(quality.sampling, resume_s or 0.0), FRAMES_AHEAD)) as frames:
        for frame in frames:
            if (resume_s is not None and frame.offset_s <= resume_s) or recording.is_erased(frame.offset_s):
                continue
            batch.append(to_keyframe(frame, models, quality))
            report(recording.work_s(frame.offset_s))
            if len(batch) >= MAX_BATCH or time.monotonic() - committed_at > COMMIT_EVERY_S:
                recording = writer.append(recording.id, batch)
                batch, committed_at = [], time.monotonic()
    with writer.writing():
        recording = writer.append(recording.id, batch)
        duration_s = max(source.recording.duration_s, recording.stored_until_s or 0.0)
        return writer.append(recording.id, [], complete=True, duration_s=duration_s)
