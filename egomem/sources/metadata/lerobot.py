"""A LeRobot data set, of version 2 or 3. It has no dates, so its episodes are put end to end, in order."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from egomem.errors import InputError
from egomem.sources.video.file import probe_video

MAX_INFO_BYTES, MAX_LENGTH_S = 10**7, 10**8


@dataclass(frozen=True)
class _Camera:
    root: Path
    name: str
    fps: float
    is_depth: bool
    length_s: float  # of all its episodes, of which some may not have been copied yet


@dataclass(frozen=True)
class Timing:
    start_s: float  # since 1970, so that the last episode ends when the data set was last written
    speed: float  # its videos may play at another rate than they were recorded


def is_depth(video: Path) -> bool:
    camera = _camera_of(video)
    return camera is not None and camera.is_depth


def timing_of(video: Path) -> Timing | None:
    if (camera := _camera_of(video)) is None:
        return None
    written_s = (camera.root / "meta/info.json").stat().st_mtime
    if video not in _timings(camera, written_s):  # it has arrived since
        _timings.cache_clear()
    return _timings(camera, written_s).get(video)


def _camera_of(video: Path) -> _Camera | None:
    """Its videos lie in videos/CHUNK/CAMERA or in videos/CAMERA/CHUNK."""
    if len(video.parents) < 4 or video.parents[2].name != "videos":
        return None
    root = video.parents[3]
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, StopIteration):
        with (root / "meta/info.json").open("rb") as file:
            info: Any = json.loads(file.read(MAX_INFO_BYTES))
        name = next(each for each in video.parts[-3:-1] if each in info["features"])
        about = info["features"][name].get("info") or info["features"][name].get("video_info") or {}
        is_a_map = bool(about.get("is_depth_map") or about.get("video.is_depth_map"))
        if 0 < (fps := float(info["fps"])) < 10**4:
            return _Camera(root, name, fps, is_a_map, min(info.get("total_frames", 0) / fps, MAX_LENGTH_S))
    return None


@lru_cache(maxsize=16)
def _timings(camera: _Camera, written_s: float) -> dict[Path, Timing]:
    speeds, lengths_s = {}, []
    for path in sorted(each for each in camera.root.glob("videos/*/*/*.mp4") if camera.name in each.parts):
        with suppress(InputError):  # which the ingest of that file reports
            file = probe_video(path)
            speeds[path] = round(file.fps / camera.fps, 2) or 1.0
            lengths_s.append(file.duration_s * speeds[path])
    starts_s = accumulate(lengths_s, initial=written_s - max(camera.length_s, sum(lengths_s)))
    timings = map(Timing, starts_s, speeds.values())
    return dict(zip(speeds, timings, strict=True))
