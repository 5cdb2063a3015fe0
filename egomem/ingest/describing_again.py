"""Make from the stored pictures whatever vectors a memory lacks. It needs no video, and can be stopped.

A change of model leaves all frames undescribed, with their views but without objects. Format 1 has no views
either, and damage can take them. Forgetting a time takes the objects that were made from its frames.
"""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from egomem import pictures
from egomem.ingest.describing import Shown, batch_of, described
from egomem.ingest.detection import Detected, detected_in
from egomem.ingest.lost_objects import exemplars_in, lost_in
from egomem.ingest.pieces import fresh_grouper
from egomem.ingest.pipeline import BATCH_FRAMES
from egomem.ingest.quality import QUALITIES
from egomem.models.bundle import Models
from egomem.records import Batch, Exemplars, Floats, Keyframe, Ranges, RecordingRow, Span, less, newest_pieces
from egomem.store import Reader, Store, tidy, tidy_when_due
from egomem.system.progress import Progress
from egomem.system.threads import map_ahead
from egomem.things import describe_examples, places_without_views

PIECE_FRAMES = 300  # whose own vectors are stored in one go
FRAMES_AT_ONCE = 2
HANDOVER_S = 0.1  # between two pieces, so that a question that polls for the recording's lock gets it
SAME_VECTOR = 0.9  # the cosine from which a step's state is taken for its frame's vector

_QUALITY = QUALITIES["balanced"]


def describe_again(spans: Sequence[Span], store: Store, models: Models, progress: Progress) -> None:
    """Those parts of the spans that are undescribed, newest first."""
    parts = [part for span in spans for part in _undescribed_in(span)]
    if not parts:
        return
    progress.message(
        "This footage is being described again from its stored pictures, newest first. That happens once, "
        "after an upgrade or a repair. It can be stopped, and goes on from there."
    )
    describe_examples(store, lambda: models)  # first, since a taught room is known by the frames' old vectors
    for name in store.read(places_without_views):
        progress.message(f'The place "{name}" is in no stored frame, so it is not known now. Teach it again.')
    _describe_corrected(store, models)
    done = 0
    with progress.task("Upgrading", sum(part.frames for part in parts), "steps") as report:
        for piece in (span for pieces in newest_pieces(parts, PIECE_FRAMES) for span in pieces):
            with _locked(piece.recording, store) as recording:
                for part in _undescribed_in(replace(piece, recording=recording)):
                    for frames in _describe_piece(part, store, models):
                        report(done := done + frames)
            if piece.first_s > 0:
                time.sleep(HANDOVER_S)
    tidy(store)


def describe_orphans(ids: Collection[str], store: Store, models: Models, progress: Progress) -> None:
    """For those of the recordings that have any."""
    for listed in store.stored(ids).values():
        with _locked(listed, store) as recording:
            if recording.has_orphans:
                _describe_orphans(recording, store, models, progress)


def _undescribed_in(span: Span) -> list[Span]:
    return list(filter(None, map(span.overlap, span.recording.undescribed)))


@contextmanager
def _locked(recording: RecordingRow, store: Store) -> Iterator[RecordingRow]:
    """As it is once no other process is describing it."""
    with store.lock(f"{recording.id}-objects"):
        gone = replace(recording, undescribed_s=(), has_orphans=False)
        yield store.stored([recording.id]).get(recording.id, gone)


def _describe_corrected(store: Store, models: Models) -> None:
    """What was picked or rejected bears on every question, however old its footage is."""
    for recording, offset_s, object_id in store.read(_corrected):
        with _locked(recording, store) as now:
            if not now.is_described(offset_s):
                list(_describe(Span(now, offset_s, offset_s), [], store, models, among=[object_id]))


def _corrected(reader: Reader) -> list[tuple[RecordingRow, float, int]]:
    told = [(each.span.recording.id, each.offset_s, each.object_id) for each in reader.all_rejections]
    picks = [(each.recording_id, each.offset_s, each.object_id) for each in reader.all_examples]
    return [
        (recording, offset_s, object_id)
        for recording_id, offset_s, object_id in [*told, *picks]
        if recording_id and offset_s is not None and object_id is not None
        for recording in reader.recordings_among([recording_id])
        if not recording.is_described(offset_s)
    ]


def _describe_orphans(recording: RecordingRow, store: Store, models: Models, progress: Progress) -> None:
    described_s: Ranges = ((0.0, recording.stored.last_s),)
    for undescribed_s in recording.undescribed_s:
        described_s = less(described_s, *undescribed_s)
    done = 0
    with progress.task("Describing what is left", None, "steps") as report:
        for offsets_s in described_s:
            for keyframes in _describe(Span(recording, *offsets_s), [], store, models):
                report(done := done + len(keyframes))

    def finished(now: RecordingRow) -> RecordingRow:
        """Unless a running ingest has stored more views meanwhile. A camera notices forgetting by itself."""
        has_grown = now.stored_until_s != recording.stored_until_s or now.unread_s != recording.unread_s
        return now if has_grown and not now.live else replace(now, has_orphans=False)

    store.append(recording, Batch(), finished)
    if done:
        tidy(store)  # a retention rule may just have made the memory as small as it should be


def _describe_piece(span: Span, store: Store, models: Models) -> Iterator[int]:
    """Yields how many more of its frames are done."""
    old = store.read(lambda reader: reader.frames(span, "scene", "hands", outdated=True))
    _group_viewless(span, [each.offset_s for each in old], store, models)
    renewed: list[Keyframe] = []
    for keyframes in _describe(span, old, store, models):
        renewed += (own := [each for each in keyframes if span.holds(each.offset_s)])
        yield len(own)
    states = _new_states(span, old, renewed, store, models)
    with store.writing():
        store.replace_states(span, states)  # first, since they are known by the frames' old vectors
        store.replace_frames(span.recording.id, [each for each in renewed if _vectors_in(each)])
        store.update([span.recording.id], partial(_less_undescribed, span))
        tidy_when_due(store)


def _less_undescribed(span: Span, now: RecordingRow) -> RecordingRow:
    return replace(now, undescribed_s=less(now.undescribed_s, span.first_s, span.last_s))


def _describe(
    span: Span, old: Sequence[Keyframe], store: Store, models: Models, among: Collection[int] | None = None
) -> Iterator[Sequence[Keyframe]]:
    """Store the lost objects of a span. Yields the frames that it read, those of `old` with new vectors."""
    recording, lost = span.recording, store.read(partial(lost_in, span, among=among))
    wanted = {each.best_s: () for each in lost.values()} | {each.offset_s: _vectors_in(each) for each in old}
    quality = _QUALITY.of(recording)
    exemplars_of = partial(exemplars_in, lost=lost, recording=recording, models=models, tokens=quality.tokens)
    for offsets_s in _batched(sorted(wanted)):
        frames = store.read(partial(_shown, recording, {each: wanted[each] for each in offsets_s}))
        if frames:
            exemplars = Exemplars.joined(list(map_ahead(exemplars_of, frames, FRAMES_AT_ONCE, BATCH_FRAMES)))
            batch = described(frames, exemplars, recording, models, quality)
            if batch.objects:
                store.append(recording, Batch(objects=batch.objects))
            store.replace_scenery(recording.id, [each for each in batch.views if wanted[each.offset_s]])
            yield batch.keyframes


def _shown(recording: RecordingRow, wanted: dict[float, tuple[str, ...]], reader: Reader) -> list[Shown]:
    views = {each.offset_s: each for each in reader.frame_views(recording, list(wanted))}
    return [
        Shown(each, pictures.decode(each.webp), views[each.offset_s], wanted[each.offset_s])
        for each in _pictures_at(recording, sorted(views), reader)
    ]


def _pictures_at(recording: RecordingRow, offsets_s: Sequence[float], reader: Reader) -> list[Keyframe]:
    return [frame for each in offsets_s for frame in reader.frames(Span(recording, each, each), "webp")]


def _vectors_in(frame: Keyframe) -> tuple[str, ...]:
    return tuple(field for field in ("hands", "scene") if getattr(frame, field) is not None)


def _group_viewless(span: Span, offsets_s: Sequence[float], store: Store, models: Models) -> None:
    """As an ingest would, into objects of their own."""
    recording, quality = span.recording, _QUALITY.of(span.recording)
    with_views = {each.offset_s for each in store.read(lambda reader: reader.views_in(span))}
    grouper = fresh_grouper(recording, store)

    def look(keyframe: Keyframe) -> tuple[Keyframe, Detected]:
        pixels = pictures.decode(keyframe.webp)
        (regions,) = models.regions.detect([pixels], quality.tokens)
        return keyframe, detected_in(keyframe.offset_s, pixels, regions, models, quality.regions)

    for some_s in _batched([each for each in offsets_s if each not in with_views]):
        if keyframes := store.read(partial(_pictures_at, recording, some_s)):
            frames = list(map_ahead(look, keyframes, FRAMES_AT_ONCE, BATCH_FRAMES))
            batch = batch_of(frames, grouper, recording, models, quality)
            store.append(recording, replace(batch, keyframes=()))


def _new_states(
    span: Span, old: Sequence[Keyframe], renewed: Sequence[Keyframe], store: Store, models: Models
) -> dict[float, Floats]:
    """For a robot's steps whose state was their frame's vector. States that the program gave stay."""
    states = {each.offset_s: each.state for each in store.read(lambda reader: reader.steps_in(span))}
    pairs = [(states[each.offset_s], each.scene) for each in old if each.offset_s in states]
    cosines = [state @ scene for state, scene in pairs if scene is not None and len(state) == len(scene)]
    if not cosines or not SAME_VECTOR <= np.median(cosines) <= 2 - SAME_VECTOR:
        return {}
    return {
        each.offset_s: models.scene.embed_pictures([pictures.decode(each.webp)])[0]
        if each.scene is None
        else each.scene
        for each in renewed
        if each.offset_s in states
    }


def _batched(offsets_s: Sequence[float]) -> list[Sequence[float]]:
    return [offsets_s[at : at + BATCH_FRAMES] for at in range(0, len(offsets_s), BATCH_FRAMES)]
