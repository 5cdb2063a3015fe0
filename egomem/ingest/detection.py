"""Look at a frame: its regions, its scene vectors and the picture to keep. Nothing here knows the store."""

from dataclasses import dataclass, replace

import numpy as np

from egomem import pictures
from egomem.ingest.quality import Quality
from egomem.models import faces
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.models.regions import thresholds
from egomem.models.vocabulary import surroundings, word_list
from egomem.records import Floats, Frame, Keyframe, Pixels, Regions, Scenery

SAME_BOX_OVERLAP = 0.7  # of two boxes that overlap more, only the better is kept
# A close-up enlarges a crop a few dozen pixels wide, so small pictures need all their detail.
# Large ones can afford less, and must, for the disk's sake.
WEBP_QUALITY_BY_PIXELS = {150_000: 92, 500_000: 82, 900_000: 70}
MIN_TILED_PX = 800  # a smaller frame is seen at its full resolution already
TILE_SHARE = 0.56  # of the long side, so that a small thing lies whole in one of the two

# A whole frame says where the wearer is, and the part around the hands says what they do. While hands are in
# view that part takes most of the scene model's turns.
HANDS_SIDE = 0.65  # of the square root of the frame's area
WHOLE_EVERY = 4
MAX_SCENERY = 12  # of hands, and as many of surfaces


@dataclass(frozen=True)
class Detected:
    """One frame's regions, the likeliest to be a thing first."""

    offset_s: float
    pixels: Pixels
    boxes_xyxy: Floats
    sides_px: Floats
    vectors: Floats
    colours: Floats
    objectness: Floats  # the logit of the everyday thing that a region matches best
    scenery: tuple[Scenery, ...]


def look_at(
    frames: list[Frame], slots: list[int], models: Models, quality: Quality, *, blur_faces: bool
) -> list[tuple[Keyframe, Detected]]:
    """A frame's slot decides which scene vectors it gets. Slot 0 gets all."""
    frames = [replace(frame, pixels=pictures.brightened(frame.pixels)) for frame in frames]
    found = models.regions.detect([frame.pixels for frame in frames], quality.tokens)
    keyframes, detected, for_scene_model = [], [], {}
    for number, (frame, slot, regions) in enumerate(zip(frames, slots, found, strict=True)):
        if blur_faces and len(boxes := faces.faces_in(regions, models)):
            frame = replace(frame, pixels=faces.blurred(frame.pixels, boxes))
            (regions,) = models.regions.detect([frame.pixels], quality.tokens)  # so no vector is of a face
        if slot % quality.scene_every == 0:
            if (close_up := _around_hands(frame.pixels, regions, models)) is not None:
                for_scene_model[number, "hands"] = close_up
            if close_up is None or slot % (quality.scene_every * WHOLE_EVERY) == 0:
                for_scene_model[number, "scene"] = frame.pixels
        if quality.tiled and max(frame.pixels.shape) > MIN_TILED_PX:
            regions = _with_tiles(regions, frame.pixels, models, quality.tokens)
        keyframes.append(Keyframe(frame.offset_s, frame.gps, frame.pose, _compressed(frame.pixels)))
        detected.append(detected_in(frame.offset_s, frame.pixels, regions, models, quality.regions))
    vectors = models.scene.embed_pictures([*for_scene_model.values()]) if for_scene_model else ()
    for (number, field), vector in zip(for_scene_model, vectors, strict=True):
        keyframes[number] = replace(keyframes[number], **{field: vector})
    return list(zip(keyframes, detected, strict=True))


def detected_in(offset_s: float, pixels: Pixels, regions: Regions, models: Models, count: int) -> Detected:
    """Keep the `count` regions that best match any everyday thing."""
    logits = regions.vectors @ models.things_for_regions.T
    handicaps = thresholds.SURROUNDINGS_HANDICAP * np.array(
        [thing in surroundings() for thing in models.things]
    )
    objectness = (logits - handicaps).max(axis=1).astype(np.float32)
    best_first = np.argsort(-objectness, kind="stable")[: 3 * count]
    kept = best_first[pictures.distinct(regions.boxes_xyxy[best_first], SAME_BOX_OVERLAP)][:count]
    boxes = regions.boxes_xyxy[kept]
    # Rounded as the store rounds them, so that a resumed ingest groups exactly as an unbroken one does.
    vectors = regions.vectors[kept].astype(np.float16).astype(np.float32)
    colours = (colour_signatures(pixels, boxes) * 255).round() / np.float32(255)
    scenery = (
        *_scenery(["hand"], logits[kept], boxes, models),
        *_scenery(word_list("surfaces"), logits[kept], boxes, models),
    )
    sides_px = pictures.sides_px(boxes, pixels)
    return Detected(offset_s, pixels, boxes, sides_px, vectors, colours, objectness[kept], scenery)


def _scenery(names: list[str], logits: Floats, boxes_xyxy: Floats, models: Models) -> list[Scenery]:
    """The regions that best match one of these listed things."""
    logits = logits[:, [models.things.index(name) for name in names]]
    peaks = logits.max(axis=1)
    return [
        Scenery(names[logits[row].argmax()], float(peaks[row]), pictures.as_box(boxes_xyxy[row]))
        for row in np.argsort(-peaks, kind="stable")[:MAX_SCENERY]
        if peaks[row] >= thresholds.SCENERY
    ]


def _around_hands(pixels: Pixels, regions: Regions, models: Models) -> Pixels | None:
    logits = regions.vectors @ models.things_for_regions[models.things.index("hand")]
    if logits.max() < thresholds.HAND:
        return None
    size = np.array(pixels.shape[1::-1])
    centre = (
        regions.boxes_xyxy[logits > logits.max() - thresholds.OTHER_HAND_SLACK].reshape(-1, 2).mean(axis=0)
        * size
    )
    side = int(min(HANDS_SIDE * np.sqrt(size.prod()), *size)) or 1
    # What they work on lies above them.
    left, top = (centre - side * np.array([0.5, 0.6])).clip(0, size - side).astype(int)
    return np.ascontiguousarray(pixels[top : top + side, left : left + side])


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
