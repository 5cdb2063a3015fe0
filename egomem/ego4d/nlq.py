"""Natural language queries: five ranked windows for each question about a clip."""

from contextlib import suppress
from typing import Any

import numpy as np

from egomem import InputError
from egomem.ego4d.annotations import Annotations, Clip
from egomem.ego4d.clips import Footage, Window
from egomem.ego4d.metrics import percent, temporal_iou

WINDOWS = 5
SAME_WINDOW_IOU = 0.7
RANKS, IOUS = (1, 5), (0.3, 0.5)


class LanguageQueries:
    challenge = "ego4d_nlq_challenge"

    def queries_in(self, clip: Clip) -> int:
        return sum(len(each.language_queries) for each in clip.annotations)

    def predict(self, clip: Clip, footage: Footage | None) -> list[dict[str, Any]]:
        return [
            {
                "clip_uid": clip.clip_uid,
                "annotation_uid": annotation.annotation_uid,
                "query_idx": number,
                "predicted_times": _windows(query.query, footage, clip),
            }
            for annotation in clip.annotations
            for number, query in enumerate(annotation.language_queries)
        ]

    def submission(self, annotations: Annotations, predictions: list[Any]) -> dict[str, Any]:
        results = [result for of_clip in predictions for result in of_clip]
        return {"version": "1.0", "challenge": self.challenge, "results": results}

    def metrics(self, annotations: Annotations, predictions: list[Any]) -> dict[str, float]:
        """A window has to exceed the IoU. To meet it is not enough."""
        every = (each for clip in annotations.clips() for each in clip.annotations)
        queries = (query for each in every for query in each.language_queries)
        results = self.submission(annotations, predictions)["results"]
        ious = []
        for query, result in zip(queries, results, strict=True):
            if query.clip_start_sec is not None and query.clip_end_sec is not None:
                true = query.clip_start_sec, query.clip_end_sec
                ious.append([temporal_iou(window, true) for window in result["predicted_times"]])
        return {
            f"R@{rank} IoU={iou}": percent(np.mean([max(each[:rank]) > iou for each in ious]))
            for rank in (RANKS if ious else ())
            for iou in IOUS
        }


def _windows(question: str | None, footage: Footage | None, clip: Clip) -> list[Window]:
    """Equal parts of the clip fill up what egomem finds."""
    windows = _found(question, footage) if question and footage else []
    part_s = max(footage.recording.duration_s if footage else clip.stated_s, 0.1) / WINDOWS
    parts = [(round(number * part_s, 3), round((number + 1) * part_s, 3)) for number in range(WINDOWS)]
    return [*windows, *parts][:WINDOWS]


def _found(question: str, footage: Footage) -> list[Window]:
    """A room, time or event in the question may rule everything out, so its subject follows alone."""
    searches: list[tuple[str, str | None]] = [(question, None)]
    with suppress(InputError):
        understood = footage.memory.understand(question)
        subject = understood.subject or understood.place or ""
        searches += [(subject, understood.kind), (subject, "scene")]
    windows: list[Window] = []
    for words, kind in searches:
        if len(windows) >= WINDOWS:
            break
        for window in map(footage.window_of, footage.ranked(words, kind=kind, limit=2 * WINDOWS)):
            # Several guesses may lie in one moment.
            if all(temporal_iou(window, each) < SAME_WINDOW_IOU for each in windows):
                windows.append(window)
    return windows
