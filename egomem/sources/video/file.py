"""A video file as a source."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import av

from egomem.errors import InputError
from egomem.records import Frame, Recording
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
    has_sound: bool
    is_gopro: bool
    stream_time: datetime | None  # a date inside the picture stream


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
        duration_s = float(stream.duration * stream.time_base) if stream.duration else None
        file = VideoFile(
            path=path,
            fingerprint=identity,
            duration_s=duration_s or (container.duration or 0) / av.time_base,
            size=upright_size(first, _pixel_aspect(stream)),
            tags={name.lower(): value for name, value in (stream.metadata | container.metadata).items()},
            first_pts=None if container.format.name in ("h264", "hevc") else first.pts,
            interlaced=bool(first.interlaced_frame),
            fps=float(stream.guessed_rate or frame_rate(stream)),
            size_bytes=path.stat().st_size,
            has_sound=bool(container.streams.audio),
            is_gopro=any("GoPro" in each.metadata.get("handler_name", "") for each in container.streams),
            stream_time=stream_time,
        )
    if file.duration_s and file.first_pts is not None:
        return file
    return replace(file, duration_s=_measured_duration_s(path, file.first_pts))


@dataclass(eq=False)
class VideoSource:
    file: VideoFile
    recording: Recording
    track: Track = field(default_factory=Track)  # without one, every frame has the recording's position
    warnings: list[str] = field(default_factory=list)

    def frames(self, sampling: Sampling, from_s: float = 0.0) -> Generator[Frame, None, None]:
        file, recording = self.file, self.recording
        speed = recording.elapsed_s(file.duration_s) / file.duration_s if file.duration_s else 1.0
        with ExitStack() as opened:
            container, stream = opened.enter_context(open_video(file.path))
            # In interlaced video a keyframe can be a single field, and will not do alone.
            spare_count = 0 if file.interlaced else KEYFRAME_DECODERS
            spares = [opened.enter_context(open_video(file.path)) for _ in range(spare_count)]
            decoder = Decoder(container, stream, file.first_pts, [each.codec_context for _, each in spares])
            slot_of, interval_s = partial(sampling.slot, recording), sampling.interval_s / speed
            sampled = decoder.sampled(slot_of, interval_s, from_s, sharpest=sampling.sharpest)
            for decoded in opened.enter_context(closing(sampled)):
                gps = self.track.at(decoded.offset_s) if self.track else recording.gps
                yield Frame(decoded.offset_s, to_pixels(decoded.frame, _pixel_aspect(stream), sampling), gps)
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
    for packet in islice(container.demux(stream), _PROBE_PACKETS):
        if container.format.name == "mpegts":
            stream_time = stream_time or avchd_time(bytes(packet))
        with suppress(av.InvalidDataError):
            if frames := packet.decode():
                return frames[0], stream_time
    raise InputError(f"{path}: none of its frames can be decoded. Copy it from the camera again.")


def _measured_duration_s(path: Path, first_pts: int | None) -> float:
    with open_video(path) as (container, stream):
        packets, end_pts = 0, first_pts or 0
        with suppress(av.InvalidDataError):  # cut off: what came before counts
            for packet in container.demux(stream):
                packets += packet.size > 0
                end_pts = max(end_pts, (packet.pts or 0) + (packet.duration or 0))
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
