"""Turn a decoded video frame into upright RGB pixels as a screen would show them."""

from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np

from egomem.records import Pixels
from egomem.sources.base import Sampling
from egomem.sources.video import hdr


@dataclass(frozen=True)
class Display:
    """How a video's frames are to be shown, besides the rotation that each has."""

    pixel_aspect: Fraction = Fraction(1)
    mirrored: bool = False

    @staticmethod
    def of(frame: av.VideoFrame, stated_aspect: Fraction | None) -> "Display":
        aspect = Fraction(stated_aspect or 1)
        matrix = frame.side_data.get("DISPLAYMATRIX")
        mirrored = matrix and np.linalg.det(np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]) < 0
        return Display(aspect if Fraction(1, 4) <= aspect <= 4 else Fraction(1), bool(mirrored))


def upright_size(frame: av.VideoFrame, display: Display) -> tuple[int, int]:
    size = round(frame.width * display.pixel_aspect), frame.height
    return size[::-1] if _quarter_turns(frame) % 2 else size


def to_pixels(frame: av.VideoFrame, display: Display, sampling: Sampling) -> Pixels:
    width, height = sampling.fitted(float(frame.width * display.pixel_aspect), frame.height)
    pixels: np.ndarray
    if frame.color_trc in (hdr.PQ, hdr.HLG):
        deep = frame.to_ndarray(width=width, height=height, format="rgb48le", interpolation="AREA", threads=1)
        pixels = hdr.tone_mapped(np.asarray(deep, np.uint16), frame.color_trc)
    elif frame.interlaced_frame:  # its two fields show different moments: use one
        field = frame.to_ndarray(format="rgb24")[::2]
        pixels = np.asarray(cv2.resize(field, (width, height), interpolation=cv2.INTER_AREA))
    else:
        pixels = frame.to_ndarray(width=width, height=height, format="rgb24", interpolation="AREA", threads=1)
    if display.mirrored:  # the rotation says where the x axis goes, so it is the y axis that flips
        pixels = pixels[::-1]
    return np.ascontiguousarray(np.rot90(pixels, _quarter_turns(frame)), np.uint8)


def sharpness(frame: av.VideoFrame) -> float:
    width = min(frame.width, 480)
    height = max(1, frame.height * width // frame.width)
    grey = frame.to_ndarray(width=width, height=height, format="gray", threads=1)
    return float(cv2.Laplacian(grey, cv2.CV_32F).var())


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4
