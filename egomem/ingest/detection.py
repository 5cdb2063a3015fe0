"""Look at a frame: its regions and the picture to keep. Nothing here knows the store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from egomem import pictures
from egomem.ingest.quality import Quality
from egomem.models import faces
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.models.regions import thresholds
from egomem.models.vocabulary import surroundings
from egomem.records import Floats, Frame, Keyframe, Pixels, Regions, Scenery

SAME_BOX_OVERLAP = 0.7  # of two boxes that overlap more, only the better is kept
# A close-up enlarges a crop a few dozen pixels wide, so small pictures need all their detail.
# Large ones can afford less, and must, for the disk's sake.
WEBP_QUALITY_BY_PIXELS = {150_000: 92, 500_000: 82, 900_000: 70}
MIN_HALVED_PX = 800  # a smaller frame is seen at its full resolution already
HALF_SHARE = 0.56  # of the long side, so that a small thing lies whole in one of the two

# A whole frame says where the wearer is, and the part around the hands says what they do. While hands are in
# view that part takes most of the scene model's turns.
HANDS_SIDE = 0.65  # of the square root of the frame's area
WHOLE_EVERY = 4
MAX_HANDS = 12  # boxes in a frame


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
    wanted: tuple[str, ...] = ()  # which vectors of its own the frame is to get: "scene", "hands"


def look_at(
    frames: list[Frame], slots: list[int], models: Models, quality: Quality, *, blur_faces: bool
) -> list[tuple[Keyframe, Detected]]:
    """A frame's slot decides which scene vectors it is to get. Slot 0 gets all."""
    frames = [replace(frame, pixels=pictures.brightened(frame.pixels)) for frame in frames]
    tokens = max(quality.tokens, thresholds.CAREFUL_TOKENS) if blur_faces else quality.tokens
    found = models.regions.detect([frame.pixels for frame in frames], tokens)
    results = []
    for frame, slot, regions in zip(frames, slots, found, strict=True):
        if blur_faces and len(boxes := faces.faces_in(regions, models)):
            frame = replace(frame, pixels=faces.blurred(frame.pixels, boxes))
            (regions,) = models.regions.detect([frame.pixels], tokens)  # so no vector is of a face
        if quality.halves and max(frame.pixels.shape) > MIN_HALVED_PX:
            regions = _with_halves(regions, frame.pixels, models, tokens)
        detected = detected_in(frame.offset_s, frame.pixels, regions, models, quality.regions)
        keyframe = Keyframe(frame.offset_s, frame.gps, frame.pose, _compressed(frame.pixels))
        results.append((keyframe, replace(detected, wanted=_wanted(slot, detected, quality))))
    return results


def _wanted(slot: int, detected: Detected, quality: Quality) -> tuple[str, ...]:
    if slot % quality.scene_every:
        return ()
    if around_hands(detected.pixels, detected.scenery) is None:
        return ("scene",)
    return ("hands",) if slot % (quality.scene_every * WHOLE_EVERY) else ("hands", "scene")


def detected_in(offset_s: float, pixels: Pixels, regions: Regions, models: Models, count: int) -> Detected:
    """Keep the `count` regions that best match any everyday thing."""
    logits = models.listed_by_regions(regions.vectors)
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
    scenery = _hands(logits[kept, models.things.index("hand")], boxes)
    sides_px = pictures.sides_px(boxes, pixels)
    return Detected(offset_s, pixels, boxes, sides_px, vectors, colours, objectness[kept], scenery)


def _hands(logits: Floats, boxes_xyxy: Floats) -> tuple[Scenery, ...]:
    best_first = np.argsort(-logits, kind="stable")[:MAX_HANDS]
    likely = best_first[logits[best_first] >= thresholds.HAND]
    return tuple(Scenery("hand", float(logits[row]), pictures.as_box(boxes_xyxy[row])) for row in likely)


def around_hands(pixels: Pixels, scenery: Sequence[Scenery]) -> Floats | None:
    """The square in which the wearer's hands work, if they are in view."""
    hands = [part for part in scenery if part.name == "hand"]
    best = max((hand.logit for hand in hands), default=-np.inf)
    if best < thresholds.HAND:
        return None
    boxes = [hand.box for hand in hands if hand.logit > best - thresholds.OTHER_HAND_SLACK]
    size = np.array(pixels.shape[1::-1])
    centre = np.reshape(boxes, (-1, 2)).mean(axis=0) * size
    side = int(min(HANDS_SIDE * np.sqrt(size.prod()), *size)) or 1
    # What they work on lies above them.
    corner = (centre - side * np.array([0.5, 0.6])).clip(0, size - side).astype(int)
    return np.asarray(np.concatenate([corner, corner + side]) / np.tile(size, 2), np.float32)


def _with_halves(whole: Regions, pixels: Pixels, models: Models, tokens: int) -> Regions:
    axis = int(pixels.shape[0] > pixels.shape[1])
    boxes, vectors = [whole.boxes_xyxy], [whole.vectors]
    for begin in (0, 1 - HALF_SHARE):
        half = np.array([0, 0, 1, 1], np.float32)
        half[axis::2] = begin, begin + HALF_SHARE
        (found,) = models.regions.detect([pictures.crop(pixels, pictures.as_box(half))], tokens)
        uncut = found.boxes_xyxy[:, axis] > 0.01 if begin else found.boxes_xyxy[:, axis + 2] < 0.99
        boxes.append(found.boxes_xyxy[uncut] * np.tile(half[2:] - half[:2], 2) + np.tile(half[:2], 2))
        vectors.append(found.vectors[uncut])
    return Regions(np.concatenate(boxes), np.concatenate(vectors))


def _compressed(pixels: Pixels) -> bytes:
    sizes, qualities = zip(*WEBP_QUALITY_BY_PIXELS.items(), strict=True)
    quality = np.interp(pixels.shape[0] * pixels.shape[1], sizes, qualities)
    return pictures.encode(pixels, "WEBP", round(quality))
