"""Frames in, keyframes out. Nothing here knows the store."""

from dataclasses import replace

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

# A whole frame says where the wearer is, and the part around the hands says what they do. While hands are in
# view that part takes most of the scene model's turns.
HAND_LOGIT, OTHER_HAND_SLACK = -4.0, 0.7
HANDS_SIDE = 0.65  # of the square root of the frame's area
WHOLE_EVERY = 4


def to_keyframes(frames: list[Frame], slots: list[int], models: Models, quality: Quality) -> list[Keyframe]:
    """A frame's slot decides which scene vectors it gets. Slot 0 gets all."""
    detected = models.regions.detect([frame.pixels for frame in frames], quality.tokens)
    keyframes, views = [], {}
    for number, (frame, slot, regions) in enumerate(zip(frames, slots, detected, strict=True)):
        if slot % quality.scene_every == 0:
            if (close_up := _around_hands(frame.pixels, regions, models)) is not None:
                views[number, "hands"] = close_up
            if close_up is None or slot % (quality.scene_every * WHOLE_EVERY) == 0:
                views[number, "scene"] = frame.pixels
        if quality.tiled and max(frame.pixels.shape) > MIN_TILED_PX:
            regions = _with_tiles(regions, frame.pixels, models, quality.tokens)
        regions = _likely_objects(regions, models, quality.regions)
        colours = colour_signatures(frame.pixels, regions.boxes_xyxy)
        keyframes.append(
            Keyframe(frame.offset_s, _compressed(frame.pixels), None, regions, colours, frame.gps, frame.pose)
        )
    vectors = dict(zip(views, models.scene.embed_pictures([*views.values()]) if views else (), strict=True))
    return [
        replace(keyframe, scene=vectors.get((number, "scene")), hands=vectors.get((number, "hands")))
        for number, keyframe in enumerate(keyframes)
    ]


def _around_hands(pixels: Pixels, regions: Regions, models: Models) -> Pixels | None:
    logits = regions.vectors @ models.things_for_regions[models.things.index("hand")]
    if logits.max() < HAND_LOGIT:
        return None
    size = np.array(pixels.shape[1::-1])
    centre = regions.boxes_xyxy[logits > logits.max() - OTHER_HAND_SLACK].reshape(-1, 2).mean(axis=0) * size
    side = int(min(HANDS_SIDE * np.sqrt(size.prod()), *size)) or 1
    # What they work on lies above them.
    left, top = (centre - side * np.array([0.5, 0.6])).clip(0, size - side).astype(int)
    return np.ascontiguousarray(pixels[top : top + side, left : left + side])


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
