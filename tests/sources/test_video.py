from datetime import UTC

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egomem.sources.base import Sampling
from egomem.sources.metadata.hints import Hints
from egomem.sources.survey import survey
from egomem.sources.video.sound import sound_pieces
from tests.footage import START, write_video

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


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_tags_that_are_not_utf8_leave_the_others_readable(memory, tmp_path, name):
    parsed = ["date", "location", "com.android.capture.fps", "com.apple.quicktime.content.identifier"]
    tags = dict.fromkeys(["title", "Küche", *parsed], "Küche")
    tags["com.apple.quicktime.creationdate"] = START.isoformat()
    options = {"movflags": "use_metadata_tags"} if name.endswith(".mp4") else {}
    path = write_video(tmp_path / name, tags=tags, options=options)
    utf8, latin1 = "Küche".encode(), "Küchen".encode("latin-1")  # of one length
    assert utf8 in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(utf8, latin1))
    (recording,) = memory.ingest(path).added
    assert (recording.start, recording.frames) == (START, 4)


def test_a_falling_frame_rate_does_not_shift_events(tmp_path):
    times_s = [*np.arange(100) / 10, *range(10, 20)]
    path = write_video(tmp_path / "vfr.mp4", squares=[("red", 15, 15)], fps=10, gop=250, times_s=times_s)
    assert [frame.offset_s for frame in source_of(path).frames(SAMPLING) if is_red(frame)] == [15.0]


def seconds_and_red_ones(source, from_s=0.0):
    frames = list(source.frames(SAMPLING, from_s))
    return [int(each.offset_s) for each in frames], [int(each.offset_s) for each in frames if is_red(each)]


@pytest.mark.parametrize("suffix", [".ts", ".mpg"])
@pytest.mark.parametrize("clocks_s", [(0, 0, 0), (500, 0, 470), (0, 7200, 3)])
def test_joined_streams_play_one_after_the_other(ffmpeg, tmp_path, suffix, clocks_s):
    plain = write_video(tmp_path / "plain.mp4", 4, [("red", 1.5, 2.7)], fps=25)
    sound = "-f lavfi -i sine=d=4 -g 6 -bf 2"
    parts = [
        ffmpeg(f"part{suffix}", plain, f"{sound} -output_ts_offset {at}").read_bytes() for at in clocks_s
    ]
    (path := tmp_path / f"joined{suffix}").write_bytes(b"".join(parts))
    source = source_of(path)
    assert source.recording.duration_s == pytest.approx(12, abs=0.2)
    frames = list(source.frames(SAMPLING))
    offsets_s = [each.offset_s for each in frames]
    assert np.diff([0, *offsets_s, 12]).max() < 1.3
    assert [round(each.offset_s) for each in frames if is_red(each)] == [2, 6, 10]
    assert "joined" in source.warnings[0]
    assert [each.offset_s for each in source.frames(SAMPLING, offsets_s[7])] == offsets_s[7:]
    ((begin_s, samples),) = sound_pieces(path, 8000)
    assert (begin_s, len(samples) / 8000) == pytest.approx((0, 12), abs=0.3)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
@settings(max_examples=12)
@given(stray=st.integers(0, 39), late_s=st.sampled_from([1000, 18_000]))
def test_one_stray_timestamp_costs_nothing(tmp_path_factory, suffix, stray, late_s):
    folder = tmp_path_factory.mktemp("stray")
    plain = write_video(folder / "plain.mp4", 8, [("red", 5, 5.99)])
    with av.open(plain) as old, av.open(path := folder / f"stray{suffix}", "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for number, packet in enumerate(filter(lambda each: each.size, old.demux())):
            packet.pts += int(late_s / packet.time_base) * (number == stray)
            packet.stream = stream
            new.mux(packet)
    source = source_of(path)
    assert source.recording.duration_s == pytest.approx(8, abs=0.7)
    assert seconds_and_red_ones(source) == (list(range(8)), [5])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_real_pause_is_kept(tmp_path, name):
    times_s = [*np.arange(15) / 5, *(60 + np.arange(15) / 5), 90]
    source = source_of(write_video(tmp_path / name, squares=[("red", 61, 61.9)], times_s=times_s))
    assert seconds_and_red_ones(source) == ([0, 1, 2, 60, 61, 62, 90], [61])
    assert not source.warnings


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_larger_track_with_a_still_is_not_the_video(ffmpeg, tmp_path, suffix):
    still = write_video(tmp_path / "still.mp4", times_s=[0], size=(640, 360))
    both = ffmpeg(f"both{suffix}", still, f"-i {write_video(tmp_path / 'a.mp4')} -map 0 -map 1 -c copy")
    source = source_of(both)
    assert (source.recording.size, seconds_and_red_ones(source)[0]) == ((320, 180), [0, 1, 2, 3])
    assert not source.warnings


def test_each_lens_is_in_the_picture_and_another_track_is_named(memory, ffmpeg, tmp_path):
    back = write_video(tmp_path / "back.mp4", 6, [("red", 2, 3.9)], gop=15)
    small = write_video(tmp_path / "small.mp4", 6, size=(160, 90))
    tracks = f"-i {back} -i {small} -map 0 -map 1 -map 2 -c copy -f mp4"
    path = ffmpeg("GS010001.360", write_video(tmp_path / "front.mp4", 6), tracks)
    assert "-map 0:V:2" in source_of(path).warnings[0]
    (recording,) = memory.ingest(path).added
    sighting = memory.ask("red square").sightings[0]
    assert (recording.size, recording.frames, sighting.offset_s) == ((320, 360), 6, 3)
    assert sighting.box == pytest.approx((0.25, 0.625, 0.5, 0.875), abs=0.02)
