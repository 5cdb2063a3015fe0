"""Screenshots, depth maps and LeRobot data sets."""

import json
import os

import pytest
from PIL import ExifTags

from egomem import Memory, Progress
from tests.footage import write_video
from tests.sources.test_photos import NOON, write_photo


def read_in(folder):
    """How many photos and videos, and what was said of the rest."""

    class Listening(Progress):
        def message(self, text):
            said.append(text)

    said = []
    recordings = Memory(progress=Listening()).ingest(folder, dry_run=True).recordings
    return sum(len(each.parts) or 1 for each in recordings), " ".join(said)


@pytest.mark.parametrize(
    ("name", "details", "why"),
    [
        ("Screenshots/a.png", {}, "screen"),
        ("Screenshot_20240702-101500_Chrome.jpg", {}, "screen"),
        ("Screen Shot 2024-07-02 at 10.15.00.png", {}, "screen"),
        ("Bildschirmfoto 2024-07-02 um 10.15.00.png", {}, "screen"),
        ("Capture d\N{RIGHT SINGLE QUOTATION MARK}écran 2024-07-02.png", {}, "screen"),
        ("IMG_0042.PNG", {ExifTags.Base.UserComment: b"ASCII\0\0\0Screenshot"}, "screen"),
        ("run_Depth_1719828000000.png", {}, "depth"),
        ("depth/000001.png", {}, "depth"),
        ("confidence/000001.png", {}, "confidence"),
    ],
)
def test_it_is_left_out_of_a_folder_and_read_when_named(tmp_path, name, details, why):
    write_photo(tmp_path / "phone/a.jpg", NOON)
    other = write_photo(tmp_path / "phone" / name, details, 1)
    count, said = read_in(tmp_path / "phone")
    assert count == 1 and why in said
    assert read_in(other) == (1, "")


@pytest.mark.parametrize(
    "name",
    ["sunscreen shot.jpg", "in depth.jpg", "depth/color_1.png", "depthless.png", "depth_camera_run/1.png"],
)
def test_a_photo_with_such_a_word_in_its_name_is_read(tmp_path, name):
    write_photo(tmp_path / "phone" / name, NOON)
    assert read_in(tmp_path / "phone") == (1, "")


@pytest.mark.parametrize(
    "layout", ["chunk-000/{camera}/episode_{number:06}.mp4", "{camera}/chunk-000/file-{number:03}.mp4"]
)
def test_a_lerobot_data_set_is_read_in_order_at_its_rate_without_depth(memory, tmp_path, layout):
    features = {"top": {"info": {"video.is_depth_map": False}}, "far": {"info": {"video.is_depth_map": True}}}
    (tmp_path / "set/meta").mkdir(parents=True)
    (tmp_path / "set/meta/info.json").write_text(json.dumps({"fps": 2.5, "features": features}))
    for number, seconds in enumerate([3, 5, 2]):
        for camera, colour in ("top", "red"), ("far", "blue"):
            path = tmp_path / "set/videos" / layout.format(camera=camera, number=number)
            os.utime(write_video(path, seconds, [(colour, 0, 9)], tags={}), (0, 1.7e9 - 100 * number))
    recordings = sorted(memory.ingest(tmp_path / "set", dry_run=True).recordings, key=lambda each: each.start)
    assert [(each.duration_s, "top" in each.source.parts) for each in recordings] == [(3, 1), (5, 1), (2, 1)]
    assert [(each.start - recordings[0].start).total_seconds() for each in recordings] == [0, 6, 16]


def test_episodes_that_arrive_one_by_one_keep_their_order(memory, tmp_path):
    (tmp_path / "meta").mkdir()
    (tmp_path / "meta/info.json").write_text(
        json.dumps({"fps": 5, "total_frames": 35, "features": {"top": {}}})
    )
    for number in 0, 1:
        memory.ingest(
            write_video(tmp_path / f"videos/chunk-000/top/episode_{number}.mp4", 3 + number, tags={})
        )
    first, second = memory.recordings()
    assert (first.duration_s, first.end) == (3, second.start)
