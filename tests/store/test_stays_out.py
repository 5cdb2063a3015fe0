"""Forgetting is of a moment, whichever file holds it."""

import os
import shutil
import time
from datetime import timedelta

import av
import pytest
from PIL import ExifTags

from egomem import Memory
from egomem.ingest import run
from egomem.store import answer_files
from tests.footage import START, write_video
from tests.sources.test_photos import write_photo

IDENTIFIER = "0FD24349-014A-423D-AE8D-35FCE43A24E7"
MINUTE = {"after": START - timedelta(minutes=1), "before": START + timedelta(minutes=1)}


def frames(memory):
    return sum(each.frames for each in memory.recordings())


def live_clip(path):
    tags = {"com.apple.quicktime.content.identifier": IDENTIFIER, "creation_time": START.isoformat()}
    return write_video(path, 3, tags=tags, options={"movflags": "use_metadata_tags"})


def live_still(path, *, is_converted=False):
    details = {ExifTags.Base.DateTimeOriginal: f"{START:%Y:%m:%d %H:%M:%S}"}
    if not is_converted:
        details[ExifTags.Base.MakerNote] = b"Apple iOS\0\0\1MM" + IDENTIFIER.encode()
    return write_photo(path, details)


@pytest.mark.parametrize(("forgotten_s", "left"), [(60, range(10, 20)), (4.5, [25])])
def test_the_whole_copy_of_a_cut_off_video_brings_nothing_back(memory, tmp_path, forgotten_s, left):
    path = write_video(tmp_path / "a.mp4", 30, options={"movflags": "+faststart"})
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    memory.ingest(path)
    memory.forget(before=START + timedelta(seconds=forgotten_s))
    path.write_bytes(whole)
    memory.ingest(path)
    assert (kept := frames(memory)) in left
    assert memory._store.frames(memory.recordings()[0].stored)[0].offset_s > min(forgotten_s, 10)
    memory.ingest(shutil.copy(path, tmp_path / "renamed.mp4"))
    memory.ingest(write_video(path, 31, [("red", 0, 30)]))  # another video, under that name
    assert frames(memory) == kept + 31


@pytest.mark.parametrize(("name", "is_converted"), [("IMG_1.JPG", True), ("renamed.jpg", False)])
def test_a_live_photos_still_stays_out_once_its_clip_is_forgotten(memory, tmp_path, name, is_converted):
    memory.ingest(live_clip(tmp_path / "phone/IMG_1.MOV").parent)
    memory.forget(**MINUTE)
    live_still(tmp_path / "phone" / name, is_converted=is_converted)
    memory.ingest(tmp_path / "phone", tz="UTC")
    assert frames(memory) == 0
    write_photo(tmp_path / "phone/other.jpg", number=1)
    memory.ingest(tmp_path / "phone")
    assert frames(memory) == 1


@pytest.mark.parametrize("is_converted", [True, False])
def test_a_live_photos_clip_stays_out_once_its_still_is_forgotten(memory, tmp_path, is_converted):
    live_clip(tmp_path / "phone/IMG_1.MOV")
    still = live_still(tmp_path / "phone/IMG_1.JPG", is_converted=is_converted)
    memory.ingest(still.parent, tz="UTC")
    memory.forget(**MINUTE)
    still.unlink()
    memory.ingest([still.parent, write_video(tmp_path / "other.mp4", 4)])
    assert [each.source.name for each in memory.recordings()] == ["other.mp4"]


@pytest.mark.parametrize(
    ("proxy", "original"),
    [
        ("GL010300.LRV", "later/GX010300.MP4"),
        ("DJI_0001.LRF", "DJI_0001.MP4"),
        ("M4ROOT/SUB/C0001S03.MP4", "M4ROOT/CLIP/C0001.MP4"),
    ],
)
@pytest.mark.parametrize(("length_s", "left_out"), [(6, 1), (12, 0)], ids=["its original", "a reused name"])
def test_an_original_stays_out_once_its_proxy_is_forgotten_and_deleted(
    memory, tmp_path, proxy, original, length_s, left_out
):
    (tmp_path / proxy).parent.mkdir(parents=True, exist_ok=True)
    memory.ingest(write_video(tmp_path / "made.mp4", 6, size=(160, 90)).rename(tmp_path / proxy))
    memory.forget(tmp_path / proxy)
    (tmp_path / proxy).unlink()
    report = memory.ingest(write_video(tmp_path / original, length_s))
    assert (report.left_out, len(memory.recordings())) == (left_out, 1 - left_out)
    memory.ingest(tmp_path / original, again=True)
    assert len(memory.recordings()) == 1


def test_a_clip_does_not_open_on_the_last_forgotten_frame(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 10, [("blue", 0, 4), ("red", 5, 7)], fps=1))
    memory.forget(before=START + timedelta(seconds=4.5))
    with av.open(memory.clip(memory.ask("red square").sightings[0], tmp_path / "out.mp4")) as container:
        middles = [frame.to_ndarray(format="rgb24")[90, 120] for frame in container.decode(video=0)]
    assert middles and not any(blue > 180 and red < 80 for red, _, blue in middles)


@pytest.mark.parametrize("until_s", [2.5, 60])
def test_the_upload_that_a_killed_server_left_goes_with_its_footage(memory, tmp_path, until_s):
    memory.note("so that the memory is there")
    upload = write_video(memory.path / "uploads/0123/video/a.mp4", 8)
    memory.ingest(upload)
    memory.forget(before=START + timedelta(seconds=until_s))
    assert not upload.exists()


def test_an_upload_that_is_unread_outlasts_the_forgetting_of_a_part(memory, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    memory.note("so that the memory is there")
    upload = write_video(memory.path / "uploads/0123/video/a.mp4", 8)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(run, "store_recording", die)
        memory.ingest(upload)
    memory.forget(after=START, before=START + timedelta(seconds=2.5))
    assert [each.frames for each in memory.ingest(upload).added] == [5]


def test_a_video_that_the_user_keeps_among_the_uploads_is_not_touched(memory):
    memory.note("so that the memory is there")
    memory.ingest(own := write_video(memory.path / "uploads/a.mp4", 8))
    memory.forget(after=START, before=START + timedelta(seconds=2.5))
    assert own.exists() and frames(memory) == 5


@pytest.mark.parametrize("write", [write_photo, write_video])
def test_a_forgotten_files_name_is_gone(memory, tmp_path, write):
    path = write(tmp_path / ("the clinic.jpg" if write is write_photo else "the clinic.mp4"))
    memory.ingest(path)
    memory.forget(path)
    assert not any(b"clinic" in each.read_bytes() for each in memory.path.rglob("*") if each.is_file())


@pytest.fixture
def read_only(memory, tmp_path, monkeypatch):
    """The same footage by a path that cannot be written to."""
    memory.ingest(write_video(tmp_path / "a.mp4", 5, [("red", 1, 3)]))
    mounted, may = shutil.copytree(memory.path, tmp_path / "mounted"), os.access
    monkeypatch.setattr(answer_files, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(os, "access", lambda path, mode: path != mounted and may(path, mode))
    return Memory(mounted)


def test_the_pictures_of_a_read_only_memory_go_with_any_forgetting(read_only, tmp_path):
    assert read_only.ask("red square").sheet.is_relative_to(tmp_path / "cache")
    Memory().forget(**MINUTE)
    assert not list((tmp_path / "cache").rglob("*.jpg"))


def test_they_also_go_once_they_have_been_looked_at(read_only):
    sheet = read_only.ask("red square").sheet
    os.utime(sheet, (0, time.time() - answer_files.KEPT_OUTSIDE_S - 1))
    Memory().ask("red square")
    assert not sheet.exists()
