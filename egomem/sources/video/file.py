"""Open a video file, and read what it says about itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av

from egomem.errors import InputError
from egomem.sources.base import fingerprint, unreadable
from egomem.sources.metadata.avchd import avchd_time
from egomem.sources.video.decoding import frame_rate
from egomem.sources.video.pixels import Display, upright_size
from egomem.sources.video.timestamps import Packets, can_seek, may_be_irregular
from egomem.sources.video.tracks import choose_tracks, joined_size, picture_streams

MAX_FRAME_PX = 12_000 * 6_000  # above 11K 360-degree video
# Old cameras write tags that are not UTF-8. PyAV 19 always accepts them, and 18 has to be told to.
LENIENT_TAGS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}
)
_PROBE_PACKETS = 600
_END_BYTES = 2**20
# Named, because FFmpeg would also "play" a text file, and follow a playlist onto the network.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dv,dhav,gif,ivf,h264,hevc,m4v,mpegvideo,mjpeg,jpeg_pipe"
)


@dataclass(frozen=True)
class VideoFile:
    """What the container says about itself."""

    path: Path
    fingerprint: str
    duration_s: float
    lenses: tuple[int, ...]  # the tracks that are read, most often one
    other_tracks: tuple[int, ...]  # moving ones of another size
    lens_size: tuple[int, int]  # upright
    display: Display
    tags: dict[str, str]
    first_pts: int | None
    interlaced: bool
    fps: float
    size_bytes: int
    has_sound: bool
    has_subtitles: bool
    is_gopro: bool
    stream_time: datetime | None  # a date inside the picture stream
    is_irregular: bool = False  # its timestamps need mending
    can_seek: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return joined_size(self.lens_size, len(self.lenses))


@contextmanager
def open_video(path: Path, track: int = 0) -> Iterator[tuple[Any, Any]]:
    """The container and one of its picture streams."""
    options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file", "pattern_type": "none"}
    try:
        # Opened by Python, so that no name is taken for a protocol or a pattern.
        with path.open("rb") as file, av.open(file, "r", options=options, **LENIENT_TAGS) as container:
            if not (streams := picture_streams(container)):
                raise InputError(f"{path}: the file has no pictures that can be decoded. Give a video file.")
            yield container, streams[track]
    except av.FFmpegError as error:
        raise _not_a_video(path) from error
    except OSError as error:
        raise unreadable(path, error) from error


def side_packets(path: Path, is_wanted: Callable[[Any], bool]) -> Iterator[tuple[float, bytes]]:
    """The offset and the data of each packet of the first such track."""
    # If the file is cut off, what came before counts.
    with open_video(path) as (container, _), suppress(av.InvalidDataError):
        wanted = next(filter(is_wanted, container.streams), None)
        for stream in container.streams:
            if stream is not wanted:
                stream.discard = av.stream.Discard.all  # or gigabytes of video would be read as well
        for packet in () if wanted is None else container.demux(wanted):
            if packet.pts is not None:
                yield float(packet.pts * packet.time_base), bytes(packet)


def both_ends(path: Path) -> bytes:
    """To search for what FFmpeg does not read. A camera's settings lie near one end of the file."""
    with path.open("rb") as file:
        head = file.read(_END_BYTES)
        file.seek(max(0, path.stat().st_size - _END_BYTES))
        return head + file.read()


def probe_video(path: Path) -> VideoFile:
    size_bytes = 0
    with suppress(OSError):  # which `fingerprint` explains
        size_bytes = path.stat().st_size
    identity = fingerprint(path, size_bytes)  # of one size, even if the file is still being written
    with open_video(path) as (container, _):
        lenses, other_tracks = choose_tracks(container)
    with open_video(path, lenses[0]) as (container, stream):
        codec = stream.codec_context
        if codec.width * codec.height > MAX_FRAME_PX:
            raise InputError(
                f"{path}: its frames are {codec.width}x{codec.height}, over the limit of "
                f"{MAX_FRAME_PX // 10**6} megapixels. Export a smaller copy."
            )
        packets = Packets(container, stream)
        first, stream_time = _first_frame(path, container, packets, codec)
        display = Display.of(first, stream.sample_aspect_ratio)
        duration_s = float(stream.duration * stream.time_base) if stream.duration else None
        file = VideoFile(
            path=path,
            fingerprint=identity,
            duration_s=duration_s or (container.duration or 0) / av.time_base,
            lenses=lenses,
            other_tracks=other_tracks,
            lens_size=upright_size(first, display),
            display=display,
            tags=_tags(container, stream),
            first_pts=None if container.format.name in ("h264", "hevc") else first.pts,
            interlaced=bool(first.interlaced_frame),
            fps=float(stream.guessed_rate or frame_rate(stream)),
            size_bytes=size_bytes,
            has_sound=bool(container.streams.audio),
            has_subtitles=bool(container.streams.subtitles),
            is_gopro=any("GoPro" in each.metadata.get("handler_name", "") for each in container.streams),
            stream_time=stream_time,
        )
        has_length = file.duration_s and file.first_pts is not None and not packets.mended
        if has_length and not may_be_irregular(container, stream, file.duration_s):
            return replace(file, can_seek=can_seek(container))
    return _measured(file)


def _tags(container: Any, stream: Any) -> dict[str, str]:
    """Of a tag that is there twice, the last value. PyAV 18 gives only that, and 19 joins them with ";"."""
    tags = stream.metadata | container.metadata
    return {name.lower(): values.split(";")[-1] for name, values in tags.items()}


def _first_frame(path: Path, container: Any, packets: Packets, codec: Any) -> tuple[Any, datetime | None]:
    stream_time = None
    for packet in chain(islice(packets, _PROBE_PACKETS), [None]):
        if packet is not None and container.format.name == "mpegts":
            stream_time = stream_time or avchd_time(bytes(packet))
        with suppress(av.InvalidDataError):
            if frames := codec.decode(packet):
                return frames[0], stream_time
    raise InputError(f"{path}: none of its frames can be decoded. Copy it from the camera again.")


def _measured(file: VideoFile) -> VideoFile:
    """By reading every packet. A file that is only cut off keeps the length that it should have."""
    with open_video(file.path, file.lenses[0]) as (container, stream):
        packets, count, end_pts = Packets(container, stream), 0, file.first_pts or 0
        for packet in packets:
            count += 1
            end_pts = max(end_pts, (packet.pts or 0) + (packet.duration or 0))
        if file.first_pts is None:
            return replace(file, duration_s=count / frame_rate(stream))
        if file.duration_s and not packets.mended:
            return file
        duration_s = float((end_pts - file.first_pts) * stream.time_base)
        return replace(file, duration_s=duration_s, is_irregular=bool(packets.mended))


def _not_a_video(path: Path) -> InputError:
    try:
        with path.open("rb") as file:
            head = file.read(12)
    except OSError as error:
        return unreadable(path, error)
    if head[4:8] == b"ftyp":
        return InputError(
            f"{path}: the recording was never finished (it has no index), as when the battery dies or a copy "
            "is interrupted. Put the card back in the camera to repair it, or copy it again."
        )
    return InputError(
        f"{path}: this is not a video or photo that egomem can read. "
        "Give a video (MP4, MOV, MKV, AVI...), a photo, or a folder of them."
    )
