import math
import shutil

import av
import pytest

from egomem import Memory, pictures
from tests.bags import OPTICAL, Messages
from tests.docs import run_examples
from tests.footage import write_video
from tests.real.test_sample import SAMPLE, START, TRUTH, assert_last_view


def write_walk(folder):
    """As a robot would record it: the map is turned and shifted against the odometry."""
    ros, zero_s = Messages(), START.timestamp()
    rows = [("/tf_static", zero_s, ros.tf(zero_s, "base_link", "camera_optical", (0, 0, 1.6), OPTICAL))]
    with av.open(str(SAMPLE / "walk.mp4")) as container:
        for frame, truth in zip(container.decode(video=0), TRUTH["frames"], strict=True):
            if truth["room"] not in ("kitchen", "hallway"):  # where the keys are
                continue
            at_s, camera = zero_s + truth["offset_s"], truth["camera"]
            in_odom = (camera["y"] - 1, 2 - camera["x"], 0), camera["yaw"] - math.pi / 2
            jpeg = pictures.encode(frame.to_ndarray(format="rgb24"), "JPEG", 92)
            rows += [
                ("/tf", at_s + 0.01, ros.tf(at_s, "map", "odom", (2, 1, 0), math.pi / 2)),
                ("/tf", at_s + 0.01, ros.tf(at_s, "odom", "base_link", *in_odom)),
                ("/camera/image/compressed", at_s + 0.08, ros.compressed(at_s, jpeg, "jpeg")),
            ]
    return ros.write_split(folder, rows, zero_s + 20)


def test_the_walk_as_a_split_bag_says_where_the_keys_were_seen_from(tmp_path):
    write_walk(tmp_path / "run")
    printed = run_examples("robots.md", "sh", tmp_path, only=0)
    assert "in the kitchen" in printed and "in map, facing" in printed
    memory = Memory()
    assert_last_view(answer := memory.ask("where are my keys"), "keys")
    sighting = answer.sightings[0]
    stood = next(each["camera"] for each in TRUTH["frames"] if each["offset_s"] == sighting.offset_s)
    assert (
        sighting.pose.frame == "map"
        and math.dist((sighting.pose.x, sighting.pose.y), (stood["x"], stood["y"])) < 0.5
    )
    assert math.cos(sighting.pose.yaw - stood["yaw"]) == pytest.approx(1, abs=0.01)


def test_the_examples_of_poses_and_observing(tmp_path):
    shutil.copy(SAMPLE / "keys.jpg", tmp_path)
    write_video(tmp_path / "walk.mp4", 2)
    (tmp_path / "poses.csv").write_text("time,x,y\n0,0,0\n2,4,0\n")
    run_examples("robots.md", "sh", tmp_path, only=1)
    assert Memory().ask("where was I").sightings[0].pose.x == 2
    assert run_examples("robots.md", "python", tmp_path).startswith("Pose(frame='map', x=1.0, y=2.0")
    assert run_examples("robots.md", "python", tmp_path, only=1) == "1 0\n"
