"""A video's sound, in pieces."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np

from egomem.records import Floats
from egomem.sources.base import require_present
from egomem.sources.video.file import VideoFile, open_video, probe_video
from egomem.sources.video.timestamps import Packets, can_seek

PIECE_S = 120
QUIET_WITHIN_S, QUIET_S = 15, 0.5  # a piece ends at its quietest moment near the end, not in a word
JUMP_S = 1.0  # timestamps that leap further than this start a new piece


def has_sound(path: Path) -> bool:
    with open_video(path) as (container, _):
        return any(stream.codec_context for stream in container.streams.audio)


def sound_pieces(path: Path, rate: int) -> Iterator[tuple[float, Floats]]:
    """Mono samples, each with the offset from the first frame at which it begins."""
    file = probe_video(path)
    held: list[Floats] = []
    begin_s, count = 0.0, 0
    for at_s, part in resampled_sound(file, "mono", rate):
        samples = np.asarray(part.to_ndarray()[0], np.float32)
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
    require_present(path, file.fingerprint, file.size_bytes)
    if held:
        yield begin_s, np.concatenate(held)


def resampled_sound(
    file: VideoFile, layout: str, rate: int, from_s: float = 0.0
) -> Generator[tuple[float | None, av.AudioFrame], None, None]:
    """Of the first track that can be decoded, with offsets. It may begin before `from_s`."""
    with open_video(file.path, file.lenses[0]) as (container, video):
        first_s = float((file.first_pts or 0) * video.time_base)
        if from_s > 1 and can_seek(container) and not file.is_irregular:
            container.seek(int((first_s + from_s - 1) * av.time_base))
        resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
        stream = next(each for each in container.streams.audio if each.codec_context)
        for packet in Packets(container, stream):
            with suppress(av.InvalidDataError):  # one damaged packet
                for frame in packet.decode():
                    form = frame.format.name, frame.layout.name, frame.sample_rate
                    resampler = resamplers.setdefault(form, av.AudioResampler("fltp", layout, rate))
                    for part in resampler.resample(frame):
                        yield None if frame.time is None else frame.time - first_s, part
