"""Frames in, keyframes out. Nothing here knows the store."""

from dataclasses import dataclass

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.records import Floats, Frame, Keyframe, Pixels, Regions
from egomem.sources.base import Sampling

SAME_OBJECT_OVERLAP = 0.7  # boxes that overlap more are one object, and only the better is kept
# The second look enlarges crops a few dozen pixels wide, so small pictures need all their detail.
# Large ones can afford less, and must, for the disk's sake.
WEBP_QUALITY_BY_PIXELS = {150_000: 92, 500_000: 82, 900_000: 70}


@dataclass(frozen=True)
class Quality:
    sampling: Sampling
    tokens: int  # patches that the region model sees
    regions: int  # kept per frame


BALANCED = Quality(Sampling(long_side_px=1280), tokens=432, regions=64)


def to_keyframe(frame: Frame, models: Models, quality: Quality) -> Keyframe:
    regions = models.regions.detect(frame.pixels, quality.tokens)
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


def _compressed(pixels: Pixels) -> bytes:
    sizes, qualities = zip(*WEBP_QUALITY_BY_PIXELS.items(), strict=True)
    quality = np.interp(pixels.shape[0] * pixels.shape[1], sizes, qualities)
    return pictures.encode(pixels, ".webp", round(quality))
