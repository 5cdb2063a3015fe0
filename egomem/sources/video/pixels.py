"""Turn a decoded video frame into upright RGB pixels as a screen would show them."""

from fractions import Fraction

import av
import cv2
import numpy as np

from egomem.records import Pixels
from egomem.sources.base import Sampling
from egomem.sources.video import hdr


def upright_size(frame: av.VideoFrame, pixel_aspect: Fraction) -> tuple[int, int]:
    size = round(frame.width * pixel_aspect), frame.height
    return size[::-1] if _quarter_turns(frame) % 2 else size


def to_pixels(frame: av.VideoFrame, pixel_aspect: Fraction, sampling: Sampling) -> Pixels:
    width, height = sampling.fitted(float(frame.width * pixel_aspect), frame.height)
    pixels: np.ndarray
    if frame.color_trc in (hdr.PQ, hdr.HLG):
        deep = frame.to_ndarray(width=width, height=height, format="rgb48le", interpolation="AREA", threads=1)
        pixels = hdr.tone_mapped(np.asarray(deep, np.uint16), frame.color_trc)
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
