"""Where `--again`, exclusions, thinning and forgetting meet."""

import errno
import subprocess
import sys
from datetime import timedelta

import lance
import numpy as np
import pytest
from PIL import ExifTags, Image

from egomem import Memory
from egomem.ingest import speech_and_detector
from egomem.store import migrations
from egomem.system.settings import change_settings
from tests.conftest import ROOT
from tests.footage import START, scene, write_video
from tests.ingest.test_privacy import ROOM, offsets, study  # noqa: F401
from tests.store.test_damage import newest

BEGAN = START + timedelta(seconds=50)  # so that 10:01 begins with its eleventh second


def at(seconds):
    return BEGAN + timedelta(seconds=seconds)


def exclude_from_second_ten():
    change_settings(zone="UTC")
    change_settings("exclude", times=["10:01-10:02"])


@pytest.fixture
def video(memory, tmp_path):
    video = write_video(tmp_path / "a.mp4", 20, [("red", 1, 4), ("blue", 12, 16)], size=(160, 90))
    memory.ingest(video, start=BEGAN)
    return video


@pytest.mark.parametrize("was_touched", [True, False])
def test_again_erases_what_it_says_that_it_kept_out(memory, video, egomem, was_touched):
    if was_touched:
        memory.forget(after=at(3), before=at(5))
    exclude_from_second_ten()
    assert "kept out 0:10" in egomem("ingest", video, "--again").stdout
    assert offsets(memory) == list(range(10)) and memory.ask("blue square").status == "not_seen"
    assert memory.health(repair=True).repairs == () and offsets(memory) == list(range(10))


def test_filling_a_hole_erases_nothing_that_is_excluded_by_now(memory, video):
    path = newest(memory, "tables/frames.lance/data/*")
    path.write_bytes(path.read_bytes().replace(b"RIFF", b"????", 1))
    memory.health(repair=True)
    exclude_from_second_ten()
    memory.ingest(video)
    memory.forget(after=at(3), before=at(3))
    assert offsets(memory) == [second for second in range(20) if second != 3]


def test_an_upgrade_keeps_the_frames_that_were_only_called_excluded(memory, video):
    memory._store.put(memory.recordings()[0].with_private([(9.0001, 20.0)]))
    memory._store.update_stamp(format=2)
    memory.forget(after=at(3), before=at(3))
    assert len(offsets(memory)) == 19 and memory.timeline().gaps == ()


def test_the_report_counts_the_frames_that_thinning_has_left(memory, video, egomem):
    memory.retain(thin_after=1)
    memory.forget(after=at(3), before=at(5))
    said = egomem("ingest", video, "--again").stdout
    assert len(offsets(memory)) < 10 and f" {len(offsets(memory))} frames)" in said


def test_nothing_is_called_added_that_retention_erased_at_once(memory, tmp_path, egomem):
    memory.retain(days=1)
    said = egomem("ingest", write_video(tmp_path / "a.mp4")).stdout
    assert "Added" not in said and "Nothing is kept of 1 recording" in said


def test_no_vector_of_a_forgotten_second_outlives_thinning_and_again(memory, tmp_path):
    def vectors():
        rows = lance.dataset(memory.path / "tables/objects.lance").to_table(["offset_s", "scene"]).to_pylist()
        return {tuple(row["scene"]): row["offset_s"] for row in rows}

    # The yellow spot is on the square only at first, so that its vector tells the two times apart.
    squares = [("red", 0, 19), ("yellow", 0, 15, (0.3, 0.3, 0.31, 0.33))]
    memory.ingest(video := write_video(tmp_path / "a.mp4", 20, squares), start=BEGAN)
    made_from_s = vectors()
    memory.retain(thin_after=1)
    memory._work.apply_retention()
    moved = {each for each, offset_s in vectors().items() if offset_s != made_from_s[each]}
    memory.retain()
    memory.ingest(video, again=True)
    memory.forget(after=at(0), before=at(15))
    assert any(each[3] for each in moved) and not any(each[3] for each in vectors())


@pytest.mark.parametrize("how", ["forgotten", "excluded"])
def test_a_photos_position_goes_with_it(memory, tmp_path, how):
    (tmp_path / "trip").mkdir()
    for second, latitude in (0, None), (30, 12.345), (90, 50.5):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{at(second):%Y:%m:%d %H:%M:%S}"
        if latitude:
            exif.get_ifd(ExifTags.IFD.GPSInfo).update({2: (latitude, 0, 0), 4: (8, 0, 0)})
        Image.fromarray(scene(second)).save(tmp_path / f"trip/{second}.jpg", exif=exif)
    change_settings(zone="UTC")
    if how == "excluded":
        exclude_from_second_ten()
    memory.ingest(tmp_path / "trip")
    if how == "forgotten":
        memory.forget(tmp_path / "trip/30.jpg")
    assert memory.recordings()[0].to_dict()["gps"] == [50.5, 8]
    secret = np.float64(12.345).tobytes()
    assert not any(secret in each.read_bytes() for each in memory.path.rglob("*") if each.is_file())


def test_speech_of_excluded_hours_and_places_is_left_out(study, ffmpeg, tmp_path, monkeypatch):  # noqa: F811
    class Whisper:
        def sentences(self, sound):
            return [
                (0.0, 1.0, "open"),
                (4.0, 5.0, "study"),
                (9.5, 10.5, "overlapping"),
                (12.0, 13.0, "night"),
            ]

    silent = write_video(tmp_path / "silent.mp4", 15, [("green", 5, 5, ROOM)])
    video = ffmpeg("a.mp4", silent, "-f lavfi -i sine=d=15 -c:v copy")
    change_settings("exclude", places=[])
    study.ingest(video, start=BEGAN)
    change_settings("exclude", places=["study"])
    exclude_from_second_ten()
    monkeypatch.setattr(speech_and_detector.Passes, "_whisper", Whisper())
    study.ingest(video, speech=True)
    assert [each.text for each in study.notes()] == ["open"]

    study.forget(note=study.notes()[0].id)
    newest(study, "tables/notes.lance/_versions/*.manifest").write_bytes(b"")
    assert study.health(repair=True).repairs and not study.ingest(video, speech=True).notes


def test_a_live_cameras_last_frames_and_steps_are_stored_at_its_exit(study):  # noqa: F811
    program = """
from tests.footage import *
from tests.standin import *
from egomem import Memory
Workspace.models = standin_models
memory = Memory()
for second in range(5):
    frame = scene(second, [("red", 4, 4)])
    memory.observe(frame, time=START.timestamp() + second, action=1, reward=second, done=second == 4)
coverage = memory.ask("red square").coverage
assert not coverage.complete and coverage.pending == 1
"""
    ended = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
    answer, steps = study.ask("red square"), study.replay(5)
    assert (answer.status, answer.coverage.complete, offsets(study)) == ("seen", True, [0, 1, 2, 3, 4])
    assert steps.rewards[steps.dones].tolist() == [4]


def test_a_feed_stores_the_frames_that_it_held_back(study):  # noqa: F811
    with study.feed() as feed:
        for second in range(3):
            feed.put(scene(second), time=at(second))
    assert feed.report.stored == 3 and offsets(study) == [0, 1, 2]


def test_format_1_can_forget_on_a_full_disk(memory, format1, monkeypatch):
    rewrite = migrations.rewrite

    def once_there_is_room(store, name):
        if (format1 / "tables/regions.lance").exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        rewrite(store, name)

    monkeypatch.setattr(migrations, "rewrite", once_there_is_room)
    old = Memory(format1)
    first, *others = old.recordings()
    old.forget(first.id)
    assert [each.to_dict() for each in old.recordings()] == [each.to_dict() for each in others]
    assert old.health().problems == ()
