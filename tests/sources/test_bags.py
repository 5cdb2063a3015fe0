import math
import os
import sys
from dataclasses import replace
from datetime import datetime

import av
import cv2
import numpy as np
import pytest

from egomem import IngestError, InputError, extras, pictures
from egomem.sources.bags.poses import Poses
from egomem.sources.bags.reading import Message, open_bag
from tests.bags import OPTICAL, Messages
from tests.footage import START, scene

T0 = START.timestamp()
ROS2 = Messages()


def picture(at_s):
    return scene(at_s, [("red", 2, 4)])


def camera(ros=ROS2, topic="/cam/image_raw", header_s=T0, log_s=T0):
    return [
        (topic, log_s + at, ros.image(header_s and header_s + at, picture(at))) for at in np.arange(16) / 2
    ]


def odometry(header_s=T0, log_s=T0):
    return [
        ("/stage/odom", log_s + at, ROS2.odometry(header_s + at, (at, 0, 0)))
        for at in np.arange(-1, 27) / 3 + 0.1
    ]


def seen(memory, **options):
    return memory.ask("red square", **options).sightings[0]


@pytest.mark.parametrize("kind", ["ros1", "MCAP", "SQLITE3", "one file", "split"])
def test_every_kind_of_bag(memory, tmp_path, kind):
    if kind == "ros1":
        path = Messages(1).write(tmp_path / "run.bag", camera(Messages(1)))
    elif kind == "split":
        path = ROS2.write_split(tmp_path / "run", camera(), T0 + 3)
    else:
        path = ROS2.write(tmp_path / "run", camera(), "MCAP" if kind == "one file" else kind)
    if kind == "one file":
        path = next(path.glob("*.mcap")).rename(tmp_path / "run.mcap")
    (recording,) = memory.ingest(path).added
    assert (recording.start, recording.size, recording.frames) == (START, (320, 180), 8)
    assert seen(memory).offset_s == 4
    assert not memory.ingest(next(path.glob("run*")) if path.is_dir() else path).added
    assert memory.forget(path) and not memory.recordings()


def bayer(rgb):
    mosaic = rgb[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
    return mosaic


ENCODERS = {
    "bgr8 with padded rows": lambda at, rgb: ROS2.image(at, rgb[..., ::-1], "bgr8", padding=8),
    "bgra8": lambda at, rgb: ROS2.image(at, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA), "bgra8"),
    "rgb16": lambda at, rgb: ROS2.image(at, rgb.astype(np.uint16) * 16, "rgb16"),
    "yuyv": lambda at, rgb: ROS2.image(at, cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YUY2), "yuv422_yuy2"),
    "uyvy": lambda at, rgb: ROS2.image(at, cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_UYVY), "yuv422"),
    "bayer": lambda at, rgb: ROS2.image(at, bayer(rgb), "bayer_rggb8"),
    "jpeg": lambda at, rgb: ROS2.compressed(
        at, pictures.encode(rgb, "JPEG", 90), "rgb8; jpeg compressed bgr8"
    ),
}


@pytest.mark.parametrize("encoding", ENCODERS)
def test_colours_survive_each_encoding(memory, tmp_path, encoding):
    memory.ingest(
        ROS2.write(
            tmp_path / "run", [("/cam", T0 + at, ENCODERS[encoding](T0 + at, picture(at))) for at in range(6)]
        )
    )
    assert (seen(memory).offset_s, seen(memory).box) == (4, pytest.approx((0.25, 0.25, 0.5, 0.75), abs=0.02))


def test_h264_that_begins_between_keyframes(memory, tmp_path):
    codec = av.CodecContext.create("libx264", "w")
    codec.width, codec.height, codec.pix_fmt, codec.gop_size = 320, 180, "yuv420p", 4
    codec.options = {"tune": "zerolatency", "x264-params": "scenecut=0"}
    rows = []
    for number in range(-4, 24):
        frame = av.VideoFrame.from_ndarray(picture(number / 4), format="rgb24")
        frame.pts = number + 4
        rows += [
            ("/video", T0 + number / 4, ROS2.compressed(T0 + number / 4, bytes(each), "h264"))
            for each in codec.encode(frame)
        ]
    memory.ingest(ROS2.write(tmp_path / "run", rows[2:]))
    assert seen(memory).time.timestamp() == T0 + 4


def test_several_cameras_are_listed_and_depth_is_not_one(memory, tmp_path):
    depth = [("/depth/image", T0, ROS2.image(T0, np.ones((9, 9), np.uint16), "16UC1"))]
    path = ROS2.write(tmp_path / "run", camera(topic="/left") + camera(topic="/depth_cam/color") + depth)
    with pytest.raises(IngestError, match=r"several cameras.*: /depth_cam/color, /left$"):
        memory.ingest(path)
    with pytest.raises(IngestError, match="/depth/image is not a camera"):
        memory.ingest(path, topics="/depth/image")
    added = memory.ingest(path, topics=["left", "/depth_cam/color"], start=START).added
    assert {each.topic for each in added} == {"/left", "/depth_cam/color"}
    with pytest.raises(IngestError, match="only depth"):
        memory.ingest(ROS2.write(tmp_path / "deep", depth))


@pytest.mark.parametrize(
    ("header_s", "log_s", "evidence", "warns"),
    [
        (T0, T0 + 0.2, "bag_header", False),
        (T0, T0 + 3e7, "bag_header", True),
        (900, T0, "bag_log", True),
        (0, T0, "bag_log", False),
    ],
)
def test_the_clock_that_can_be_believed_also_joins_the_poses(
    egomem, memory, tmp_path, header_s, log_s, evidence, warns
):
    path = ROS2.write(
        tmp_path / "run", camera(header_s=header_s, log_s=log_s) + odometry(header_s or T0, log_s)
    )
    assert ("apart" in egomem("ingest", path).stderr) == warns
    assert [(each.start, each.start_from) for each in memory.recordings()] == [(START, evidence)]
    assert (seen(memory).pose.frame, seen(memory).pose.x) == ("odom", pytest.approx(4, abs=0.01))


def tf_rows():
    rows = [("/tf_static", T0, ROS2.tf(0, "base_link", "camera_optical", (0.5, 0, 1), OPTICAL))]
    for at in np.arange(40) / 5:
        rows.append(("/tf", T0 + at, ROS2.tf(T0 + at, "odom", "base_link", (at, 0, 0))))
        rows.append(("/tf", T0 + at, ROS2.tf(T0 + at, "map", "odom", (10, 0, 0), math.pi / 2)))
    return rows


def test_tf_gives_the_camera_in_the_map(memory, tmp_path):
    goal = [("/goal_pose", T0 + 4, ROS2.pose(T0 + 4, "map", (99, 99, 0)))]
    memory.ingest(ROS2.write(tmp_path / "run", camera() + tf_rows() + odometry() + goal))
    expected = {"frame": "map", "x": 10, "y": 4.5, "z": 1, "yaw": math.pi / 2}
    assert seen(memory).to_dict()["pose"] == pytest.approx(expected, abs=0.01)
    assert seen(memory, near=(10, 2.5), radius=0.6).offset_s == 2
    assert memory.ask("red square", near=(0, 0)).status == "unsure"


def test_odometry_of_different_runs_is_never_compared(memory, tmp_path):
    memory.ingest(ROS2.write(tmp_path / "monday", camera() + odometry()))
    later = T0 + 86400
    blank = [("/cam", later + at, ROS2.image(later + at, scene(at))) for at in range(8)]
    memory.ingest(ROS2.write(tmp_path / "tuesday", blank + odometry(later, later)))
    answer = memory.ask("red square", near=(3, 0))
    assert answer.status == "not_seen" and "cannot be compared: 1" in answer.caveats[0]
    assert (
        seen(memory, near=(3, 0), radius=0.5, before=datetime.fromtimestamp(T0 + 99, START.tzinfo)).offset_s
        == 3
    )


def test_a_cut_off_bag_says_how_to_repair_it(memory, tmp_path):
    path = next(ROS2.write(tmp_path / "run", camera()).glob("*.mcap")).rename(tmp_path / "cut.mcap")
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(IngestError, match=r"cut.mcap: the bag cannot be read.*mcap recover"):
        memory.ingest(path)


@pytest.mark.parametrize(
    ("extra", "package"), [("ros", "rosbags"), ("mcp", "mcp>="), ("yolo", "ultralytics-opencv")]
)
def test_a_missing_extra_gives_the_command(monkeypatch, extra, package):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=f"{sys.executable} -m pip install .*{package}"):
        extras.require(extra, "this")


@pytest.mark.parametrize(
    ("name", "topic", "start", "size", "has_pose"),
    [
        ("ros1_raspicam_compressed.bag", (), "2017-04-08T20:12:40.314Z", (1280, 960), False),
        ("ros1_camera_pose.bag", (), "2013-03-18T20:38:55.457Z", (752, 480), True),
        ("ros2_camera_pose_DERIVED.mcap", (), "2013-03-18T20:38:55.457Z", (752, 480), True),
        ("ros1_profile_two_cameras.mcap", "/dvs/image_raw", "2018-10-29T13:38:44.517Z", (346, 260), False),
        ("ros2_images_2x2.db3", (), None, (2, 2), False),
    ],
)
def test_real_bags(memory, data, name, topic, start, size, has_pose):
    (recording,) = memory.ingest(data / "cameras" / name, topics=topic).added
    assert recording.size == size and recording.start_is_guess == (start is None)
    assert start is None or abs(recording.start - datetime.fromisoformat(start)).total_seconds() < 0.01
    assert bool(memory.ask("where was I").sightings[0].pose) == has_pose


def test_a_real_bag_without_a_camera_says_so(memory, data):
    with pytest.raises(IngestError, match="no camera, only /amcl_pose"):
        memory.ingest(data / "cameras/ros2_nav2_odom_tf.mcap")


def test_real_tf_agrees_with_the_robots_own_localisation(data):
    with open_bag(data / "cameras/ros2_nav2_odom_tf.mcap") as bag:
        fixes = list(bag.messages(["/amcl_pose"]))[5::20]
        images = [Message("/cam", each.log_s, ROS2.image(each.header_s, picture(0))) for each in fixes]
        poses = Poses(replace(bag, types={"/tf": "TFMessage", "/tf_static": "TFMessage"}), images[0])
    for fix, image in zip(fixes, images, strict=True):
        pose, position = poses.at(image), fix.body.pose.pose.position
        assert pose.frame == "map" and math.dist((pose.x, pose.y), (position.x, position.y)) < 0.2
