"""Store one recording, in batches, from where it last stopped. Decoding, the models and writing overlap."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from itertools import islice

from egomem.ahead import map_ahead, read_ahead
from egomem.ingest.keyframes import to_keyframes
from egomem.ingest.quality import Quality
from egomem.ingest.stillness import Kept, worth_keeping
from egomem.models.bundle import Models
from egomem.records import Keyframe, Recording
from egomem.sources.base import Source
from egomem.store import upkeep
from egomem.store.writer import Writer

FRAMES_AHEAD = 4
GROUPS_AT_ONCE = 2  # one is in the models while the other is being compressed
GPU_GROUP = 16  # frames; the CPU gains nothing from batches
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
    batch: list[Keyframe] = []
    committed_at = time.monotonic()
    with closing(embedded(source, recording, models, quality)) as keyframes:
        for keyframe, resumable in keyframes:
            batch.append(keyframe)
            report(recording.work_s(keyframe.offset_s))
            if resumable and (len(batch) >= MAX_BATCH or time.monotonic() - committed_at > COMMIT_EVERY_S):
                if writer.append(recording.id, batch).forgotten:
                    break
                upkeep.tidy_when_due(writer)
                batch, committed_at = [], time.monotonic()
    duration_s = max(source.recording.duration_s, batch[-1].offset_s if batch else 0.0)
    return writer.append(recording.id, batch, complete=True, duration_s=duration_s)


def embedded(
    source: Source, recording: Recording, models: Models, quality: Quality
) -> Generator[tuple[Keyframe, bool], None, None]:
    """The keyframes that are not stored yet, and whether an ingest may stop after each."""
    resume_s = recording.stored_until_s
    sampled = source.frames(quality.sampling, resume_s or 0.0)
    frames = (frame for frame in sampled if not recording.is_erased(frame.offset_s))
    # Each photo was taken on purpose.
    kept = (
        (Kept(frame, True) for frame in frames)
        if recording.parts
        else worth_keeping(frames, recording.elapsed_s)
    )
    new = (each for each in kept if resume_s is None or each.frame.offset_s > resume_s)

    def embed(group: list[Kept]) -> list[tuple[Keyframe, bool]]:
        slots = [
            0 if recording.parts else quality.sampling.slot(recording, each.frame.offset_s) for each in group
        ]
        keyframes = to_keyframes([each.frame for each in group], slots, models, quality)
        return [(keyframe, each.is_reference) for keyframe, each in zip(keyframes, group, strict=True)]

    size = 1 if models.device == "cpu" else GPU_GROUP
    with closing(read_ahead(new, FRAMES_AHEAD)) as ahead:
        groups = iter(lambda: list(islice(ahead, size)), [])
        with closing(map_ahead(embed, groups, GROUPS_AT_ONCE, GROUPS_AT_ONCE + 1)) as results:
            for result in results:
                yield from result
