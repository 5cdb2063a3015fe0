"""Store one recording, in batches, from where it last stopped. Decoding, the models and writing overlap."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from itertools import islice

from egomem.ingest.describing import objects_in
from egomem.ingest.detection import Detected, look_at
from egomem.ingest.grouping import Grouper
from egomem.ingest.quality import Quality
from egomem.ingest.stillness import Kept, worth_keeping
from egomem.models.bundle import Models
from egomem.records import Batch, Exemplars, Keyframe, Recording
from egomem.sources.base import Source
from egomem.store import upkeep
from egomem.store.writer import Writer
from egomem.threads import map_ahead, read_ahead

FRAMES_AHEAD = 4
GROUPS_AT_ONCE = 2  # one is in the models while the other is being compressed
GPU_GROUP = 16  # frames; the CPU gains nothing from batches
BATCH_FRAMES = 16  # an object's exemplar is the clearest of its views in its first batch
COMMIT_EVERY_S = 10.0  # of work, which is the most that a crash can cost
MAX_COMMIT_FRAMES = 256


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
    still_open = writer.open_objects(recording, recording.stored_until_s)
    waiting, committed_at, last_s = Batch(), time.monotonic(), 0.0
    with closing(batches(source, recording, still_open, models, quality)) as new:
        for batch in new:
            waiting += batch
            last_s = batch.keyframes[-1].offset_s
            report(recording.work_s(last_s))
            overdue = time.monotonic() - committed_at > COMMIT_EVERY_S
            if overdue or len(waiting.keyframes) >= MAX_COMMIT_FRAMES:
                stored = writer.append(recording, waiting)
                if stored.forgotten:
                    return stored
                upkeep.tidy_when_due(writer)
                waiting, committed_at = Batch(), time.monotonic()
    duration_s = max(source.recording.duration_s, last_s)
    return writer.append(recording, waiting, lambda now: replace(now, complete=True, duration_s=duration_s))


def batches(
    source: Source, recording: Recording, still_open: Exemplars, models: Models, quality: Quality
) -> Generator[Batch, None, None]:
    """What is not stored yet. This knows no store, and an ingest may stop after any batch."""
    grouper = Grouper(recording, still_open)
    keyframes: list[Keyframe] = []
    detected: list[Detected] = []
    with closing(_looked_at(source, recording, models, quality)) as frames:
        for keyframe, regions, resumable in frames:
            keyframes.append(keyframe)
            detected.append(regions)
            if resumable and len(keyframes) >= BATCH_FRAMES:
                yield Batch(keyframes) + objects_in(detected, grouper, recording.id, models)
                keyframes, detected = [], []
    if keyframes:
        yield Batch(keyframes) + objects_in(detected, grouper, recording.id, models)


def _looked_at(
    source: Source, recording: Recording, models: Models, quality: Quality
) -> Generator[tuple[Keyframe, Detected, bool], None, None]:
    """Each new frame, its regions, and whether an ingest can resume after it."""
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

    def look(group: list[Kept]) -> list[tuple[Keyframe, Detected, bool]]:
        slots = [
            0 if recording.parts else quality.sampling.slot(recording, each.frame.offset_s) for each in group
        ]
        results = look_at([each.frame for each in group], slots, models, quality)
        return [(*result, each.is_reference) for result, each in zip(results, group, strict=True)]

    size = 1 if models.device == "cpu" else GPU_GROUP
    with closing(read_ahead(new, FRAMES_AHEAD)) as ahead:
        groups = iter(lambda: list(islice(ahead, size)), [])
        with closing(map_ahead(look, groups, GROUPS_AT_ONCE, GROUPS_AT_ONCE + 1)) as results:
            for result in results:
                yield from result
