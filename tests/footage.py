"""Make small videos of coloured squares."""

from datetime import UTC, datetime
from fractions import Fraction

import av
import numpy as np

from tests.standin import COLOURS, GREY

START = datetime(2024, 7, 1, 10, tzinfo=UTC)
SIZE = 320, 180
SQUARE = 0.25, 0.25, 0.5, 0.75


def scene(at_s, squares=(), size=SIZE, *, moving=True):
    """`squares` holds (colour, first second, last second), and optionally a box."""
    width, height = size
    picture = np.full((height, width, 3), GREY[0], np.uint8)
    if moving:  # a light bar sweeps by, as a camera's motion would change the picture
        left = int(at_s * 0.17 * width) % width
        picture[:, left : left + width // 8] = 190
    for colour, first_s, last_s, *box in squares:
        if first_s <= at_s <= last_s:
            left, top, right, bottom = (np.array(box[0] if box else SQUARE) * (size * 2)).astype(int)
            picture[top:bottom, left:right] = COLOURS[colour]
    return picture


def carried(colour, first_s, *, with_hand=True):
    """For five seconds a square moves past three blue ones, with a yellow hand on its corner."""
    squares = [("blue", first_s, first_s + 4.5, (x, 0.02, x + 0.06, 0.12)) for x in (0.05, 0.45, 0.85)]
    for step in range(5):
        when, x = (first_s + step, first_s + step + 0.9), 0.05 + 0.1 * step
        squares.append((colour, *when, (x, 0.3, x + 0.15, 0.6)))
        squares += [("yellow", *when, (x + 0.11, 0.5, x + 0.17, 0.65))] * with_hand
    return squares


def write_video(
    path,
    seconds=4,
    squares=(),
    *,
    fps=5,
    gop=5,
    codec="libx264",
    tags=None,
    times_s=None,
    options=None,
    **look,
):
    tags = {"creation_time": START.isoformat()} if tags is None else tags
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=options or {}) as container:
        container.metadata.update(tags)
        x264 = {"preset": "superfast", "x264-params": "scenecut=0"} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate=fps, options={"threads": "1"} | x264)
        encoder = stream.codec_context
        encoder.width, encoder.height = look.get("size", SIZE)
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        encoder.gop_size = gop
        for at_s in np.arange(seconds * fps) / fps if times_s is None else times_s:
            frame = av.VideoFrame.from_ndarray(scene(at_s, squares, **look), format="rgb24")
            frame.pts, frame.time_base = round(at_s * fps), Fraction(1, fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
