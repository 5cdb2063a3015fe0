"""Make files like an action camera's out of any video. Needs the ffmpeg program.

One stretch is encoded and then repeated, since encoding takes far longer than anything measured. A stretch
that comes again within five minutes brings no new objects, so it cannot stand for a walk.
"""

import subprocess
from pathlib import Path

# Noise stands in for a sensor's, without which the encoder could not spend the bit rate.
_LOOK = (
    "scale={0}:{1}:force_original_aspect_ratio=increase:flags=bicubic,crop={0}:{1},fps=30,noise=c0s=5:c0f=t"
)
_H264 = (
    "-c:v",
    "libx264",
    "-preset",
    "ultrafast",
    "-x264-params",
    "cabac=1:deblock=1:scenecut=0",
    "-b:v",
    "45M",
)
_HEVC = (
    "-c:v",
    "libx265",
    "-preset",
    "ultrafast",
    "-x265-params",
    "log-level=none:scenecut=0",
    "-b:v",
    "60M",
)


def _ffmpeg(target: Path, *arguments: str | Path) -> Path:
    if not target.exists():
        partial = target.with_stem("partial")
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *arguments, partial], check=True)
        partial.rename(target)
    return target


def _repeated(unit: Path, times: int) -> Path:
    return _ffmpeg(
        unit.with_stem(f"{unit.stem}x{times}"), "-stream_loop", str(times - 1), "-i", unit, "-c", "copy"
    )


def as_1080p(video: Path, scratch: Path) -> Path:
    look = _LOOK.format(1920, 1080)
    return _ffmpeg(scratch / "whole-1080p.mp4", "-i", video, "-an", "-vf", look, *_H264, "-g", "30")


def joined_to_an_hour(videos: list[Path], scratch: Path) -> Path:
    inputs = [argument for video in videos for argument in ("-i", video)]
    scaled = "".join(f"[{n}:v]fps=5,scale=720:720,setsar=1[v{n}];" for n in range(len(videos)))
    joined = scaled + "".join(f"[v{n}]" for n in range(len(videos))) + f"concat=n={len(videos)}"
    unit = _ffmpeg(
        scratch / "joined.mp4", *inputs, "-filter_complex", joined, "-preset", "veryfast", "-g", "5"
    )
    return _ffmpeg(scratch / "hour.mp4", "-stream_loop", "-1", "-i", unit, "-t", "3600", "-c", "copy")


def looped_1080p(video: Path, scratch: Path, minutes: int = 2) -> Path:
    look = _LOOK.format(1920, 1080)
    unit = _ffmpeg(scratch / "1080p.mp4", "-i", video, "-t", "30", "-an", "-vf", look, *_H264, "-g", "30")
    return _repeated(unit, 2 * minutes)


def still_1080p(video: Path, scratch: Path, minutes: int = 2) -> Path:
    look = "trim=end_frame=1,tpad=stop_mode=clone:stop_duration=10," + _LOOK.format(1920, 1080)
    unit = _ffmpeg(scratch / "still.mp4", "-i", video, "-t", "10", "-an", "-vf", look, *_H264, "-g", "30")
    return _repeated(unit, 6 * minutes)


def moving_4k(video: Path, scratch: Path) -> Path:
    look = _LOOK.format(3840, 2160) + ",format=yuv420p10le"
    unit = _ffmpeg(scratch / "4k.mp4", "-i", video, "-t", "3", "-an", "-vf", look, *_HEVC, "-g", "30")
    return _repeated(unit, 20)
