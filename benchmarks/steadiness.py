"""Check that the sample's answers stay the same when the frames or the arithmetic change a little.

    python -m benchmarks.steadiness SCRATCH

The int8 models magnify a difference in the last bit to about 1% of a vector, as another processor's float
kernels would make it. ONNX Runtime cannot be held to another instruction set on x86. Without its own
optimisations it does run other kernels, so that is one of the changes. Needs ffmpeg.
"""

import argparse
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import onnxruntime

from egomem import Answer, Memory, pictures
from egomem.models import graphs

SAMPLE = Path(__file__).parents[1] / "sample_data"
QUESTIONS = "keys", "red mug", "blue mug", "wallet", "glasses", "phone", "book", "laptop", "umbrella"
PHOTOS = "keys.jpg", "red_mug.jpg", "blue_mug.jpg"
SAME_BOX = 0.7
CHANGES = {  # each as options of ffmpeg
    "none": "-c copy",
    "noise": "-vf noise=alls=3:allf=t -crf 16 -force_key_frames source",
    "encoded again": "-crf 26 -force_key_frames source",
    "other kernels": "-c copy",
}

_session_options = graphs.session_options


def unoptimised(folder: Path) -> onnxruntime.SessionOptions:
    options = _session_options(folder)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    return options


def answers_after(change: str, folder: Path) -> dict[str, Answer]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in "walk.mp4", "evening.mp4":
        options = "-map_metadata", "0", *CHANGES[change].split()
        subprocess.run(["ffmpeg", "-v", "error", "-i", SAMPLE / name, *options, folder / name], check=True)
    with patch.object(graphs, "session_options", unoptimised) if change == "other kernels" else nullcontext():
        memory = Memory(folder / "memory", device="cpu")
        memory.ingest(sorted(folder.glob("*.mp4")))
        by_photo = {name: memory.ask(image=SAMPLE / name) for name in PHOTOS}
        return {words: memory.ask(words) for words in QUESTIONS} | by_photo


def differences(one: Answer, other: Answer) -> list[str]:
    if one.status != other.status:
        return [f"status {one.status} and {other.status}"]
    if one.status != "seen":
        return []
    first, second = one.sightings[0], other.sightings[0]
    found = [
        f"{name} {getattr(first, name)} and {getattr(second, name)}"
        for name in ("time", "place", "ending", "on", "inside")
        if getattr(first, name) != getattr(second, name)
    ]
    is_same_box = pictures.overlaps(np.array([first.box]), np.array([second.box])).item() >= SAME_BOX
    return found if is_same_box else [*found, "the box"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    scratch, changed = parser.parse_args().scratch, 0
    plain = answers_after("none", scratch / "none")
    for change in list(CHANGES)[1:]:
        for question, answer in answers_after(change, scratch / change).items():
            if found := differences(plain[question], answer):
                changed += 1
                print(f"{change}, {question}: {'; '.join(found)}", flush=True)
    print(f"{changed} of {len(plain) * (len(CHANGES) - 1)} answers changed")
    sys.exit(bool(changed))


if __name__ == "__main__":
    main()
