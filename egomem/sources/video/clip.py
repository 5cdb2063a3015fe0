"""Write a stretch of footage as an MP4 that any player and browser shows."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from egomem.errors import InputError
from egomem.records import Frame, RecordingRow, Span
from egomem.sources.base import Sampling, fingerprint
from egomem.sources.video.file import VideoFile, probe_video
from egomem.sources.video.sound import has_sound, resampled_sound
from egomem.sources.video.source import VideoSource

SAMPLING = Sampling(long_side_px=1280, interval_s=1 / 30)
MAX_CLIP_S = 600.0
SLIDE_S = 1.0  # the longest that a stored frame is shown
_TICK = Fraction(1, 1000)
_SOUND_RATE = 48_000


def has_video(recording: RecordingRow) -> bool:
    """A card reuses its file names, so the content has to match."""
    try:
        return bool(recording.file_bytes) and fingerprint(recording.source) == recording.id
    except InputError:
        return False


def write_clip(span: Span, target: Path) -> None:
    """Encoded anew, upright and in ordinary colours, whatever the source's codec."""
    file, first_s = probe_video(span.recording.source), max(span.first_s, span.last_s - MAX_CLIP_S)
    source = VideoSource(file, replace(span.recording, pace=()))
    with _writing(target) as container, closing(source.frames(SAMPLING, first_s)) as frames:
        video = _add_video(container)
        sound = container.add_stream("aac", _SOUND_RATE, layout="stereo") if has_sound(file.path) else None
        wanted: Iterable[Frame] = takewhile(lambda frame: frame.offset_s <= span.last_s, frames)
        # The first is the one that was showing at the start, which may be from before it.
        wanted = (frame for frame in wanted if not span.recording.is_erased(frame.offset_s))
        began_s = _encode(wanted, video, container)
        if sound:
            _copy_sound(file, began_s, span.last_s, sound, container)


def write_frames(frames: Iterable[Frame], target: Path) -> None:
    def slides() -> Iterator[Frame]:
        shown_s, last = 0.0, None
        for frame in frames:
            shown_s += min(SLIDE_S, frame.offset_s - last.offset_s) if last else 0
            yield replace(last := frame, offset_s=shown_s)
        if last:
            yield replace(last, offset_s=shown_s + SLIDE_S)

    with _writing(target) as container:
        _encode(slides(), _add_video(container), container)


@contextmanager
def _writing(target: Path) -> Iterator[Any]:
    if os.path.lexists(target):
        raise InputError(f"{target}: there is a file of that name already. Give the clip a new name.")
    partial = target.absolute().with_name(f".{os.getpid()}-{target.name}")
    try:
        partial.touch()
        with av.open(f"file:{partial}", "w", "mp4", options={"movflags": "faststart"}) as container:
            yield container
        partial.replace(target)
    except (OSError, av.FFmpegError) as error:
        raise InputError(
            f"{target}: cannot write the clip ({error.strerror}). Name a folder with room."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def _add_video(container: Any) -> Any:
    stream = container.add_stream("libx264", rate=30, options={"preset": "superfast", "crf": "24", "bf": "0"})
    codec = stream.codec_context
    codec.pix_fmt, codec.time_base = "yuv420p", _TICK
    # Without these, each player guesses the colours from the picture's size.
    codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
    codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
    return stream


def _encode(frames: Iterable[Frame], stream: Any, container: Any) -> float:
    """Returns the offset of the first frame."""
    codec = stream.codec_context
    began_s, pts = None, -1
    for frame in frames:
        if began_s is None:
            began_s = frame.offset_s
            codec.width, codec.height = (max(2, side // 2 * 2) for side in frame.pixels.shape[1::-1])
        picture = av.VideoFrame.from_ndarray(frame.pixels, format="rgb24").reformat(
            codec.width,
            codec.height,
            "yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        picture.pts = pts = max(pts + 1, round((frame.offset_s - began_s) / _TICK))
        picture.time_base = _TICK
        container.mux(stream.encode(picture))
    if began_s is None:
        raise InputError("There are no frames at that moment. It may have been forgotten.")
    container.mux(stream.encode())
    return began_s


def _copy_sound(file: VideoFile, first_s: float, last_s: float, stream: Any, container: Any) -> None:
    """Errors are passed over, since a clip without sound is still a clip."""
    samples = 0
    with suppress(InputError), closing(resampled_sound(file, "stereo", _SOUND_RATE, first_s)) as parts:
        for at_s, part in parts:
            if (at_s or 0) > last_s:
                break
            if (at_s or 0) >= first_s:
                part.pts, part.time_base = samples, Fraction(1, _SOUND_RATE)
                samples += part.samples
                container.mux(stream.encode(part))
    container.mux(stream.encode())
