"""Store one recording, in batches, from where it last stopped. Decoding, the models and writing overlap."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice

from egomem.ingest.describing import GPU_GROUP, batch_of
from egomem.ingest.detection import Detected, look_at
from egomem.ingest.pieces import Piece, pieces_of
from egomem.ingest.privacy import Privacy
from egomem.ingest.quality import Quality
from egomem.ingest.stillness import Kept
from egomem.models.bundle import Models
from egomem.records import Batch, Keyframe, RecordingRow
from egomem.sources.base import Source
from egomem.store import Store, tidy_when_due
from egomem.system.threads import map_ahead, read_ahead

FRAMES_AHEAD = 4
GROUPS_AT_ONCE = 2  # one is in the models while the other is being compressed
BATCH_FRAMES = 16  # an object is described by its views in its first batch
COMMIT_EVERY_S = 10.0  # of work, which is the most that a crash can cost
MAX_COMMIT_FRAMES = 256

LookedAt = Generator[tuple[Keyframe, Detected, bool], None, None]


def store_recording(
    source: Source,
    recording: RecordingRow,
    models: Models,
    quality: Quality,
    privacy: Privacy,
    store: Store,
    report: Callable[[float], None],
) -> RecordingRow:
    """`report` is told how much of the recording's work is done."""
    store.drop_uncommitted(recording)
    is_new = recording.stored_until_s is None and not recording.unread_s and not recording.has_holes
    if is_new and source.can_seek and (pieces := pieces_of(recording)):
        recording = store.append(recording, Batch(), lambda now: replace(now, unread_s=pieces))
    while not recording.complete:
        piece = Piece.next_of(recording)
        frames = piece.frames(source, quality.sampling, privacy, store)
        looked_at = _looked_at(frames, recording, models, quality, privacy.exclusions.faces)
        reached = partial(_report_reached, report, piece)
        describe = partial(
            batch_of, grouper=piece.grouper(store), recording=recording, models=models, quality=quality
        )
        with closing(_batches(looked_at, describe, reached)) as batches:
            recording = _commit(batches, piece, source, privacy, store)
    return recording


def _report_reached(report: Callable[[float], None], piece: Piece, offset_s: float) -> None:
    report(piece.done_before_s + piece.recording.work_s(offset_s))


def _commit(
    batches: Iterator[Batch], piece: Piece, source: Source, privacy: Privacy, store: Store
) -> RecordingRow:
    recording, source_s = piece.recording, source.recording.duration_s
    waiting, committed_at = Batch(), time.monotonic()
    for batch in batches:
        waiting += batch
        is_overdue = time.monotonic() - committed_at > COMMIT_EVERY_S
        if is_overdue or len(waiting.keyframes) >= MAX_COMMIT_FRAMES:
            reached = partial(piece.read_until, batch.keyframes[-1].offset_s, piece.private_s(privacy, store))
            stored = store.append(recording, waiting, reached)
            if stored.forgotten:
                return stored
            tidy_when_due(store)
            waiting, committed_at = Batch(), time.monotonic()

    private_s = piece.private_s(privacy, store)

    def finished(now: RecordingRow) -> RecordingRow:
        now = piece.read_until(piece.last_s, private_s, now)
        if source.recording.gps and not now.gps:  # it was held back or erased
            now = replace(now, gps=store.first_position(now.id))
        # Reading may have shown that the file is not as long as its header said.
        if source.recording.duration_s != source_s or not recording.unread_s:
            now = replace(now, duration_s=max(source.recording.duration_s, now.stored.last_s))
        was_repaired = now.has_holes and not recording.has_holes
        return now if now.unread_s or was_repaired else replace(now, complete=True, has_holes=False)

    return store.append(recording, waiting, finished)


def _batches(
    looked_at: LookedAt,
    describe: Callable[[list[tuple[Keyframe, Detected]]], Batch],
    reached: Callable[[float], None],
) -> Generator[Batch, None, None]:
    """This knows no store, and an ingest may stop after any batch."""
    waiting: list[tuple[Keyframe, Detected]] = []
    with closing(looked_at) as frames:
        for keyframe, detected, resumable in frames:
            reached(keyframe.offset_s)
            waiting.append((keyframe, detected))
            if resumable and len(waiting) >= BATCH_FRAMES:
                yield describe(waiting)
                waiting = []
    if waiting:
        yield describe(waiting)


def _looked_at(
    new: Iterator[Kept], recording: RecordingRow, models: Models, quality: Quality, blur_faces: bool
) -> LookedAt:
    """Each new frame, its regions, and whether an ingest can resume after it."""

    def look(group: list[Kept]) -> list[tuple[Keyframe, Detected, bool]]:
        slots = [
            0 if recording.is_photos else quality.sampling.slot(recording, each.frame.offset_s)
            for each in group
        ]
        results = look_at([each.frame for each in group], slots, models, quality, blur_faces=blur_faces)
        return [(*result, each.is_reference) for result, each in zip(results, group, strict=True)]

    size = 1 if models.device == "cpu" else GPU_GROUP
    with closing(read_ahead(new, FRAMES_AHEAD)) as ahead:
        groups = iter(lambda: list(islice(ahead, size)), [])
        with closing(map_ahead(look, groups, GROUPS_AT_ONCE, GROUPS_AT_ONCE + 1)) as results:
            for result in results:
                yield from result
