import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomem import InputError
from egomem.sources.metadata.trajectory import parse_trajectory, read_trajectory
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
def test_any_text_gives_finite_poses_or_a_reason(pieces):
    try:
        _, motion = parse_trajectory("".join(pieces))
    except ValueError as error:
        assert str(error).startswith(("it", "line"))
    else:
        assert np.isfinite(motion.at(motion.times_s[0])).all()
