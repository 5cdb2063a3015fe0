"""Visual queries: the last appearance of an object before a frame, as a box in each of its frames."""

import math
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from egomem import Sighting
from egomem.ego4d.annotations import Annotations, Clip, FrameBox, QuerySet
from egomem.ego4d.clips import REACH_S, Footage
from egomem.ego4d.metrics import average_precision, percent, temporal_iou

Boxes = NDArray[np.float64]  # a row of left, top, right, bottom for each frame

EDGES = "x1", "y1", "x2", "y2"
MAX_GAP_S = 2.5  # over a longer one the object has left the view
AP_IOU, RECOVERY_IOU, SUCCESS_IOU = 0.25, 0.5, 0.05


class VisualQueries:
    challenge = "ego4d_vq2d_challenge"

    def queries_in(self, clip: Clip) -> int:
        return sum(query.is_valid for each in clip.annotations for query in each.query_sets.values())

    def predict(self, clip: Clip, footage: Footage | None) -> list[dict[str, Any]]:
        predictions = []
        for each in clip.annotations:
            sets = {key: _response(query, clip.clip_fps, footage) for key, query in each.query_sets.items()}
            predictions.append({"annotation_uid": each.annotation_uid, "query_sets": sets})
        return predictions

    def submission(self, annotations: Annotations, predictions: list[Any]) -> dict[str, Any]:
        """This task's evaluation wants the annotations' own version."""
        in_order = iter(predictions)
        videos = []
        for video in annotations.videos:
            clips = [{"clip_uid": clip.clip_uid, "predictions": next(in_order)} for clip in video.clips]
            videos.append({"video_uid": video.video_uid, "clips": clips})
        return {"version": annotations.version, "challenge": self.challenge, "results": {"videos": videos}}

    def metrics(self, annotations: Annotations, predictions: list[Any]) -> dict[str, float]:
        compared = [
            _Comparison(predicted["query_sets"][key], query.response_track)
            for clip, of_clip in zip(annotations.clips(), predictions, strict=True)
            for annotation, predicted in zip(clip.annotations, of_clip, strict=True)
            for key, query in annotation.query_sets.items()
            if query.is_valid and query.response_track
        ]
        if not compared:
            return {}
        in_time = ((each.score, each.temporal_iou >= AP_IOU) for each in compared)
        in_space_and_time = ((each.score, each.tube_iou >= AP_IOU) for each in compared)
        frame_ious = np.concatenate([each.frame_ious for each in compared])
        return {
            "tAP25": percent(average_precision(in_time, len(compared))),
            "stAP25": percent(average_precision(in_space_and_time, len(compared))),
            "recovery": percent(np.mean(frame_ious >= RECOVERY_IOU)),
            "success": percent(np.mean([each.tube_iou >= SUCCESS_IOU for each in compared])),
        }


def _response(query: QuerySet, fps: float, footage: Footage | None) -> dict[str, Any]:
    if not query.is_valid:
        return {"bboxes": [], "score": 0.0}
    crop, last_frame = query.visual_crop, max(0, (query.query_frame or 0) - 1)
    sighting = _last_sighting(crop, last_frame, fps, footage) if footage and crop else None
    if not (crop and sighting and sighting.track):  # the challenge takes no empty answer
        return {"bboxes": [{"fno": last_frame, **dict(zip(EDGES, (0, 0, 1, 1), strict=True))}], "score": 0.0}

    offsets_s, boxes = _unbroken_run(sighting)
    last = min(last_frame, math.floor((offsets_s[-1] + REACH_S) * fps))
    frames = np.arange(min(last, max(0, math.ceil((offsets_s[0] - REACH_S) * fps))), last + 1)
    sides = np.tile([crop.original_width, crop.original_height], 2)
    pixels = np.column_stack([np.interp(frames / fps, offsets_s, edge) for edge in boxes.T]) * sides
    pixels = np.hstack([np.floor(pixels[:, :2]), np.ceil(pixels[:, 2:])]).astype(int)
    bboxes = [
        {"fno": frame, **dict(zip(EDGES, box, strict=True))}
        for frame, box in zip(frames.tolist(), pixels.tolist(), strict=True)
    ]
    return {"bboxes": bboxes, "score": sighting.confidence}


def _last_sighting(crop: FrameBox, last_frame: int, fps: float, footage: Footage) -> Sighting | None:
    """The object is always there, so the best guess counts too."""
    frame = footage.frame_at(crop.frame_number / fps)
    if frame is None:
        return None
    box = (np.array(crop.xyxy) / np.tile([crop.original_width, crop.original_height], 2)).clip(0, 1)
    before = footage.recording.start + timedelta(seconds=(last_frame + 0.5) / fps)
    return next(iter(footage.ranked(image=frame, box=box.tolist(), before=before, limit=1)), None)


def _unbroken_run(sighting: Sighting) -> tuple[NDArray[np.float64], Boxes]:
    """The offsets and boxes of the part of its track that has the view that was checked."""
    offsets_s = np.array([each.offset_s for each in sighting.track])
    boxes = np.array([each.box for each in sighting.track])
    runs = np.r_[0, (np.diff(offsets_s) > MAX_GAP_S).cumsum()]
    is_in_it = runs == runs[np.abs(offsets_s - sighting.offset_s).argmin()]
    return offsets_s[is_in_it], boxes[is_in_it]


class _Comparison:
    """Of a predicted track with the true one."""

    def __init__(self, response: dict[str, Any], truth: list[FrameBox]) -> None:
        predicted = {each["fno"]: [each[edge] for edge in EDGES] for each in response["bboxes"]}
        frames = [each.frame_number for each in truth]
        true = np.array([each.xyxy for each in truth])
        beside = np.array([predicted.get(frame, [0, 0, 0, 0]) for frame in frames], float)
        shared = _areas(np.hstack([np.maximum(true, beside)[:, :2], np.minimum(true, beside)[:, 2:]]))
        volume = _areas(true).sum() + _areas(np.array([*predicted.values()], float)).sum()

        self.score: float = response["score"]
        self.temporal_iou = temporal_iou((min(predicted), max(predicted) + 1), (min(frames), max(frames) + 1))
        self.tube_iou = float(shared.sum() / max(volume - shared.sum(), 1e-9))
        self.frame_ious = shared / (_areas(true) + _areas(beside) - shared).clip(1e-9)


def _areas(boxes: Boxes) -> NDArray[np.float64]:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).clip(0).prod(axis=1))
