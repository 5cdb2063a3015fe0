"""Turn a decoded video frame into upright RGB pixels as a screen would show them."""

from fractions import Fraction
from functools import lru_cache

import av
import cv2
import numpy as np

from egomem.records import Pixels
from egomem.sources.base import Sampling

HDR_TRANSFERS = {16: "smpte2084", 18: "arib-std-b67"}
_BT2020 = 9


def upright_size(frame: av.VideoFrame, pixel_aspect: Fraction) -> tuple[int, int]:
    size = round(frame.width * pixel_aspect), frame.height
    return size[::-1] if _quarter_turns(frame) % 2 else size


def to_pixels(frame: av.VideoFrame, pixel_aspect: Fraction, sampling: Sampling) -> Pixels:
    width, height = sampling.fitted(float(frame.width * pixel_aspect), frame.height)
    pixels: np.ndarray
    if frame.color_trc in HDR_TRANSFERS:
        pixels = _tone_mapped(frame, width, height)
    elif frame.interlaced_frame:  # its two fields show different moments: use one
        field = frame.to_ndarray(format="rgb24")[::2]
        pixels = np.asarray(cv2.resize(field, (width, height), interpolation=cv2.INTER_AREA))
    else:
        pixels = frame.to_ndarray(width=width, height=height, format="rgb24", interpolation="AREA", threads=1)
    return np.ascontiguousarray(np.rot90(pixels, _quarter_turns(frame)), np.uint8)


def sharpness(frame: av.VideoFrame) -> float:
    width = min(frame.width, 480)
    height = max(1, frame.height * width // frame.width)
    grey = frame.to_ndarray(width=width, height=height, format="gray", threads=1)
    return float(cv2.Laplacian(grey, cv2.CV_32F).var())


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def _tone_mapped(frame: av.VideoFrame, width: int, height: int) -> Pixels:
    small = frame.reformat(width, height, "yuv444p10le", interpolation="AREA", threads=1)
    graph = _tone_mapper(width, height, HDR_TRANSFERS[frame.color_trc], small.color_range)
    graph.vpush(small)
    return np.asarray(graph.vpull().to_ndarray(), np.uint8)


@lru_cache(maxsize=4)  # building one takes seconds, and a phone's clips all need the same
def _tone_mapper(width: int, height: int, transfer: str, colour_range: int) -> av.filter.Graph:
    graph = av.filter.Graph()
    source = f"video_size={width}x{height}:pix_fmt=yuv444p10le:time_base=1/1000:pixel_aspect=1/1"
    graph.link_nodes(
        graph.add("buffer", f"{source}:colorspace={_BT2020}:range={colour_range}"),
        graph.add(
            "scale", f"in_transfer={transfer}:out_transfer=bt709:out_primaries=bt709:intent=perceptual"
        ),
        graph.add("format", "rgb24"),
        graph.add("buffersink"),
    ).configure()
    return graph
