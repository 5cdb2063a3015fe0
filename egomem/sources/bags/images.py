"""Pictures from a bag's messages."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

import av
import cv2
import numpy as np
from PIL import Image

from egomem.records import Pixels
from egomem.sources.bags.reading import Message
from egomem.sources.video.file import MAX_FRAME_PX

IMAGE_TYPES = ("Image", "CompressedImage", "CompressedVideo", "FFMPEGPacket")
# Bytes a pixel, and the conversion to RGB. OpenCV names a Bayer pattern by its second row and column.
_RAW: dict[str, tuple[int, int | None]] = {
    "rgb8": (3, None),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    **dict.fromkeys(("bgr8", "8uc3"), (3, cv2.COLOR_BGR2RGB)),
    **dict.fromkeys(("bgra8", "8uc4"), (4, cv2.COLOR_BGRA2RGB)),
    **dict.fromkeys(("mono8", "8uc1"), (1, cv2.COLOR_GRAY2RGB)),
    **dict.fromkeys(("yuv422", "uyvy"), (2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, cv2.COLOR_YUV2RGB_YUY2)),
    "nv12": (1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": (1, cv2.COLOR_YUV2RGB_NV21),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2RGB),
}
_MAX_DELAYED = 64  # packets that a video decoder may hold back

Picture = Callable[[], Pixels]  # decodes when it is called, and raises ValueError if it cannot


def encoding_of(body: Any) -> str:
    return str(getattr(body, "encoding", None) or getattr(body, "format", "")).lower()


def is_depth(message: Message) -> bool:
    """A colour picture from a camera that is called depth_cam is not."""
    encoding = encoding_of(message.body)
    named = re.search(r"(?:depth|disparity)(?!.*(?:colou?r|rgb|infra|/ir))", message.topic.lower())
    is_encoded_so = re.search(r"16[us]c1|32fc1|64fc1|depth|z16", encoding)
    return bool(is_encoded_so or (named and not re.search("rgb|bgr", encoding)))


def pictures_in(messages: Iterable[Message]) -> Iterator[tuple[Message, Picture]]:
    """Of one topic. In a video stream each picture needs the packets before it, so all are decoded."""
    codec: Any = None
    waiting: dict[int, Message] = {}

    def decoded(packet: Any) -> Iterator[tuple[Message, Picture]]:
        with suppress(av.FFmpegError):  # as before the first keyframe
            for frame in codec.decode(packet):
                if frame.pts in waiting:
                    yield waiting.pop(frame.pts), partial(frame.to_ndarray, format="rgb24")

    for number, message in enumerate(messages):
        if video := re.search(r"26[45]|hevc|av1|vp9", encoding_of(message.body)):
            name = {"264": "h264", "265": "hevc", "av1": "libdav1d"}.get(video[0], video[0])
            codec = codec or av.CodecContext.create(name, "r")
            packet = av.Packet(message.body.data.tobytes())
            packet.pts, packet.time_base, waiting[number] = number, Fraction(1), message
            waiting.pop(number - _MAX_DELAYED, None)
            yield from decoded(packet) if packet.size else ()
        else:
            yield message, partial(_raw if hasattr(message.body, "step") else _compressed, message.body)
    yield from decoded(None) if codec else ()


def _compressed(body: Any) -> Pixels:
    try:
        with Image.open(io.BytesIO(body.data), formats=["JPEG", "PNG", "WEBP", "TIFF", "BMP"]) as image:
            _check_size(*image.size)
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError(f"its pictures, of the format {body.format!r}, cannot be decoded") from error
    pixels = cv2.imdecode(body.data, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise ValueError("a picture is damaged")
    return np.asarray(pixels, np.uint8)


def _raw(body: Any) -> Pixels:
    encoding = encoding_of(body)
    deep = encoding.endswith("16")
    if (narrow := re.sub("16$", "8", encoding)) not in _RAW:
        raise ValueError(f"its pictures have the encoding {encoding!r}, which egomem cannot read")
    _check_size(body.width, body.height)
    channels, conversion = _RAW[narrow]
    rows = body.height * 3 // 2 if encoding.startswith("nv") else body.height  # colour lies below brightness
    row_bytes = body.width * channels * (2 if deep else 1)
    step = body.step if row_bytes <= body.step and body.step * rows <= len(body.data) else row_bytes
    if len(body.data) < step * rows:
        raise ValueError("a picture has fewer bytes than its size needs")
    pixels = np.ascontiguousarray(body.data[: step * rows].reshape(rows, step)[:, :row_bytes])
    if deep:  # sensors fill anything from 10 to 16 of the bits
        values = pixels.view(">u2" if body.is_bigendian else "<u2")
        pixels = (values * (255 / max(255, int(values.max())))).astype(np.uint8)
    pixels = pixels.reshape(rows, body.width, channels)
    try:
        return np.asarray(pixels if conversion is None else cv2.cvtColor(pixels, conversion), np.uint8)
    except cv2.error as error:
        raise ValueError(f"a {encoding} picture cannot be {body.width}x{body.height}") from error


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_FRAME_PX:
        raise ValueError(
            f"its pictures are {width}x{height}, and the limit is {MAX_FRAME_PX // 10**6} megapixels"
        )
