"""Make the objects that stored frames lack. It needs no video, and goes on from wherever it was stopped.

There are two causes. A format 1 memory has regions in place of objects. And forgetting a time takes the
exemplars in it, so that their objects need new ones from the views that are left.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial

import numpy as np

from egomem import pictures
from egomem.ingest.describing import described, objects_in
from egomem.ingest.detection import detected_in
from egomem.ingest.grouping import Grouper, end_of_life_s
from egomem.ingest.pipeline import BATCH_FRAMES
from egomem.ingest.quality import QUALITIES
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.progress import Progress
from egomem.records import DESCRIBE, REGROUP, Batch, Exemplars, FrameViews, Pixels, Recording, Span
from egomem.store import migrations
from egomem.store.reader import Reader, consistently
from egomem.store.upkeep import tidy, tidy_when_due
from egomem.store.writer import Writer

# Each frame costs a run of the region model, so a view this close to an object's best is as good.
RESEMBLANCE_SLACK = 0.04


def backfill(ids: Collection[str], writer: Writer, models: Models, progress: Progress) -> None:
    """For those of the recordings that need it, newest first."""
    with writer.folder.lock("backfill"):
        lacking = [each for each in writer.stored(ids).values() if each.lacks_objects]
        lacking.sort(key=lambda each: each.start, reverse=True)
        if old := [each for each in lacking if REGROUP in dict(each.passes_s)]:
            progress.message(
                "An earlier egomem stored this footage, and its objects are being made from the stored "
                "pictures. This happens once. It can be stopped, and goes on from there."
            )
            _regroup_all(old, writer, models, progress)
        for recording in writer.stored(each.id for each in lacking).values():
            if DESCRIBE in dict(recording.passes_s):
                _describe_orphans(recording, writer, models, progress)


def _regroup_all(recordings: list[Recording], writer: Writer, models: Models, progress: Progress) -> None:
    work = [(recording, _offsets_to_regroup(recording, writer)) for recording in recordings]
    done = 0
    with progress.task("Upgrading", sum(len(offsets_s) for _, offsets_s in work), "steps") as report:
        for recording, offsets_s in work:
            for frames in _regroup(recording, offsets_s, writer, models):
                done += frames
                report(done)
    migrations.drop_regions_when_done(writer)


def _offsets_to_regroup(recording: Recording, writer: Writer) -> list[float]:
    done_s = dict(recording.passes_s)[REGROUP]
    rest = Span(recording, max(0.0, done_s), recording.stored_until_s or 0.0)
    moments = consistently(writer.folder, partial(Reader.moments, span=rest))
    return [each.offset_s for each in moments if each.offset_s > done_s]


def _regroup(recording: Recording, offsets_s: list[float], writer: Writer, models: Models) -> Iterator[int]:
    """Group the stored regions as ingest would have. Yields the number of frames in each commit."""
    done_s = dict(recording.passes_s)[REGROUP]
    writer.delete_frames(recording.id, done_s + 1e-7, tables=("objects", "views"))  # left by a crash
    grouper = Grouper(recording, writer.open_objects(recording, done_s))
    for at in range(0, len(offsets_s), BATCH_FRAMES):
        group = offsets_s[at : at + BATCH_FRAMES]
        span = Span(recording, group[0], group[-1])
        stored = consistently(writer.folder, partial(migrations.read_regions, span=span))
        frames = [
            detected_in(offset_s, pictures.decode(webp), regions, models, len(regions.vectors))
            for offset_s, webp, regions in stored
        ]
        batch = objects_in(frames, grouper, recording.id, models) if frames else Batch()
        writer.append(recording, batch, lambda now: now.with_pass(REGROUP, span.last_s))  # noqa: B023
        tidy_when_due(writer)
        yield len(group)
    writer.update([recording.id], lambda now: now.with_pass(REGROUP, None))


def _describe_orphans(recording: Recording, writer: Writer, models: Models, progress: Progress) -> None:
    orphans = consistently(writer.folder, partial(Reader.views_without_objects, recording=recording))
    since_s: dict[int, float] = {}
    for views in reversed(orphans):
        since_s |= dict.fromkeys(views.object_ids.tolist(), views.offset_s)

    chosen, batch = _few_frames_showing_all(orphans), Batch()
    with progress.task("Describing what is left", len(chosen), "steps") as report:
        for done, views in enumerate(chosen, start=1):
            span = Span(recording, views.offset_s, views.offset_s)
            for _, webp in consistently(writer.folder, partial(Reader.pictures, span=span)):
                pixels = pictures.decode(webp)
                exemplars = _as_exemplars(views, pixels, since_s.__getitem__, recording, models)
                batch += Batch(objects=described(exemplars, {views.offset_s: pixels}, recording.id, models))
            report(done)

    def finished(now: Recording) -> Recording:
        """Unless a running ingest has stored more views in the meantime."""
        return now.with_pass(DESCRIBE, None) if now.stored_until_s == recording.stored_until_s else now

    writer.append(recording, batch, finished)
    tidy(writer)  # a retention rule has just made the memory as small as it should be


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
