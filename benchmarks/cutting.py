"""Make a photo of a labelled box."""

from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np
from PIL import Image


def cut_out(video: Path, at_s: float, box: Sequence[float]) -> Image.Image:
    """A box of the first frame from that offset on, with a small margin."""
    with av.open(str(video)) as container:
        first_s = float(container.streams.video[0].start_time * container.streams.video[0].time_base)
        if at_s:  # a photo cannot be sought in
            container.seek(int(at_s * av.time_base))
        frame = next(each for each in container.decode(video=0) if each.time - first_s >= at_s)
        picture = frame.to_image().rotate(frame.rotation, expand=True)
    low, high = np.array(box).reshape(2, 2)
    margin = 0.05 * (high - low)
    corners = np.concatenate([low - margin, high + margin]).clip(0, 1) * (picture.size * 2)
    return picture.crop(tuple(corners))
