"""The folders that people really have: what is read in them, and what is said of the rest."""

import gzip
import json
import shutil
import struct
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from egomem import InputError, pictures
from egomem.sources import base
from egomem.sources.metadata.gpx import read_gpx
from egomem.sources.metadata.trajectory import read_trajectory
from tests.footage import START, scene, write_video
from tests.serving import command

SHOT = datetime(2024, 7, 1, 16, 30, 5, tzinfo=UTC)
XMP = """<?xml version="1.0" encoding="UTF-16"?><x xmlns:exif="http://ns.adobe.com/exif/1.0/">
<exif:DateTimeOriginal>2024-07-01T18:30:05+02:00</exif:DateTimeOriginal></x>"""


def found(*paths):
    """The recordings of a dry run, and what it said."""
    result = command("ingest", *paths, "--dry-run", "--json", "--tz", "Europe/Berlin")
    return json.loads(result.stdout), result.stderr


def start_of(path):
    ((recording,), _) = found(path)
    return None if recording["start_is_guess"] else datetime.fromisoformat(recording["start"])


def write_photo(path, second=0, kind=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(scene(second)).save(path, kind)
    return path


@pytest.mark.parametrize(
    "folder",
    [
        *("#recycle", "#snapshot", "@Recycle", "@Recently-Snapshot", "$RECYCLE.BIN", "trashbox", "@eaDir"),
        *("Photos Library.photoslibrary/resources/renders", "Catalog Previews.lrdata", "thumbs"),
    ],
)
def test_what_was_deleted_and_previews_are_left_out_by_name(tmp_path, folder):
    kept = write_photo(tmp_path / "share/Photos Library.photoslibrary/originals/a.jpg")
    other = write_photo(tmp_path / "share" / folder / "b.jpg", 1)
    recordings, said = found(tmp_path / "share")
    assert [each["source"] for each in recordings] == [str(kept.parent)]
    assert said.startswith("Left out") and folder.partition("/")[0] in said
    assert len(found(other.parent)[0]) == 1


def test_takeouts_trash_is_left_out_in_any_language(tmp_path):
    write_photo(tmp_path / "t/2024/a.jpg")
    for path in write_photo(tmp_path / "t/Papierkorb/b.jpg", 1), write_video(tmp_path / "t/Papierkorb/c.mp4"):
        path.with_name(f"{path.name}.json").write_text('{"trashed": true}')
    recordings, said = found(tmp_path / "t")
    assert len(recordings) == 1 and "and 1 more (.jpg, .mp4): its owner had deleted it" in said


def test_what_the_decoders_can_read_is_read_and_the_rest_is_named(tmp_path):
    card = tmp_path / "card"
    write_photo(card / "a.insp", kind="JPEG")
    for seconds, name in enumerate(["b.OSV", "b.LRF", "c.xyz", "d.mp4.!qB"], start=1):
        write_video(tmp_path / "made.mp4", seconds).rename(card / name)
    for name in "a.DNG", "e.DNG":
        write_photo(card / name, kind="TIFF")
    (card / "f.pdf").write_bytes(b"%PDF-1.4")
    recordings, said = found(card)
    assert {each["source"].rpartition("/")[2] for each in recordings} == {"card", "b.OSV", "c.xyz"}
    assert "e.DNG: egomem cannot read RAW" in said and "b.LRF: a small copy" in said
    assert "d.mp4.!qB and 1 more (.!qB, .pdf): no video or photo" in said


@pytest.mark.parametrize(
    ("name", "is_dated"),
    [
        *((f"Hall_2024-07-01T09_30_05{zone}.mp4", True) for zone in ("-0700", "-07:00", "-07_00")),
        ("20240701_220005+0530.mp4", True),
        ("2024-07-01 16.30.05 UTC.mp4", True),
        ("2024-07-01 17.30.05 GMT+1.mp4", True),
        ("VID_20240701_183005-0100.mp4", False),  # a counter, or a zone
        ("VID_20240701_183005-0101.mp4", True),
        ("20240701_183005 (conflicted copy 2024-07-05 101112).mp4", True),
        ("C7.sync-conflict-20240705-101112-ABCDEFG.mp4", False),
        *((f"2024-07-01T18-30-05{rest}.mp4", True) for rest in ("-10-30-00", "-1031", "-100", "Zimmer")),
        *((f"2024-07-01 19.30.05{zone}.mp4", True) for zone in (" +0300", "_+0300", "+03")),
        ("mmexport1719851405000.mp4", True),
        ("2024-07-01/183005.mp4", True),
        ("2024-07-01/000123.mp4", False),
        ("1719851405-camera_person.mp4", True),
        ("door_1719851405000.mp4", True),
        ("id1719851405.mp4", False),
        ("record/20240701/18/30-05.mp4", True),
        ("2024070118/30M05S.mp4", True),
        ("2024Y07M01D18H/30M05S.mp4", True),
        ("2024-07-01/001/dav/18/18.30.05-18.31.00[M][0@0].mp4", True),
        ("20240701/18/0001234.mp4", False),
    ],
)
def test_a_time_in_a_path(tmp_path, name, is_dated):
    assert start_of(write_video(tmp_path / name, 1, tags={})) == (SHOT if is_dated else None)


def test_numbers_that_may_be_no_time_do_not_beat_the_header(tmp_path):
    assert start_of(write_video(tmp_path / "20240701/18/30.mp4", 1, tags={})) == SHOT - timedelta(seconds=5)
    for name in (
        "2024-07-01/01-07-2024.mp4",
        "2024-12-25/phone/03.07.24 beach.mp4",
        "20240701/18/31.mp4",
        "clip-1719851405.mp4",
        "a.sync-conflict-20240705-101112-A.mp4",
    ):
        assert start_of(write_video(tmp_path / name, 1)) == START


@pytest.mark.parametrize("sidecar", ["a.{}.xmp", "a.XMP"])
def test_an_xmp_sidecar_is_the_owners_word(tmp_path, sidecar):
    for path in write_video(tmp_path / "a.mp4", 1), write_photo(tmp_path / "a.jpg"):
        (tmp_path / sidecar.format(path.suffix[1:])).write_text(XMP, encoding="utf-16")
        assert start_of(path) == SHOT


def test_a_neon_export_has_its_start_and_no_eye_video(tmp_path):
    for seconds, name in enumerate(["Scene Camera v1 ps1", "Scene Camera v1 ps2", "Sensor Module v1 ps1"], 1):
        write_video(tmp_path / f"neon/Neon {name}.mp4", seconds, tags={})
    began_ns = int(SHOT.timestamp()) * 10**9
    (tmp_path / "neon/info.json").write_text(json.dumps({"recording_id": "a", "start_time": began_ns}))
    (tmp_path / "neon/Neon Scene Camera v1 ps2.time").write_bytes(struct.pack("<Q", began_ns + 60 * 10**9))
    recordings, said = found(tmp_path / "neon")
    assert [datetime.fromisoformat(each["start"]) for each in recordings] == [
        SHOT,
        SHOT + timedelta(minutes=1),
    ]
    assert "wearer's eyes" in said


@pytest.mark.parametrize("mode", ["Time-lapse", "Video"])
def test_an_iphone_time_lapse_asks_for_its_speed(tmp_path, mode):
    tags = {"com.apple.photos.captureMode": mode}
    video = write_video(tmp_path / "a.mov", 1, tags=tags, options={"movflags": "use_metadata_tags"})
    assert ("--speed" in found(video)[1]) == (mode == "Time-lapse")
    assert found(video, "--speed", "10")[1] == ""


def test_a_gzipped_track_is_read_and_a_cut_one_is_named(tmp_path):
    point = f'<trkpt lat="52.5" lon="13.4"><time>{SHOT:%Y-%m-%dT%H:%M:%SZ}</time></trkpt>'
    packed = gzip.compress(f"<gpx><trk><trkseg>{point}</trkseg></trk></gpx>".encode())
    (path := tmp_path / "a.gpx.gz").write_bytes(packed)
    assert read_gpx(path).at(SHOT.timestamp()) == (52.5, 13.4)
    path.write_bytes(packed[:-12])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_gpx(path)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("__time,/odom/pose/pose/position/x,/odom/pose/pose/position/y,/odom/twist/twist/linear/x", "5,2,9"),
        ("__time,/tf/map/base/translation/x,/tf/map/base/translation/y", "5,2"),
        ("time [s],x [mm],y [mm]", "5000,2000"),
        ("time,x_cm,y_cm", "500,200"),
        ("Time (ms),X (millimetres),Y (millimetres)", "5000,2000"),
        ("time,x_m,y_m", "5,2"),
        ("time/s,x/mm,y/mm", "5000,2000"),
        ("# units: mm\ntime,x,y", "5000,2000"),
        ("# lens 35 mm\ntime,x,y", "5,2"),
    ],
)
def test_poses_are_in_metres_whatever_wrote_them(tmp_path, header, cells):
    (path := tmp_path / "poses.csv").write_text(f"{header}\n0,{cells}\n1,{cells}\n")
    pose = read_trajectory(path).at(0)
    assert (pose.x, pose.y) == pytest.approx((5, 2))


def test_a_dim_frame_is_brightened_and_a_lit_one_is_not(memory):
    lit = scene(0, [("red", 0, 1)])
    assert pictures.brightened(lit) is lit and not pictures.brightened(np.zeros_like(lit)).any()
    dim = lit // 8
    dim[:20, :60] = 255  # a lamp
    memory.observe(dim)
    assert memory.ask("red square").status == "seen"


def test_undated_footage_does_not_silently_beat_dated(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "dated.mp4", 4, [("red", 1, 2)]))
    squares = [("red", second, second + 1) for second in (0, 15, 30, 45)]
    memory.ingest(
        shutil.copy(write_video(tmp_path / "a.mp4", 48, squares, tags={}), tmp_path / "preview.mp4")
    )
    assert [each.time_is_guess for each in memory.ask("red square").sightings] == [True, False]
    assert "The last dated sighting was on Mon 1 Jul 2024" in command("ask", "red square").stdout


def test_a_card_that_macos_blocks_names_full_disk_access(monkeypatch, tmp_path):
    monkeypatch.setattr(base, "sys", SimpleNamespace(platform="darwin"))
    assert "Full Disk Access" in str(base.unreadable(tmp_path, PermissionError(1, "Operation not permitted")))


def test_a_sidecar_without_an_offset_keeps_that_of_its_file(tmp_path):
    tags = {"com.apple.quicktime.creationdate": "2024-07-02T01:30:05+0900"}
    video = write_video(tmp_path / "a.mov", 1, tags=tags, options={"movflags": "use_metadata_tags"})
    (tmp_path / "a.xmp").write_text(XMP.replace("01T18:30:05+02:00", "02T01:30:05"))
    assert start_of(video) == SHOT
