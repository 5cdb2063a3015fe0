"""Files that devices wrote, against what exiftool and ffprobe read in them."""

import shutil
from datetime import UTC, datetime

import pytest

from egomem.sources.metadata.gpx import read_gpx
from tests.footage import write_video


@pytest.mark.parametrize(
    ("name", "start", "size", "gps"),
    [
        ("gopro_max_heromode.mp4", "2019-11-18T23:45:15.4Z", (848, 480), (33.12677, -117.32734)),
        ("iphone14pro_dolbyvision.MOV", "2023-05-09T12:41:46+01:00", (720, 1280), (51.5334, -0.1255)),
        ("android14_hlg_colourchart.mp4", "2024-02-09T20:23:47.7Z", (1920, 1080), (51.5335, -0.1261)),
        ("android12_portrait_4k60.mp4", "2023-03-16T15:26:23.7Z", (2160, 3840), None),
        ("samsung_slowmo_240fps.mp4", "2020-10-30T12:14:49.7Z", (320, 240), None),
        ("hdr10_pq.mp4", "2021-11-11T13:14:03Z", (1920, 1080), None),
        ("sony_a7m3_avchd.mts", "2019-04-24T22:24:00+02:00", (1920, 1080), None),
        ("canon_mjpeg.AVI", "2012-09-10T20:52:00+09:00", (640, 480), None),
        ("iphonexr_rotated.heic", "2019-08-21T11:21:36+09:00", (3024, 4032), (38.699539, -9.207747)),
        ("chrome57_noduration.webm", None, (640, 480), None),
        ("raw_annexb.h264", None, (1280, 720), None),
        ("exif_orientation6.jpg", None, (1800, 1200), None),
    ],
)
def test_start_size_and_position(memory, data, name, start, size, gps):
    (recording,) = memory.ingest(data / "cameras" / name, tz="Asia/Tokyo").added
    assert recording.start_is_guess == (start is None)
    assert start is None or abs((recording.start - datetime.fromisoformat(start)).total_seconds()) < 1
    assert (recording.size, recording.gps) == (size, gps and pytest.approx(gps, abs=1e-4))
    assert abs(recording.frames - recording.elapsed_s(recording.duration_s)) <= 1 and recording.frames


@pytest.mark.parametrize(
    ("name", "start", "gps"),
    [
        ("dji_air2s.srt", "2022-08-07T13:40:40.774Z", (41.424724, 2.234156)),
        ("dji_mavic_pro.SRT", "2017-08-05T14:11:50Z", (-20.2533, 149.0251)),
        ("dji_matrice300.srt", "2022-06-21T16:06:17Z", (36.6146, -6.1120)),
    ],
)
def test_dji_subtitles(memory, data, tmp_path, name, start, gps):
    video = write_video((tmp_path / name).with_suffix(".MP4"))
    shutil.copy(data / "cameras" / name, tmp_path)
    (recording,) = memory.ingest(video, tz="UTC", dry_run=True).recordings
    assert abs((recording.start - datetime.fromisoformat(start)).total_seconds()) <= 1
    assert recording.gps == pytest.approx(gps)


@pytest.mark.parametrize(
    ("name", "time", "gps"),
    [
        ("track_gpx10_reversed.gpx", datetime(2003, 5, 24, 17, 9, 4, tzinfo=UTC), (43.642824, -116.061502)),
        ("track_gpx11.gpx", datetime(2025, 3, 14, 7, tzinfo=UTC), (37.793585, -122.461396)),
    ],
)
def test_gpx(data, name, time, gps):
    assert read_gpx(data / "cameras" / name).at(time.timestamp()) == pytest.approx(gps)
