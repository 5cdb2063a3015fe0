"""Make the objects that stored frames lack. It needs no video, and goes on from wherever it was stopped.

A format 1 memory has regions in place of objects. Forgetting a time takes the exemplars in it, so that their
objects need new ones from the views that are left. And damage can take either views or objects.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from egomem import pictures
from egomem.ingest.describing import described, objects_in
from egomem.ingest.detection import Detected, detected_in
from egomem.ingest.grouping import end_of_life_s
from egomem.ingest.pieces import grouper_for
from egomem.ingest.pipeline import BATCH_FRAMES
from egomem.ingest.quality import QUALITIES
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.records import TICK_S, Batch, Exemplars, FrameViews, Keyframe, Pixels, Recording, Regions, Span
from egomem.store import Store, drop_regions_when_done, read_regions, tidy, tidy_when_due
from egomem.system.progress import Progress

# Each frame costs a run of the region model, so a view this close to an object's best is as good.
RESEMBLANCE_SLACK = 0.04


def backfill(ids: Collection[str], store: Store, models: Models, progress: Progress) -> None:
    """For those of the recordings that need it, newest first."""
    lacking = [each for each in store.stored(ids).values() if each.lacks_objects]
    lacking.sort(key=lambda each: each.start, reverse=True)
    if upgrading := [each for each in lacking if each.is_upgrading]:
        progress.message(
            "The objects of this footage are being made from its stored pictures. This happens once, after "
            "an upgrade or a repair. It can be stopped, and goes on from there."
        )
        done_s = np.cumsum([0, *(each.duration_s for each in upgrading)])
        with progress.task("Upgrading", float(done_s[-1]), "seconds") as report:
            for before_s, listed in zip(done_s, upgrading, strict=False):
                with _locked(listed, store) as recording:
                    for offset_s in _regroup(recording, store, models) if recording.is_upgrading else ():
                        report(float(before_s + offset_s))
        drop_regions_when_done(store)
    for listed in lacking:
        with _locked(listed, store) as recording:
            if recording.has_orphans:
                _describe_orphans(recording, store, models, progress)


@contextmanager
def _locked(recording: Recording, store: Store) -> Iterator[Recording]:
    """As it is once no other process is making its objects."""
    with store.lock(f"{recording.id}-objects"):
        yield store.stored([recording.id]).get(
            recording.id, replace(recording, ungrouped_from_s=None, has_orphans=False)
        )


def _regroup(recording: Recording, store: Store, models: Models) -> Iterator[float]:
    """Group the frames' regions as ingest would have. Yields the offset of each commit."""
    rest = Span(recording, recording.ungrouped_from_s or 0.0, recording.stored.last_s)
    store.delete_offsets(recording.id, rest.first_s, tables=("objects", "views"))  # left by a crash
    grouper = grouper_for(recording, store, rest.first_s)
    for span in store.in_pieces(rest, BATCH_FRAMES):
        frames = [_detected(*each, models) for each in store.read(partial(read_regions, span=span))]
        batch = objects_in(frames, grouper, recording.id, models) if frames else Batch()
        store.append(recording, batch, partial(replace, ungrouped_from_s=span.last_s + TICK_S))
        tidy_when_due(store)
        yield span.last_s
    store.update([recording.id], partial(replace, ungrouped_from_s=None))


def _detected(frame: Keyframe, stored: Regions | None, models: Models) -> Detected:
    pixels, quality = pictures.decode(frame.webp), QUALITIES["balanced"]
    if stored:
        return detected_in(frame.offset_s, pixels, stored, models, len(stored.vectors))
    (regions,) = models.regions.detect([pixels], quality.tokens)
    return detected_in(frame.offset_s, pixels, regions, models, quality.regions)


def _describe_orphans(recording: Recording, store: Store, models: Models, progress: Progress) -> None:
    orphans = store.read(lambda reader: reader.views_without_objects(recording))
    since_s: dict[int, float] = {}
    for views in reversed(orphans):
        since_s |= dict.fromkeys(views.object_ids.tolist(), views.offset_s)

    chosen, batch = _few_frames_showing_all(orphans), Batch()
    with progress.task("Describing what is left", len(chosen), "steps") as report:
        for done, views in enumerate(chosen, start=1):
            for frame in store.frames(Span(recording, views.offset_s, views.offset_s), "webp"):
                pixels = pictures.decode(frame.webp)
                exemplars = _as_exemplars(views, pixels, since_s.__getitem__, recording, models)
                batch += Batch(objects=described(exemplars, {views.offset_s: pixels}, recording.id, models))
            report(done)

    def finished(now: Recording) -> Recording:
        """Unless a running ingest has stored more views meanwhile. A camera notices forgetting by itself."""
        has_grown = now.stored_until_s != recording.stored_until_s or now.unread_s != recording.unread_s
        return now if has_grown and not now.live else replace(now, has_orphans=False)

    store.append(recording, batch, finished)
    if chosen:
        tidy(store)  # a retention rule may just have made the memory as small as it should be


def _few_frames_showing_all(frames: list[FrameViews]) -> list[FrameViews]:
    """One good view of each object, taken greedily from the frames that have the most."""
    best: dict[int, float] = defaultdict(float)
    for views in frames:
        for object_id, resemblance in zip(views.object_ids.tolist(), views.resemblances, strict=True):
            best[object_id] = max(best[object_id], resemblance)

    def good_rows(views: FrameViews) -> list[int]:
        ids = enumerate(views.object_ids.tolist())
        return [row for row, each in ids if views.resemblances[row] >= best[each] - RESEMBLANCE_SLACK]

    chosen = []
    for views in sorted(frames, key=lambda views: -len(good_rows(views))):
        if rows := good_rows(views):
            chosen.append(views.only(rows))
            best.update(dict.fromkeys(views.object_ids[rows].tolist(), np.inf))
    return chosen


def _as_exemplars(
    views: FrameViews, pixels: Pixels, since_s: Callable[[int], float], recording: Recording, models: Models
) -> Exemplars:
    """A view keeps only its box, so the region model looks at the frame again."""
    (regions,) = models.regions.detect([pixels], QUALITIES["balanced"].tokens)
    nearest = pictures.overlaps(views.boxes_xyxy, regions.boxes_xyxy).argmax(axis=1)
    first_views_s = [since_s(each) for each in views.object_ids.tolist()]
    return Exemplars(
        ids=views.object_ids,
        offsets_s=np.full(len(nearest), views.offset_s),
        boxes_xyxy=views.boxes_xyxy,
        sides_px=pictures.sides_px(views.boxes_xyxy, pixels),
        regions=regions.vectors[nearest],
        colours=colour_signatures(pixels, views.boxes_xyxy),
        since_s=np.array(first_views_s),
        until_s=np.array([end_of_life_s(recording, each) for each in first_views_s]),
    )
