"""A video file as a source."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import av

from egomem.errors import InputError
from egomem.records import Frame, LatLon, Recording
from egomem.sources.base import Sampling, fingerprint, unreadable
from egomem.sources.metadata.avchd import avchd_time
from egomem.sources.metadata.track import Track
from egomem.sources.video.decoding import Decoder, frame_rate
from egomem.sources.video.pixels import to_pixels, upright_size

MAX_FRAME_PX = 12_000 * 6_000  # above 11K 360-degree video
MISSING_S = 1.0  # a file that ends this much before its header says was cut off
KEYFRAME_DECODERS = 2
_PROBE_PACKETS = 600
# Named, because FFmpeg would also "play" a text file, and follow a playlist onto the network.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dv,gif,ivf,h264,hevc,m4v,mpegvideo,mjpeg,jpeg_pipe"


@dataclass(frozen=True)
class VideoFile:
    """What the container says about itself."""

    path: Path
    fingerprint: str
    duration_s: float
    size: tuple[int, int]
    tags: dict[str, str]
    first_pts: int | None
    interlaced: bool
    fps: float
    size_bytes: int
    modified_s: float
    has_sound: bool
    is_gopro: bool
    stream_time: datetime | None  # a date inside the picture stream

    @property
    def is_live_photo(self) -> bool:
        return "com.apple.quicktime.content.identifier" in self.tags


@contextmanager
def open_video(path: Path) -> Iterator[tuple[Any, Any]]:
    """The container and its picture stream."""
    options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file", "pattern_type": "none"}
    try:
        # Opened by Python, so that no name is taken for a protocol or a pattern.
        with (
            path.open("rb") as file,
            av.open(file, "r", options=options, metadata_errors="replace") as container,
        ):
            streams = [
                stream
                for stream in container.streams.video
                if not stream.disposition & av.stream.Disposition.attached_pic and stream.codec_context
            ]
            if not streams:
                raise InputError(f"{path}: the file has no pictures that can be decoded. Give a video file.")
            yield container, max(streams, key=lambda stream: stream.width * stream.height)
    except av.FFmpegError as error:
        raise _not_a_video(path) from error
    except OSError as error:
        raise unreadable(path, error) from error


def probe_video(path: Path) -> VideoFile:
    identity = fingerprint(path)
    with open_video(path) as (container, stream):
        if stream.width * stream.height > MAX_FRAME_PX:
            raise InputError(
                f"{path}: its frames are {stream.width}x{stream.height}, over the limit of "
                f"{MAX_FRAME_PX // 10**6} megapixels. Export a smaller copy."
            )
        first, stream_time = _first_frame(path, container, stream)
        tags = {name.lower(): value for name, value in (stream.metadata | container.metadata).items()}
        size = upright_size(first, _pixel_aspect(stream))
        first_pts = None if container.format.name in ("h264", "hevc") else first.pts
        duration_s = float(stream.duration * stream.time_base) if stream.duration else None
        if duration_s is None and container.duration:
            duration_s = container.duration / av.time_base
        fps = float(stream.guessed_rate or frame_rate(stream))
        has_sound = bool(container.streams.audio)
        is_gopro = any("GoPro" in each.metadata.get("handler_name", "") for each in container.streams)
    if not duration_s or first_pts is None:
        duration_s = _measured_duration_s(path, first_pts)
    status = path.stat()
    return VideoFile(
        path=path,
        fingerprint=identity,
        duration_s=duration_s,
        size=size,
        tags=tags,
        first_pts=first_pts,
        interlaced=bool(first.interlaced_frame),
        fps=fps,
        size_bytes=status.st_size,
        modified_s=status.st_mtime,
        has_sound=has_sound,
        is_gopro=is_gopro,
        stream_time=stream_time,
    )


class VideoSource:
    def __init__(self, file: VideoFile, recording: Recording, track: Track, position: LatLon | None) -> None:
        """`position` is for a camera that notes one place for the whole video."""
        self._file, self._track, self._position = file, track, position
        self.recording = recording
        self.warnings: list[str] = []

    def frames(self, sampling: Sampling, from_s: float = 0.0) -> Generator[Frame, None, None]:
        file, recording = self._file, self.recording
        speed = recording.elapsed_s(file.duration_s) / file.duration_s if file.duration_s else 1.0
        with ExitStack() as opened:
            container, stream = opened.enter_context(open_video(file.path))
            # In interlaced video a keyframe can be a single field, and will not do alone.
            spares = [
                opened.enter_context(open_video(file.path))
                for _ in range(0 if file.interlaced else KEYFRAME_DECODERS)
            ]
            decoder = Decoder(container, stream, file.first_pts, [each.codec_context for _, each in spares])
            slot_of = partial(sampling.slot, recording)
            sampled = decoder.sampled(
                slot_of, sampling.interval_s / speed, from_s, sharpest=sampling.sharpest
            )
            for timed in opened.enter_context(closing(sampled)):
                pixels = to_pixels(timed.frame, _pixel_aspect(stream), sampling)
                yield Frame(timed.offset_s, pixels, self._track.at(timed.offset_s) or self._position)
        if decoder.read_until_s < file.duration_s - MISSING_S:
            self.warnings.append(
                f"{file.path}: the file is cut off: {decoder.read_until_s:.0f} s of {file.duration_s:.0f} s "
                "could be read. If the camera still has it, copy it again."
            )
            self.recording = replace(self.recording, duration_s=decoder.read_until_s)
        elif decoder.errors:
            self.warnings.append(f"{file.path}: some frames are damaged and were left out.")


def _pixel_aspect(stream: Any) -> Fraction:
    aspect = Fraction(stream.sample_aspect_ratio or 1)
    return aspect if Fraction(1, 4) <= aspect <= 4 else Fraction(1)


def _first_frame(path: Path, container: Any, stream: Any) -> tuple[Any, datetime | None]:
    stream_time = None
    for _, packet in zip(range(_PROBE_PACKETS), container.demux(stream), strict=False):
        stream_time = stream_time or (
            avchd_time(bytes(packet)) if container.format.name == "mpegts" else None
        )
        try:
            if frames := packet.decode():
                return frames[0], stream_time
        except av.InvalidDataError:
            continue
    raise InputError(f"{path}: none of its frames can be decoded. Copy it from the camera again.")


def _measured_duration_s(path: Path, first_pts: int | None) -> float:
    with open_video(path) as (container, stream):
        packets, end_pts = 0, first_pts or 0
        try:
            for packet in container.demux(stream):
                packets += packet.size > 0
                end_pts = max(end_pts, (packet.pts or 0) + (packet.duration or 0))
        except av.InvalidDataError:
            pass  # cut off: what came before counts
        if first_pts is None:
            return packets / frame_rate(stream)
        return float((end_pts - first_pts) * stream.time_base)


def _not_a_video(path: Path) -> InputError:
    with path.open("rb") as file:
        head = file.read(12)
    if head[4:8] == b"ftyp":
        return InputError(
            f"{path}: the recording was never finished (it has no index), as when the battery dies or a copy "
            "is interrupted. Put the card back in the camera to repair it, or copy it again."
        )
    return InputError(
        f"{path}: this is not a video or photo that egomem can read. "
        "Give a video (MP4, MOV, MKV, AVI...), a photo, or a folder of them."
    )
