from datetime import UTC

import numpy as np
import pytest

from egomem.sources.base import Sampling
from egomem.sources.metadata.hints import Hints
from egomem.sources.survey import survey
from tests.footage import write_video

SAMPLING = Sampling(long_side_px=160)


def source_of(path):
    (source,) = survey([path], Hints(UTC), []).sources
    return source


def is_red(frame):
    return frame.pixels[45, 60, 0] > 200


@pytest.mark.parametrize(
    ("name", "codec", "fps", "gop"),
    [
        ("keys.mp4", "libx264", 10, 10),
        ("close_keys.mov", "libx264", 10, 5),
        ("far_keys.mp4", "libx264", 10, 45),
        ("one_key.mkv", "libx264", 10, 500),
        ("stream.ts", "libx264", 10, 10),
        ("old.avi", "mpeg4", 25, 12),
        ("intra.avi", "mjpeg", 10, 1),
        ("web.webm", "libvpx", 10, 30),
    ],
)
def test_about_one_frame_a_second_at_its_true_offset(tmp_path, name, codec, fps, gop):
    source = source_of(write_video(tmp_path / name, 8, [("red", 3, 4.95)], fps=fps, gop=gop, codec=codec))
    frames = list(source.frames(SAMPLING))
    assert [int(frame.offset_s) for frame in frames] == list(range(8))
    assert [int(frame.offset_s) for frame in frames if is_red(frame)] == [3, 4]
    assert frames[0].pixels.shape == (90, 160, 3)
    assert source.recording.duration_s == pytest.approx(8, abs=0.2)
    assert not source.warnings

    resumed = list(source.frames(SAMPLING, frames[5].offset_s))
    assert [frame.offset_s for frame in resumed] == [frame.offset_s for frame in frames[5:]]
    assert all(np.array_equal(a.pixels, b.pixels) for a, b in zip(resumed, frames[5:], strict=True))


def test_a_falling_frame_rate_does_not_shift_events(tmp_path):
    times_s = [*np.arange(100) / 10, *range(10, 20)]
    path = write_video(tmp_path / "vfr.mp4", squares=[("red", 15, 15)], fps=10, gop=250, times_s=times_s)
    assert [frame.offset_s for frame in source_of(path).frames(SAMPLING) if is_red(frame)] == [15.0]
