from datetime import timedelta

import av
import numpy as np
import pytest

from egomem import InputError
from tests.footage import START, write_video
from tests.standin import COLOURS


def red_seconds(path):
    with av.open(str(path)) as container:
        frames = [(each.time, each.to_ndarray(format="rgb24")) for each in container.decode(video=0)]
        assert container.streams.video[0].codec_context.name == "h264"
    return [round(at_s, 1) for at_s, pixels in frames if pixels[90, 120, 1] < 80], frames[-1][0]


def test_a_clip_has_the_moment_with_its_sound_whatever_the_codec(egomem, memory, ffmpeg, tmp_path):
    silent = write_video(tmp_path / "a.mp4", 20, [("red", 10, 12)])
    memory.ingest(ffmpeg("a.avi", silent, "-f lavfi -i sine=d=20 -c:v mjpeg -c:a pcm_s16le"))
    assert egomem("ask", "red square", "--clip", tmp_path / "out.mp4").returncode == 0
    red_s, length_s = red_seconds(tmp_path / "out.mp4")
    assert (red_s[0], red_s[-1], length_s) == pytest.approx((4, 6, 9), abs=0.21)
    with av.open(str(tmp_path / "out.mp4")) as container:
        sound = np.concatenate([each.to_ndarray()[0] for each in container.decode(audio=0)])
    assert len(sound) / 48000 == pytest.approx(9, abs=0.3) and sound.std() > 0.01


@pytest.mark.parametrize("tracks", [1, 2])
def test_a_sound_track_that_cannot_be_decoded_is_passed_over(memory, ffmpeg, tmp_path, tracks):
    """As an iPhone's spatial audio cannot."""
    silent = write_video(tmp_path / "a.mp4", 20, [("red", 10, 12)])
    maps = "-map 0:v" + " -map 1:a" * tracks
    video = ffmpeg("b.mov", silent, f"-f lavfi -i sine=d=20 {maps} -c:v copy -c:a aac -c:a:0 pcm_s16le")
    before, _, after = video.read_bytes().rpartition(b"sowt")
    video.write_bytes(before + b"xxxx" + after)
    memory.ingest(video)
    clip = memory.clip(memory.ask("red square").sightings[0], tmp_path / "out.mp4")
    with av.open(clip) as container:
        sounds_s = [each.duration / 48000 for each in container.streams.audio]
    assert sounds_s == pytest.approx([9] * (tracks - 1), abs=0.3)


def test_a_clip_leaves_out_what_was_forgotten_and_overwrites_nothing(memory, tmp_path):
    memory.ingest(source := write_video(tmp_path / "a.mp4", 20, [("red", 10, 12)]))
    memory.forget(before=START + timedelta(seconds=8.9))
    sighting = memory.ask("red square").sightings[0]
    assert red_seconds(memory.clip(sighting, tmp_path / "out.mp4"))[0][0] == pytest.approx(1, abs=0.21)
    with pytest.raises(InputError, match="already"):
        memory.clip(sighting, source)
    with pytest.raises(InputError, match="cannot write"):
        memory.clip(sighting, tmp_path / "nowhere/out.mp4")


def test_another_video_under_the_old_name_is_not_cut(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 20, [("red", 10, 12)]))
    write_video(tmp_path / "a.mp4", 20)
    assert red_seconds(memory.clip(memory.ask("red square").sightings[0], tmp_path / "out.mp4"))[0] == [
        4,
        5,
        6,
    ]


def test_a_clip_says_what_its_colours_mean(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 3, [("red", 0, 3)]))
    with av.open(memory.clip(memory.ask("red square").sightings[0], tmp_path / "out.mp4")) as container:
        frame = next(container.decode(video=0))
    assert (frame.colorspace, frame.color_primaries, frame.color_trc, frame.color_range) == (1, 1, 1, 1)
    assert frame.to_ndarray(format="rgb24")[90, 120].tolist() == pytest.approx(COLOURS["red"], abs=6)
