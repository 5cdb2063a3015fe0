"""Frames in, keyframes out. Nothing here knows the store."""

import numpy as np

from egomem import pictures
from egomem.ingest.quality import Quality
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.models.vocabulary import surroundings
from egomem.records import Frame, Keyframe, Pixels, Regions

SAME_OBJECT_OVERLAP = 0.7  # boxes that overlap more are one object, and only the better is kept
# The second look enlarges crops a few dozen pixels wide, so small pictures need all their detail.
# Large ones can afford less, and must, for the disk's sake.
WEBP_QUALITY_BY_PIXELS = {150_000: 92, 500_000: 82, 900_000: 70}
SURROUNDINGS_HANDICAP = 1.5  # logits; walls and furniture would crowd out what people look for
MIN_TILED_PX = 800  # a smaller frame is seen at its full resolution already
TILE_SHARE = 0.56  # of the long side, so that a small thing lies whole in one of the two


def to_keyframes(
    frames: list[Frame], with_scene: list[bool], models: Models, quality: Quality
) -> list[Keyframe]:
    for_scenes = [frame.pixels for frame, wanted in zip(frames, with_scene, strict=True) if wanted]
    scenes = iter(models.scene.embed_pictures(for_scenes) if for_scenes else ())
    detected = models.regions.detect([frame.pixels for frame in frames], quality.tokens)
    keyframes = []
    for frame, wanted, regions in zip(frames, with_scene, detected, strict=True):
        if quality.tiled and max(frame.pixels.shape) > MIN_TILED_PX:
            regions = _with_tiles(regions, frame.pixels, models, quality.tokens)
        regions = _likely_objects(regions, models, quality.regions)
        colours = colour_signatures(frame.pixels, regions.boxes_xyxy)
        scene = next(scenes) if wanted else None
        keyframes.append(
            Keyframe(
                frame.offset_s, _compressed(frame.pixels), scene, regions, colours, frame.gps, frame.pose
            )
        )
    return keyframes


def _likely_objects(regions: Regions, models: Models, count: int) -> Regions:
    """The regions that best match any everyday thing, one per object."""
    handicaps = SURROUNDINGS_HANDICAP * np.array(
        [thing in surroundings() for thing in models.things], np.float32
    )
    order = np.argsort(
        -(regions.vectors @ models.things_for_regions.T - handicaps).max(axis=1), kind="stable"
    )
    order = order[: 3 * count]
    same = pictures.overlaps(regions.boxes_xyxy[order], regions.boxes_xyxy[order]) > SAME_OBJECT_OVERLAP
    kept, covered = [], np.zeros(len(order), bool)
    for rank, row in enumerate(order):
        if not covered[rank]:
            kept.append(row)
            covered |= same[rank]
    return Regions(regions.boxes_xyxy[kept[:count]], regions.vectors[kept[:count]])


def _with_tiles(whole: Regions, pixels: Pixels, models: Models, tokens: int) -> Regions:
    axis = int(pixels.shape[0] > pixels.shape[1])
    boxes, vectors = [whole.boxes_xyxy], [whole.vectors]
    for begin in (0, 1 - TILE_SHARE):
        tile = np.array([0, 0, 1, 1], np.float32)
        tile[axis::2] = begin, begin + TILE_SHARE
        (found,) = models.regions.detect([pictures.crop(pixels, pictures.as_box(tile))], tokens)
        uncut = found.boxes_xyxy[:, axis] > 0.01 if begin else found.boxes_xyxy[:, axis + 2] < 0.99
        boxes.append(found.boxes_xyxy[uncut] * np.tile(tile[2:] - tile[:2], 2) + np.tile(tile[:2], 2))
        vectors.append(found.vectors[uncut])
    return Regions(np.concatenate(boxes), np.concatenate(vectors))


def _compressed(pixels: Pixels) -> bytes:
    sizes, qualities = zip(*WEBP_QUALITY_BY_PIXELS.items(), strict=True)
    quality = np.interp(pixels.shape[0] * pixels.shape[1], sizes, qualities)
    return pictures.encode(pixels, "WEBP", round(quality))
