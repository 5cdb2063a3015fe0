"""Ego4D's annotation files. Only what egomem uses is read."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError, model_validator

from egomem import InputError

MAX_MB = 2000
USUAL_CLIP_S = 480.0
TASKS = {"nlq": "language_queries", "vq2d": "query_sets", "mq": "labels"}  # each with its annotations' key

Seconds = Annotated[float, Field(allow_inf_nan=False, gt=-1e7, lt=1e7)]
Pixels = Annotated[float, Field(allow_inf_nan=False)]
FrameNumber = Annotated[int, Field(ge=0, lt=10**8)]


class LanguageQuery(BaseModel):
    query: str | None = None
    clip_start_sec: Seconds | None = None
    clip_end_sec: Seconds | None = None


class FrameBox(BaseModel):
    frame_number: FrameNumber
    x: Pixels
    y: Pixels
    width: Pixels
    height: Pixels
    original_width: float = Field(gt=0, lt=10**6)
    original_height: float = Field(gt=0, lt=10**6)

    @property
    def xyxy(self) -> tuple[float, float, float, float]:
        return self.x, self.y, self.x + self.width, self.y + self.height


class QuerySet(BaseModel):
    is_valid: bool = True
    query_frame: FrameNumber | None = None
    visual_crop: FrameBox | None = None
    response_track: list[FrameBox] | None = None

    @model_validator(mode="before")
    @classmethod
    def _unless_invalid(cls, fields: Any) -> Any:
        """An invalid one may hold anything."""
        return {"is_valid": False} if isinstance(fields, dict) and fields.get("is_valid") is False else fields


class Moment(BaseModel):
    label: str
    start_time: Seconds
    end_time: Seconds
    primary: bool = True


class Annotation(BaseModel):
    annotation_uid: str | None = None
    language_queries: list[LanguageQuery] = []
    query_sets: dict[str, QuerySet] = {}
    labels: list[Moment] = []


class Clip(BaseModel):
    clip_uid: str | None
    clip_fps: float = Field(5.0, gt=0, le=1000)
    video_start_sec: Seconds | None = None
    video_end_sec: Seconds | None = None
    annotations: list[Annotation] = []

    @property
    def stated_s(self) -> float:
        """Its length, for when its file is missing."""
        length_s = (self.video_end_sec or 0) - (self.video_start_sec or 0)
        return length_s if length_s > 0 else USUAL_CLIP_S


class Video(BaseModel):
    video_uid: str
    clips: list[Clip]


class Annotations(BaseModel):
    version: str | int | float = "1.0"
    videos: list[Video]

    def clips(self) -> Iterator[Clip]:
        return (clip for video in self.videos for clip in video.clips)


def read_annotations(path: Path, task: str) -> Annotations:
    try:
        if path.stat().st_size > MAX_MB * 10**6:
            raise InputError(f"{path}: the file is over the limit of {MAX_MB} MB. Split it by its videos.")
        annotations = Annotations.model_validate(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Name an annotation file.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "the top"
        raise InputError(
            f"{path}: this is not in Ego4D's format (at {where}: {fault['msg']}). Name one of the "
            "benchmark's annotation files."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not JSON, or it is cut off. Download it again.") from error
    _check_task(annotations, path, task)
    return annotations


def _check_task(annotations: Annotations, path: Path, task: str) -> None:
    """The test split of MQ lists only its clips."""
    every = [each for clip in annotations.clips() for each in clip.annotations]
    found = [name for name, key in TASKS.items() if any(getattr(each, key) for each in every)]
    if found and task not in found:
        raise InputError(
            f"{path}: these annotations are for {found[0]}, not {task}. Run: egomem ego4d {found[0]}"
        )
    if not found and task != "mq":
        raise InputError(
            f"{path}: it has no {TASKS[task]}, which {task} needs. Name that task's annotations."
        )
