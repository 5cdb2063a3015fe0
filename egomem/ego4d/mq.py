"""Moment queries: every window of each kind of activity in a clip."""

import re
from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np

from egomem.ego4d.annotations import Annotations, Clip
from egomem.ego4d.clips import Footage, Window
from egomem.ego4d.metrics import average_precision, percent, temporal_iou

WINDOWS = 10  # for each activity in each clip
RECALL_IOUS, RECALL_RANKS = (0.3, 0.5, 0.7), (1, 3, 5)
IOUS = 0.1, 0.2, 0.3, 0.4, 0.5

Scored = tuple[float, str | None, Window]  # with its clip's id


class MomentQueries:
    """Each clip is asked for every label, and not only for those that it has."""

    challenge = "ego4d_moment_queries"

    def __init__(self, labels: list[str]) -> None:
        self._labels = labels

    def queries_in(self, clip: Clip) -> int:
        return len(self._labels)

    def predict(self, clip: Clip, footage: Footage | None) -> list[dict[str, Any]]:
        found = [
            {"label": label, "segment": window, "score": score}
            for label in self._labels
            for window, score in _windows(label, footage) or [((0.0, clip.stated_s), 0.0)]
        ]
        return sorted(found, key=lambda each: each["score"], reverse=True)

    def submission(self, annotations: Annotations, predictions: list[Any]) -> dict[str, Any]:
        results = _by_clip(annotations, predictions)
        return {
            "version": "1.0",
            "challenge": self.challenge,
            "detect_results": results,
            "retrieve_results": results,
        }

    def metrics(self, annotations: Annotations, predictions: list[Any]) -> dict[str, float]:
        truths, predicted = true_windows(annotations), defaultdict[str, list[Scored]](list)
        for uid, results in _by_clip(annotations, predictions).items():
            for each in results:
                predicted[each["label"]].append((each["score"], uid, each["segment"]))
        if not truths:
            return {}
        means = {
            iou: np.mean([_precision(predicted[label], truths[label], iou) for label in truths])
            for iou in IOUS
        }
        at_each = {f"mAP@{iou}": percent(mean) for iou, mean in means.items()}
        return {"mAP": percent(np.mean([*means.values()]))} | at_each | _recalls(predicted, truths)


def _windows(label: str, footage: Footage | None) -> list[tuple[Window, float]]:
    if footage is None:
        return []
    words = re.sub(r"\(.*?\)", "", label).replace("_", " ")  # a label's brackets hold examples
    sightings = footage.ranked(words, kind="activity", limit=WINDOWS)
    return [(footage.window_of(each), each.confidence) for each in sightings]


def _by_clip(annotations: Annotations, predictions: list[Any]) -> dict[str | None, Any]:
    return {clip.clip_uid: each for clip, each in zip(annotations.clips(), predictions, strict=True)}


def true_windows(annotations: Annotations) -> dict[str, dict[str | None, list[Window]]]:
    """By label and by clip. Only the primary labels are part of the benchmark."""
    windows: dict[str, dict[str | None, list[Window]]] = {}
    for clip in annotations.clips():
        for moment in (moment for each in clip.annotations for moment in each.labels if moment.primary):
            by_clip = windows.setdefault(moment.label, {})
            by_clip.setdefault(clip.clip_uid, []).append((moment.start_time, moment.end_time))
    return windows


def _recalls(
    predicted: dict[str, list[Scored]], truths: dict[str, dict[str | None, list[Window]]]
) -> dict[str, float]:
    """At 3x, a clip's label with two true windows has its best six predictions to find them with."""
    best_ious = defaultdict(list)
    for label, by_clip in truths.items():
        best_first = sorted(predicted[label], key=lambda each: -each[0])
        for uid, windows in by_clip.items():
            own = [window for _, clip_uid, window in best_first if clip_uid == uid]
            for rank, true in product(RECALL_RANKS, windows):
                best = own[: rank * len(windows)]
                best_ious[rank].append(max((temporal_iou(each, true) for each in best), default=0))
    return {
        f"R@{rank}x@{iou}": percent(np.mean(np.array(best_ious[rank]) > iou))
        for rank in RECALL_RANKS
        for iou in RECALL_IOUS
    }


def _precision(predicted: list[Scored], truths: dict[str | None, list[Window]], min_iou: float) -> float:
    """Of one label. From the best prediction on, each takes the true window that it overlaps most."""
    left, scored = {uid: list(windows) for uid, windows in truths.items()}, []
    for score, uid, window in sorted(predicted, key=lambda each: -each[0]):
        ious = [temporal_iou(window, each) for each in left.get(uid, [])]
        if is_right := max(ious, default=0) >= min_iou:
            left[uid].pop(int(np.argmax(ious)))
        scored.append((score, is_right))
    return average_precision(scored, sum(map(len, truths.values())))
