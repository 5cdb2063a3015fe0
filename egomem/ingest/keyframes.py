"""Frames in, keyframes out. Nothing here knows the store."""

import numpy as np

from egomem import pictures
from egomem.ingest.quality import Quality
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.records import Floats, Frame, Keyframe, Pixels, Regions

SAME_OBJECT_OVERLAP = 0.7  # boxes that overlap more are one object, and only the better is kept
# The second look enlarges crops a few dozen pixels wide, so small pictures need all their detail.
# Large ones can afford less, and must, for the disk's sake.
WEBP_QUALITY_BY_PIXELS = {150_000: 92, 500_000: 82, 900_000: 70}
MIN_TILED_PX = 800  # a smaller frame is seen at its full resolution already
TILE_SHARE = 0.56  # of the long side, so that a small thing lies whole in one of the two


def to_keyframe(frame: Frame, models: Models, quality: Quality) -> Keyframe:
    regions = models.regions.detect(frame.pixels, quality.tokens)
    if quality.tiled and max(frame.pixels.shape) > MIN_TILED_PX:
        regions = _with_tiles(regions, frame.pixels, models, quality.tokens)
    regions = likely_objects(regions, models.things_for_regions, quality.regions)
    return Keyframe(
        frame.offset_s,
        _compressed(frame.pixels),
        models.scene.embed_pictures([frame.pixels])[0],
        regions,
        colour_signatures(frame.pixels, regions.boxes_xyxy),
        frame.gps,
        frame.pose,
    )


def likely_objects(regions: Regions, things: Floats, count: int) -> Regions:
    """The regions that best match any everyday thing, one per object."""
    order = np.argsort(-(regions.vectors @ things.T).max(axis=1), kind="stable")[: 4 * count]
    same = pictures.overlaps(regions.boxes_xyxy[order], regions.boxes_xyxy[order]) > SAME_OBJECT_OVERLAP
    kept: list[int] = []
    for rank in range(len(order)):
        if len(kept) < count and not same[rank, kept].any():
            kept.append(rank)
    return Regions(regions.boxes_xyxy[order[kept]], regions.vectors[order[kept]])


def _with_tiles(whole: Regions, pixels: Pixels, models: Models, tokens: int) -> Regions:
    axis = int(pixels.shape[0] > pixels.shape[1])
    boxes, vectors = [whole.boxes_xyxy], [whole.vectors]
    for begin in (0, 1 - TILE_SHARE):
        tile = np.array([0, 0, 1, 1], np.float32)
        tile[axis::2] = begin, begin + TILE_SHARE
        found = models.regions.detect(pictures.crop(pixels, pictures.as_box(tile)), tokens)
        uncut = found.boxes_xyxy[:, axis] > 0.01 if begin else found.boxes_xyxy[:, axis + 2] < 0.99
        boxes.append(found.boxes_xyxy[uncut] * np.tile(tile[2:] - tile[:2], 2) + np.tile(tile[:2], 2))
        vectors.append(found.vectors[uncut])
    return Regions(np.concatenate(boxes), np.concatenate(vectors))


def _compressed(pixels: Pixels) -> bytes:
    sizes, qualities = zip(*WEBP_QUALITY_BY_PIXELS.items(), strict=True)
    quality = np.interp(pixels.shape[0] * pixels.shape[1], sizes, qualities)
    return pictures.encode(pixels, ".webp", round(quality))
