"""The accuracy baseline: a scene vector per frame, ranked by cosine, as in Ultralytics' VisualAISearch."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.labelled import Case, Clips, Data
from egomem import Memory
from egomem.models.vocabulary import caption
from egomem.records import Floats, Period, RecordingRow
from egomem.sources.photos.reference import read_references


@dataclass(frozen=True)
class Match:
    cosine: float
    recording: RecordingRow
    offset_s: float


def scene_vectors(data: Data, memory: Memory, period: Period) -> Iterator[tuple[RecordingRow, float, Floats]]:
    """Of every frame: where the memory keeps none, it is computed from the stored picture."""
    footage = data.footage(memory, period)
    for span in footage.spans:
        for frame in footage.reader.frames(span, "scene"):
            scene = frame.scene
            if scene is None:
                scene = data.models.scene.embed_pictures([footage.picture(span.recording, frame.offset_s)])[0]
            yield span.recording, frame.offset_s, scene


def ranked(data: Data, clips: Clips, case: Case) -> list[Match]:
    if "reference" in case:
        (photo,) = read_references([clips.reference(case)], None)
        (query,) = data.models.scene.embed_pictures([photo.pixels])
    else:
        (query,) = data.models.scene.embed_texts([caption(clips.thing(case).words)])
    frames = scene_vectors(data, clips.memory, clips.period(case))
    matches = [Match(float(scene @ query), recording, offset_s) for recording, offset_s, scene in frames]
    return sorted(matches, key=lambda match: -match.cosine)


def best_threshold(present_right: list[float], absent: list[float]) -> float:
    """Chosen with the answers known, which flatters the baseline."""
    return max(
        [*present_right, np.inf],
        key=lambda cut: sum(each >= cut for each in present_right) - sum(each >= cut for each in absent),
    )
