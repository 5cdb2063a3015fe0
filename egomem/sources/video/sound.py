"""A video's sound, in pieces."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np

from egomem.records import Floats
from egomem.sources.base import require_present
from egomem.sources.video.file import open_video, probe_video
from egomem.sources.video.timestamps import Packets

PIECE_S = 120
QUIET_WITHIN_S, QUIET_S = 15, 0.5  # a piece ends at its quietest moment near the end, not in a word
JUMP_S = 1.0  # timestamps that leap further than this start a new piece


def has_sound(path: Path) -> bool:
    with open_video(path) as (container, _):
        return any(stream.codec_context for stream in container.streams.audio)


def sound_pieces(path: Path, rate: int) -> Iterator[tuple[float, Floats]]:
    """Mono samples, each with the offset from the first frame at which it begins."""
    held: list[Floats] = []
    begin_s, count = 0.0, 0
    for at_s, samples in _decoded(path, rate):
        if at_s is not None and (not held or abs(at_s - begin_s - count / rate) > JUMP_S):
            if held:
                yield begin_s, np.concatenate(held)
            held, begin_s, count = [], at_s, 0
        held.append(samples)
        count += len(samples)
        if count >= PIECE_S * rate:
            sound, step = np.concatenate(held), int(QUIET_S * rate)
            loudness = np.abs(sound[-QUIET_WITHIN_S * rate :]).reshape(-1, step).mean(axis=1)
            end = count - (len(loudness) - int(loudness.argmin())) * step + step // 2
            yield begin_s, sound[:end]
            held, begin_s, count = [sound[end:]], begin_s + end / rate, count - end
    if held:
        yield begin_s, np.concatenate(held)


def _decoded(path: Path, rate: int) -> Iterator[tuple[float | None, Floats]]:
    file = probe_video(path)
    with open_video(path, file.lenses[0]) as (container, video):
        first_s = float((file.first_pts or 0) * video.time_base)
        resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
        stream = next(each for each in container.streams.audio if each.codec_context)
        for packet in Packets(container, stream):
            with suppress(av.InvalidDataError):  # one damaged packet
                for frame in packet.decode():
                    form = frame.format.name, frame.layout.name, frame.sample_rate
                    resampler = resamplers.setdefault(form, av.AudioResampler("flt", "mono", rate))
                    for part in resampler.resample(frame):
                        at_s = None if frame.time is None else frame.time - first_s
                        yield at_s, np.asarray(part.to_ndarray()[0], np.float32)
    require_present(path, file.fingerprint, file.size_bytes)
