import math
import os
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import av
import cv2
import numpy as np
import pytest
import zstandard
from rosbags.typesys import get_types_from_msg

from egomem import IngestError, InputError, pictures
from egomem.sources.bags.poses import Poses
from egomem.sources.bags.reading import Message, open_bag
from egomem.system import extras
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


def h264_packets():
    """Each with its time."""
    codec = av.CodecContext.create("libx264", "w")
    codec.width, codec.height, codec.pix_fmt, codec.gop_size = 320, 180, "yuv420p", 4
    codec.options = {"tune": "zerolatency", "x264-params": "scenecut=0"}
    for number in range(-4, 24):
        frame = av.VideoFrame.from_ndarray(picture(number / 4), format="rgb24")
        frame.pts = number + 4
        yield from ((T0 + number / 4, bytes(each)) for each in codec.encode(frame))


def test_h264_that_begins_between_keyframes(memory, tmp_path):
    rows = [("/video", at, ROS2.compressed(at, data, "h264")) for at, data in h264_packets()]
    memory.ingest(ROS2.write(tmp_path / "run", rows[2:]))
    assert seen(memory).time.timestamp() == T0 + 4


@pytest.mark.parametrize(
    "kind", ["foxglove_msgs/CompressedVideo", "ffmpeg_image_transport_msgs/FFMPEGPacket"]
)
def test_video_in_a_bag_without_message_definitions(memory, tmp_path, kind):
    ros, is_foxglove = Messages(), kind.startswith("foxglove")
    definitions = {
        kind: "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format"
        if is_foxglove
        else "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\nuint64 pts\nuint8 flags\n"
        "bool is_bigendian\nuint8[] data",
        "acme_msgs/Odometry": "int32 ticks",
    }
    for name, text in definitions.items():
        ros.store.register(get_types_from_msg(text, name.replace("/", "/msg/")))
    rows = [("/wheels", T0, ros.make("acme_msgs/Odometry", 7))]
    for at, packet in h264_packets():
        header, data = ros.header(at, "camera"), np.frombuffer(packet, np.uint8)
        fields = (
            (header.stamp, "", data, "h264") if is_foxglove else (header, 0, 0, "h264", 0, 0, False, data)
        )
        rows.append(("/video", at, ros.make(kind, *fields)))
    path = next(ros.write(tmp_path / "run", rows, "SQLITE3").glob("*.db3")).rename(tmp_path / "run.db3")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM message_definitions")
    memory.ingest(path)
    assert seen(memory).time.timestamp() == T0 + 4


@pytest.mark.parametrize("packing", ["MCAP", "SQLITE3", "each message"])
def test_a_compressed_bag_without_its_index_file(memory, tmp_path, packing):
    folder = ROS2.write(tmp_path / "run", camera(), "MCAP" if packing == "MCAP" else "SQLITE3")
    (folder / "metadata.yaml").unlink()
    (path,) = folder.iterdir()
    if packing == "each message":
        with closing(sqlite3.connect(path)) as database, database:
            database.create_function("packed", 1, zstandard.compress)
            database.execute("UPDATE messages SET data = packed(data)")
    else:
        path.write_bytes(zstandard.compress(path.read_bytes()))
        path.rename(f"{path}.zstd")
    (recording,) = memory.ingest(folder).added
    assert (recording.start, recording.frames, seen(memory).offset_s) == (START, 8, 4)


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


def fleet_rows(layout):
    """Robot a stands at x = 1, and b at x = 2. The camera's frame is in no tree."""
    for name, x, per_s in ("a", 1, 10), ("b", 2, 2):
        for at in T0 + np.arange(8 * per_s) / per_s:
            yield {
                "topics": (f"/{name}/tf", at, ROS2.tf(at, "odom", "base_link", (x, 0, 0))),
                "frames": ("/tf", at, ROS2.tf(at, f"{name}/odom", f"{name}/base_link", (x, 0, 0))),
                "odometry": (f"/{name}/odom", at, ROS2.odometry(at, (x, 0, 0))),
            }[layout]


@pytest.mark.parametrize("layout", ["topics", "frames", "odometry"])
def test_among_several_robots_a_camera_gets_its_own_robots_pose(memory, tmp_path, layout):
    memory.ingest(ROS2.write(tmp_path / "run", [*camera(topic="/b/image"), *fleet_rows(layout)]))
    assert (seen(memory).pose.frame, seen(memory).pose.x) == ("b/odom", 2)


def test_a_camera_of_no_known_robot_gets_no_pose_and_a_warning(egomem, memory, tmp_path):
    path = ROS2.write(tmp_path / "run", [*camera(), *fleet_rows("frames")])
    assert "which robot (a, b)" in " ".join(egomem("ingest", path).stderr.split())
    assert seen(memory).pose is None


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
