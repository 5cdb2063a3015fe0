"""Store one recording, in batches, from where it last stopped. Decoding, the models and writing overlap."""

import secrets
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice

from egomem.ingest.describing import objects_in
from egomem.ingest.detection import Detected, look_at
from egomem.ingest.grouping import Grouper
from egomem.ingest.privacy import Gate, Privacy
from egomem.ingest.quality import Quality
from egomem.ingest.stillness import Kept, worth_keeping
from egomem.models.bundle import Models
from egomem.records import REFILL, Batch, Frame, Keyframe, Recording
from egomem.sources.base import Source
from egomem.store import Store, tidy_when_due
from egomem.threads import map_ahead, read_ahead

FRAMES_AHEAD = 4
GROUPS_AT_ONCE = 2  # one is in the models while the other is being compressed
GPU_GROUP = 16  # frames; the CPU gains nothing from batches
BATCH_FRAMES = 16  # an object's exemplar is the clearest of its views in its first batch
COMMIT_EVERY_S = 10.0  # of work, which is the most that a crash can cost
MAX_COMMIT_FRAMES = 256

KeptFrom = Callable[[float], Iterator[Kept]]  # the frames that are worth keeping, from an offset on
LookedAt = Generator[tuple[Keyframe, Detected, bool], None, None]


def store_recording(
    source: Source,
    recording: Recording,
    models: Models,
    quality: Quality,
    privacy: Privacy,
    store: Store,
    report: Callable[[float], None],
) -> Recording:
    """`report` is told how much of the recording's work is done."""
    store.drop_uncommitted(recording)
    waiting, committed_at, last_s = Batch(), time.monotonic(), 0.0
    gate = Gate(replace(recording, stored_until_s=None) if recording.has_holes else recording)
    kept_from = partial(_kept, source, recording, quality, partial(gate.passing, privacy=privacy))
    if recording.has_holes:
        frames, grouper = _in_holes(kept_from, recording, quality, store)
    else:
        frames, grouper = _after_last(kept_from, recording, store)
    looked_at = _looked_at(frames, recording, models, quality, privacy.exclusions.faces)
    with closing(_batches(looked_at, recording, grouper, models, report)) as new:
        for batch in new:
            waiting += batch
            last_s = batch.keyframes[-1].offset_s
            overdue = time.monotonic() - committed_at > COMMIT_EVERY_S
            if overdue or len(waiting.keyframes) >= MAX_COMMIT_FRAMES:
                stored = store.append(recording, waiting, lambda now: now.with_private(gate.gaps_s))
                if stored.forgotten:
                    return stored
                tidy_when_due(store)
                waiting, committed_at = Batch(), time.monotonic()

    def completed(now: Recording) -> Recording:
        duration_s = max(source.recording.duration_s, last_s, now.stored.last_s)
        now = replace(now, complete=True, duration_s=duration_s)
        return now.with_pass(REFILL, None).with_private(gate.gaps_s)

    return store.append(recording, waiting, completed)


def grouper_for(recording: Recording, store: Store, after_s: float | None = None) -> Grouper:
    """With the objects that are open after that offset, or by default after the last stored frame."""
    after_s = recording.stored.last_s if after_s is None else after_s
    return Grouper(recording, store.read(lambda reader: reader.open_objects(recording, after_s)))


def _after_last(kept_from: KeptFrom, recording: Recording, store: Store) -> tuple[Iterator[Kept], Grouper]:
    resume_s = recording.stored_until_s
    kept = kept_from(resume_s or 0.0)
    new = (each for each in kept if resume_s is None or each.frame.offset_s > resume_s)
    return new, grouper_for(recording, store)


def _in_holes(
    kept_from: KeptFrom, recording: Recording, quality: Quality, store: Store
) -> tuple[Iterator[Kept], Grouper]:
    """They get objects of their own. One that they founded before may live on, so its id is taken."""
    filled = {quality.sampling.slot(recording, each) for each in store.whole_frames(recording)}
    kept = kept_from(0.0)
    new = (each for each in kept if quality.sampling.slot(recording, each.frame.offset_s) not in filled)
    none = store.read(lambda reader: reader.open_objects(recording, sys.float_info.max))
    return new, Grouper(recording, none, salt=secrets.token_hex(8))


def _kept(
    source: Source,
    recording: Recording,
    quality: Quality,
    gate: Callable[[Iterator[Frame]], Iterator[Frame]],
    from_s: float,
) -> Iterator[Kept]:
    sampled = source.frames(quality.sampling, from_s)
    frames = gate(frame for frame in sampled if not recording.is_erased(frame.offset_s))
    if recording.parts:  # each photo was taken on purpose
        return (Kept(frame, True) for frame in frames)
    return worth_keeping(frames, recording.elapsed_s)


def _batches(
    looked_at: LookedAt,
    recording: Recording,
    grouper: Grouper,
    models: Models,
    report: Callable[[float], None],
) -> Generator[Batch, None, None]:
    """This knows no store, and an ingest may stop after any batch."""
    keyframes: list[Keyframe] = []
    detected: list[Detected] = []
    with closing(looked_at) as frames:
        for keyframe, regions, resumable in frames:
            report(recording.work_s(keyframe.offset_s))
            keyframes.append(keyframe)
            detected.append(regions)
            if resumable and len(keyframes) >= BATCH_FRAMES:
                yield Batch(keyframes) + objects_in(detected, grouper, recording.id, models)
                keyframes, detected = [], []
    if keyframes:
        yield Batch(keyframes) + objects_in(detected, grouper, recording.id, models)


def _looked_at(
    new: Iterator[Kept], recording: Recording, models: Models, quality: Quality, blur_faces: bool
) -> LookedAt:
    """Each new frame, its regions, and whether an ingest can resume after it."""

    def look(group: list[Kept]) -> list[tuple[Keyframe, Detected, bool]]:
        slots = [
            0 if recording.parts else quality.sampling.slot(recording, each.frame.offset_s) for each in group
        ]
        results = look_at([each.frame for each in group], slots, models, quality, blur_faces=blur_faces)
        return [(*result, each.is_reference) for result, each in zip(results, group, strict=True)]

    size = 1 if models.device == "cpu" else GPU_GROUP
    with closing(read_ahead(new, FRAMES_AHEAD)) as ahead:
        groups = iter(lambda: list(islice(ahead, size)), [])
        with closing(map_ahead(look, groups, GROUPS_AT_ONCE, GROUPS_AT_ONCE + 1)) as results:
            for result in results:
                yield from result
