"""Recall against an object's size in the frame, for several picture sizes and token counts.

    python -m benchmarks.small_things DATA SCRATCH

An object counts as recalled when a stored region covers it and its second look is at least `unsure`.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import av
import numpy as np
from PIL import Image

from benchmarks.evidence import PHOTO_CLASSES
from benchmarks.labelled import Data
from egomem import pictures
from egomem.ingest.keyframes import to_keyframes
from egomem.ingest.quality import QUALITIES, Quality
from egomem.language.thing import find_thing
from egomem.models.runtime import resized
from egomem.records import Frame, Keyframe, Pixels
from egomem.search.by_words import WordsTarget
from egomem.search.calibration import UNSURE, fitted, probability
from egomem.search.hunt import FREE_FRAMES
from egomem.search.views import View, detail_of
from egomem.sources.base import Sampling

SAMPLE = Path(__file__).parents[1] / "sample_data"
BALANCED = QUALITIES["balanced"]
SETTINGS = {
    "640 px, 336 tokens": replace(BALANCED, sampling=Sampling(640)),
    "800 px, 144 tokens (fast)": QUALITIES["fast"],
    "1280 px, 336 tokens (balanced)": BALANCED,
    "1920 px, 336 tokens and two tiles (thorough)": QUALITIES["thorough"],
}
SIDES_PX = (24, 48, 96)  # bin edges for the square root of the area, in a 1920x1080 frame
MOSAICS, PER_BIN = 16, 35
COVERS = 0.3


@dataclass(frozen=True)
class Scene:
    pixels: Pixels
    objects: list[tuple[str, np.ndarray]]  # a name, and a box in fractions


def mosaics(data: Data) -> Iterator[Scene]:
    labels = json.loads((data.root / "photos/labels.json").read_text())
    landscapes = (path for path in data.photos if Image.open(path).height <= 540)
    for _ in range(MOSAICS):
        mosaic, objects = Image.new("RGB", (1920, 1080), "grey"), []
        for corner in [(x, y) for x in (0, 640, 1280) for y in (0, 540)]:
            path = next(landscapes)
            mosaic.paste(Image.open(path), corner)
            boxes = [(each["name"], np.add(each["box"], corner * 2)) for each in labels[path.name]]
            objects += [(name, box / (mosaic.size * 2)) for name, box in boxes if name in PHOTO_CLASSES]
        yield Scene(np.asarray(mosaic), objects)


def rendered(data: Data) -> Iterator[Scene]:
    truth = json.loads((SAMPLE / "truth.json").read_text())["frames"]
    with av.open(str(SAMPLE / "walk.mp4")) as container:
        for number, (frame, known) in enumerate(zip(container.decode(video=0), truth, strict=True)):
            if number % 8 == 0 and known["objects"]:
                objects = [(name, np.array(each["box"])) for name, each in known["objects"].items()]
                yield Scene(frame.to_ndarray(format="rgb24"), objects)


def recalled(data: Data, keyframe: Keyframe, name: str, box: np.ndarray) -> bool:
    regions = keyframe.regions
    covering = np.flatnonzero(pictures.overlaps(box[None], regions.boxes_xyxy)[0] >= COVERS)
    if not len(covering):
        return False
    target = WordsTarget(find_thing(name), data.models)
    row = covering[target.logits(regions.vectors[covering]).argmax()]
    view = View(
        None, 0, 0, pictures.as_box(regions.boxes_xyxy[row]), regions.vectors[row], keyframe.colours[row]
    )
    picture = pictures.decode(keyframe.webp)
    detail = detail_of(pictures.areas(regions.boxes_xyxy[row]) * picture[..., 0].size)
    evidence = target.look(view, picture) | {"detail": detail, "searched": np.log(FREE_FRAMES)}
    return probability(fitted("text").log_odds(evidence)) >= UNSURE


def curve(data: Data, scenes: list[Scene], quality: Quality) -> str:
    results, sizes = defaultdict(list), []
    for scene in scenes:
        pixels = resized(scene.pixels, *quality.sampling.fitted(*scene.pixels.shape[1::-1]))
        (keyframe,) = to_keyframes([Frame(0, pixels)], [1], data.models, quality)
        sizes.append(len(keyframe.webp))
        for name, box in scene.objects:
            in_bin = results[int(np.digitize(np.sqrt(pictures.areas(box) * 1920 * 1080), SIDES_PX))]
            if len(in_bin) < PER_BIN:
                in_bin.append(recalled(data, keyframe, name, box))
    cells = [f"{sum(results[each])}/{len(results[each])}" for each in range(len(SIDES_PX) + 1)]
    return " | ".join([*cells, f"{np.mean(sizes) / 1000:.0f}"])


def main() -> None:
    arguments = Data.parser(__doc__).parse_args()
    data = Data(arguments.data, arguments.scratch)
    print("| Scenes | Setting | under 24 px | 24-48 | 48-96 | over 96 | kB a picture |\n" + "|---" * 7 + "|")
    for make in (mosaics, rendered):
        scenes = list(make(data))
        for name, quality in SETTINGS.items():
            print(f"| {make.__name__} | {name} | {curve(data, scenes, quality)} |", flush=True)


if __name__ == "__main__":
    main()
