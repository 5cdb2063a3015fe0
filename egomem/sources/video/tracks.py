"""Which of a file's video tracks show the footage: not a cover or a still, and one for each lens."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import av
import numpy as np

from egomem.records import Pixels

STILL_SHARE = 0.25  # a track with no more than this share of the busiest one's frames holds stills
_COUNTED_PACKETS = 120


def picture_streams(container: Any) -> list[Any]:
    return [
        stream
        for stream in container.streams.video
        if not stream.disposition & av.stream.Disposition.attached_pic and stream.codec_context
    ]


def choose_tracks(container: Any) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """As places among the picture streams: the largest moving ones, and the moving ones that are left."""
    streams = picture_streams(container)
    if len(streams) == 1:
        return (0,), ()
    counts: Counter[int] = Counter()
    with suppress(av.InvalidDataError):  # cut off: what came before counts
        for packet in islice(container.demux(streams), _COUNTED_PACKETS):
            counts[packet.stream.index] += packet.size > 0
    frames = [stream.frames or counts[stream.index] for stream in streams]
    sizes = {
        place: (stream.codec_context.width, stream.codec_context.height)
        for place, stream in enumerate(streams)
        if frames[place] == max(frames) or frames[place] > max(1, STILL_SHARE * max(frames))
    }
    largest = max(sizes.values(), key=lambda size: size[0] * size[1])
    lenses = tuple(place for place, size in sizes.items() if size == largest)
    return lenses, tuple(place for place in sizes if place not in lenses)


def joined_size(size: tuple[int, int], lenses: int) -> tuple[int, int]:
    width, height = size
    return (width, height * lenses) if width > height else (width * lenses, height)


def joined(pictures: Sequence[Pixels | None], size: tuple[int, int]) -> Pixels:
    """Wide pictures above one another, others side by side. A lens that has no picture is black."""
    shape = next(each.shape for each in pictures if each is not None)
    whole = [np.zeros(shape, np.uint8) if each is None else each for each in pictures]
    return np.concatenate(whole, axis=0 if size[0] > size[1] else 1)
