from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from egomem import InputError
from egomem.sources.metadata.trajectory import read_trajectory
from tests.footage import START, write_video

T0 = int(START.timestamp())


@pytest.mark.parametrize(
    "text",
    [
        f"# ground truth\n# timestamp tx ty tz qx qy qz qw\n{T0} 0 1 0 0 0 0 1\n{T0 + 2} 4 1 0 0 0 0 1\n",
        f"{T0 + 2}\t4\t1\t0\t0\t0\t0\t1\n{T0}\t0\t1\t0\t0\t0\t0\t1\n{T0 + 3}\t9",
        f"\ufeffTime,X,Y\r\n{T0},0,1\r\n{T0 + 1},,\r\n{T0 + 2},4,1\r\n,,\r\n",
        f'sep=;\n"yaw (deg)";"y";"x";"t"\n0;1,0;0,0;{T0}\n0;1,0;4,0;{T0 + 2}\n',
        f'time, x, y, frame\n{T0}, 0, 1, "map"\n{T0 + 2}, 4, 1, "map"\n',
        f"Run 4\n\ntime,x,y,z\n{T0},0,1,\n{T0 + 2},4,1,\n",
        "time, x, y\n2024-07-01T10:00:00Z, 0, 1\n2024-07-01T12:00:02+02:00, 4, 1\n",
        "#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m],q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z []\n"
        f"{T0}000000000,0,1,0,1,0,0,0\n{T0 + 2}000000000,4,1,0,1,0,0,0\n",
        "graph_uid,tracking_timestamp_us,utc_timestamp_ns,tx_world_device,ty_world_device,qx_world_device,"
        f"qy_world_device,qz_world_device,qw_world_device\na,1,-1,9,9,0,0,0,1\na,2,{T0}000000000,0,1,0,0,0,1\n"
        f"a,3,{T0 + 2}000000000,4,1,0,0,0,1\n",
        "tracking_timestamp_us,utc_timestamp_ns,tx_odometry_device,ty_odometry_device\n"
        f"{T0}000000,-1,0,1\n{T0 + 2}000000,-1,4,1\n",
        f"%time,field.pose.position.x,field.pose.position.y\n{T0}000000000,0,1\n{T0 + 2}000000000,4,1\n",
    ],
)
def test_files_as_tools_and_spreadsheets_save_them(tmp_path, text):
    (path := tmp_path / "poses.csv").write_bytes(text.encode())
    pose = read_trajectory(path).at(T0 + 0.5)
    assert (pose.x, pose.y, pose.yaw) == pytest.approx((1, 1, 0))


@pytest.mark.parametrize("lost_bytes", [0, 1])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_usual_encodings_are_read_even_when_cut_off(tmp_path, encoding, lost_bytes):
    text = f"time;x;y;note\n{T0};0,5;1;Küche\n{T0 + 2};4,5;1;20 °C\n"
    data = text.encode(encoding)
    (path := tmp_path / "poses.csv").write_bytes(data[: len(data) - lost_bytes])
    assert read_trajectory(path).at(T0 + 1).x == 2.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no poses"),
        ("1,2,3,4\n", "4 columns and no header"),
        ("x,y\n1,2\n", "no time column"),
        ("t,x,y\n1,2,3\n2,east,3\n", "line 3 has 'east'"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, text, cause):
    (path := tmp_path / "poses.csv").write_text(text)
    with pytest.raises(InputError, match=f"poses.csv: .*{cause}"):
        read_trajectory(path)


@pytest.mark.parametrize("zero_s", [T0, 0, 5000])
def test_poses_beside_a_video_by_clock_by_offset_or_from_their_start(memory, tmp_path, zero_s):
    first = -3 if zero_s == T0 else 0
    rows = "".join(f"{zero_s + at},{at},2,90,map\n" for at in range(first, 9))
    (path := tmp_path / "poses.csv").write_text("time,x,y,yaw_deg,frame\n" + rows)
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("red", 2, 5)]), poses=path)
    pose = memory.ask("red square").to_dict()["sightings"][0]["pose"]
    assert pose == pytest.approx({"frame": "map", "x": 5, "y": 2, "z": 0, "yaw": np.pi / 2}, abs=1e-3)


@given(
    st.lists(
        st.sampled_from([*'txy,; \n\n"#-.019', "yaw", "qw", "nan", "inf", "1e400", "t,x,y\n", "1,2,3\n"])
    )
)
def test_any_text_gives_finite_poses_or_a_reason(tmp_path_factory, pieces):
    (path := tmp_path_factory.getbasetemp() / "poses.csv").write_text("".join(pieces))
    try:
        motion = read_trajectory(path).motion
    except InputError as error:
        assert str(error).removeprefix(f"{path}: ").startswith(("it", "line"))
    else:
        assert np.isfinite(motion.at(motion.times_s[0])).all()


@given(
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S.%f", "%d.%m.%Y %H:%M:%S", "days"]),
    st.sampled_from(["Europe/Berlin", "America/St_Johns", "UTC"]).map(ZoneInfo),
    st.integers(0, 700),
)
def test_times_without_an_offset_are_in_the_cameras_zone(tmp_path_factory, form, zone, days):
    began, lines = START + timedelta(days=days), ["time;x;y"]
    for at in range(3):
        clock = (began + timedelta(seconds=at)).astimezone(zone)
        serial = (clock - datetime(1899, 12, 30, tzinfo=zone)) / timedelta(days=1)
        lines.append(f"{serial:.8f};{at};0" if form == "days" else f"{clock:{form}};{at};0")
    (path := tmp_path_factory.getbasetemp() / "poses.csv").write_text("\n".join(lines))
    assert read_trajectory(path).in_zone(zone).at(began.timestamp() + 1.5).x == pytest.approx(1.5, abs=0.01)


def test_seconds_since_switching_on_are_not_a_spreadsheets_days(tmp_path):
    (path := tmp_path / "poses.csv").write_text("t,x,y\n45474.00,0,0\n45474.01,1,0\n")
    assert read_trajectory(path).at(45474.005).x == 0.5


@pytest.mark.parametrize(
    ("up", "place", "turn"),
    [
        (None, (3, -1, 1), ("y", 30)),
        ("-y", (3, -1, 1), ("y", 30)),
        ("y", (3, 1, -1), ("y", -30)),
        ("-z", (3, -1, -1), ("z", -60)),
        (None, (3, 1, 1), ("z", 60)),
    ],
)
def test_a_pose_has_z_up_whichever_way_the_file_has_it(memory, tmp_path, up, place, turn):
    """One walk in four worlds: a metre above the origin, along y, and looking 60 degrees from x."""
    forward = 2 if turn[0] == "y" else 1
    quaternion = Rotation.from_euler(*turn, degrees=True).as_quat()
    rows = [[at, *place, *quaternion] for at in range(8)]
    for row in rows:
        row[1 + forward] *= row[0]
    np.savetxt(path := tmp_path / "poses.txt", rows)
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("red", 2, 5)]), poses=path, up=up)
    pose = memory.ask("red square").sightings[0].pose
    assert (pose.x, pose.y, pose.z, pose.yaw) == pytest.approx((3, 5, 1, np.pi / 3), abs=1e-3)


def test_an_unknown_up_axis_is_refused(memory, tmp_path):
    with pytest.raises(InputError, match="one of: z, y, -y, -z"):
        memory.ingest(tmp_path, up="north")
