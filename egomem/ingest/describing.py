"""Run the scene model on some frames, for their own vectors and for those of their new objects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from egomem import pictures
from egomem.ingest import tiles
from egomem.ingest.detection import Detected, around_hands
from egomem.ingest.grouping import Grouper
from egomem.ingest.quality import Quality
from egomem.ingest.tiles import Boxed, Tile
from egomem.models.bundle import Models
from egomem.models.regions.thresholds import GOOD_VIEW
from egomem.models.runtime import unit
from egomem.records import (
    MAX_POOLED,
    Batch,
    Exemplars,
    Floats,
    FrameViews,
    Keyframe,
    Objects,
    Pixels,
    RecordingRow,
)
from egomem.system.threads import map_ahead
from egomem.things.holding import marked, with_fingers
from egomem.things.viewed import rows_of

TILES_AT_ONCE = 2
GPU_GROUP = 16  # pictures; the CPU gains nothing from batches


@dataclass(frozen=True)
class Shown:
    """A frame, and what is known to be in it."""

    keyframe: Keyframe
    pixels: Pixels
    views: FrameViews
    wanted: tuple[str, ...]  # which of the keyframe's own vectors it is to get: "scene", "hands"


@dataclass(frozen=True)
class _Look:
    """What one tile made of one view."""

    clarity: float
    offset_s: float
    vector: Floats


def batch_of(
    frames: Sequence[tuple[Keyframe, Detected]],
    grouper: Grouper,
    recording: RecordingRow,
    models: Models,
    quality: Quality,
) -> Batch:
    """These frames with their vectors and views, and the objects that they bring."""
    views, new = grouper.group([detected for _, detected in frames])
    shown = [
        Shown(keyframe, detected.pixels, own, detected.wanted)
        for (keyframe, detected), own in zip(frames, views, strict=True)
    ]
    return described(shown, new, recording, models, quality)


def described(
    frames: Sequence[Shown], exemplars: Exemplars, recording: RecordingRow, models: Models, quality: Quality
) -> Batch:
    """The keyframes with the vectors that are wanted, their views, and the exemplars as objects."""
    boxed = [_boxed(frame, exemplars) for frame in frames]
    own = {
        (number, field): Tile(number, _own_tile(frame, field))
        for number, frame in enumerate(frames)
        for field in frame.wanted
    }
    if models.scene.pools:
        budget = quality.tiles * len(frames)
        chosen = [*own.values(), *tiles.more_tiles(boxed, len(exemplars), list(own.values()), budget)]
        held = [_held_by(tile, boxed[tile.picture]) for tile in chosen]
    else:
        crops, in_crops = _crops(frames, exemplars)
        chosen = [*own.values(), *crops]
        held = [*(_only(boxed[number], []) for number, _ in own), *in_crops]
    # A frame's first tile of its own also says which of its views, old or new, may be in a hand.
    in_reach = {
        row: _views_within(tile, frames[number].views)
        for row, ((number, field), tile) in enumerate(own.items())
        if models.scene.pools and field == frames[number].wanted[0]
    }
    pooled_boxes = [each.boxes_xyxy for each in held]
    for row, boxes in in_reach.items():
        pooled_boxes[row] = np.vstack([pooled_boxes[row], with_fingers(boxes)])
    vectors = _embedded(chosen, pooled_boxes, frames, models)

    keyframes, views = [frame.keyframe for frame in frames], [frame.views for frame in frames]
    for row, ((number, field), (whole, pooled)) in enumerate(zip(own, vectors, strict=False)):
        vector: dict[str, Any] = {field: whole}
        keyframes[number] = replace(keyframes[number], **vector)
        if row in in_reach:
            views[number] = marked(views[number], in_reach[row], pooled[len(held[row].rows) :], models)
    looks: list[list[_Look]] = [[] for _ in range(len(exemplars))]
    for tile, inside, (_, pooled) in zip(chosen, held, vectors, strict=True):
        (clarities,) = tiles.clarity(inside.boxes_xyxy, tile.box_xyxy[None])
        for row, clarity, scene in zip(inside.rows, clarities.tolist(), pooled, strict=False):
            looks[row].append(_Look(clarity, keyframes[tile.picture].offset_s, scene))
    return Batch(keyframes, views, objects=[_objects(exemplars, looks, recording)] if looks else [])


def _own_tile(frame: Shown, field: str) -> Floats:
    around = around_hands(frame.pixels, frame.views.scenery) if field == "hands" else None
    return tiles.WHOLE if around is None else around


def _views_within(tile: Tile, views: FrameViews) -> Floats:
    return np.asarray(views.boxes_xyxy[tiles.clarity(views.boxes_xyxy, tile.box_xyxy[None])[0] > 0])


def _boxed(frame: Shown, exemplars: Exemplars) -> Boxed:
    """The good views of these objects. An exemplar counts as one, even if it is the best of poor ones."""
    views = frame.views.only(np.isin(frame.views.object_ids, exemplars.ids))
    rows = rows_of(views.object_ids, exemplars.ids)
    is_good = (views.resemblances >= GOOD_VIEW) | (exemplars.offsets_s[rows] == views.offset_s)
    return Boxed(frame.pixels, views.boxes_xyxy[is_good], rows[is_good])


def _held_by(tile: Tile, boxed: Boxed) -> Boxed:
    return _only(boxed, np.flatnonzero(tiles.clarity(boxed.boxes_xyxy, tile.box_xyxy[None])[0]).tolist())


def _only(boxed: Boxed, boxes: list[int]) -> Boxed:
    return Boxed(boxed.pixels, boxed.boxes_xyxy[boxes], boxed.rows[boxes])


def _crops(frames: Sequence[Shown], exemplars: Exemplars) -> tuple[list[Tile], list[Boxed]]:
    """One tile for each exemplar, which holds nothing else."""
    numbers = {frame.keyframe.offset_s: number for number, frame in enumerate(frames)}
    crops, held = [], []
    for row, box in enumerate(exemplars.boxes_xyxy):
        number = numbers[exemplars.offsets_s[row]]
        crops.append(Tile(number, tiles.crop_around(box, frames[number].pixels)))
        held.append(Boxed(frames[number].pixels, box[None], np.array([row])))
    return crops, held


def _embedded(
    chosen: list[Tile], boxes_xyxy: list[Floats], frames: Sequence[Shown], models: Models
) -> list[tuple[Floats, Floats]]:
    """A camera's last frame is stored at the program's exit, when no thread can start."""

    def embed(rows: range) -> list[tuple[Floats, Floats]]:
        parts = [
            pictures.part_of(frames[chosen[row].picture].pixels, chosen[row].box_xyxy, boxes_xyxy[row])
            for row in rows
        ]
        return models.scene.embed_tiles([pixels for pixels, _ in parts], [boxes for _, boxes in parts])

    size = 1 if models.device == "cpu" else GPU_GROUP
    groups = [range(len(chosen))[at : at + size] for at in range(0, len(chosen), size)]
    results = (
        map_ahead(embed, groups, TILES_AT_ONCE, TILES_AT_ONCE + 1) if len(frames) > 1 else map(embed, groups)
    )
    return [each for result in results for each in result]


def _objects(exemplars: Exemplars, looks: list[list[_Look]], recording: RecordingRow) -> Objects:
    """Each one's vector is the mean of its clearest looks, in which a clearer one counts for more."""
    scenes, pooled_s = [], np.repeat(exemplars.offsets_s[:, None], MAX_POOLED, axis=1)
    for row, own in enumerate(looks):
        best = sorted(own, key=lambda look: -look.clarity)[: MAX_POOLED - 1]
        scenes.append(np.sum([look.clarity * look.vector for look in best], axis=0))
        pooled_s[row, 1 : 1 + len(best)] = [look.offset_s for look in best]
    recording_ids = np.full(len(exemplars), recording.id)
    return Objects(
        **vars(exemplars), recording_ids=recording_ids, scenes=unit(np.stack(scenes)), pooled_s=pooled_s
    )
