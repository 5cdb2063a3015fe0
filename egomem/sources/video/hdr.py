"""Map HDR video to ordinary colours, by the formulas of ITU-R BT.2100.

FFmpeg's own mapping takes seconds to set up, and turns a bright blue sky pink.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from egomem.records import Floats, Pixels

PQ, HLG = 16, 18  # as H.273 numbers them
REFERENCE_WHITE_NITS, HLG_PEAK_NITS = 203, 1000
GAIN, BRIGHTEST = 1.6, 8.0  # of reference white; what is brighter still is clipped
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def tone_mapped(rgb48: NDArray[np.uint16], transfer: int) -> Pixels:
    light = np.maximum(cv2.transform(_light_levels(transfer)[rgb48], _BT2020_TO_BT709), 0)
    # Reinhard's curve on the brightest channel, so that hues stay as they are.
    peak = np.maximum(np.maximum(light[..., :1], light[..., 1:2]), light[..., 2:])
    shown = light * ((1 + peak / BRIGHTEST**2) / (1 + peak))
    return np.asarray(cv2.convertScaleAbs(cv2.pow(shown, 1 / 2.2), alpha=255), np.uint8)


@cache
def _light_levels(transfer: int) -> Floats:
    signal = np.linspace(0, 1, 2**16)
    if transfer == PQ:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        nits = 10_000 * ratio ** (1 / 0.1593017578)
    else:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = HLG_PEAK_NITS * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2
    return np.asarray(GAIN * nits / REFERENCE_WHITE_NITS, np.float32)
