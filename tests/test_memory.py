import shutil
from datetime import timedelta

import numpy as np
import pytest
from PIL import Image

from egomem import IngestError, InputError, Memory, StoreError
from tests.footage import SQUARE, START, scene, write_video
from tests.standin import Detector

STORY = [("red", 2, 6), ("blue", 10, 14), ("red", 22, 26)]


@pytest.fixture
def walk(memory, tmp_path):
    path = write_video(tmp_path / "walk.mp4", 32, STORY)
    memory.ingest(path)
    return path


def test_the_answer_is_the_last_view_and_earlier_sightings_follow(memory, walk):
    walk.unlink()
    answer = memory.ask("where is my red square?")
    assert answer.status == "seen"
    last, earlier = answer.sightings
    assert (last.start_s, last.offset_s, last.time) == (22, 26, START + timedelta(seconds=26))
    assert last.box == pytest.approx(SQUARE, abs=0.02)
    assert 2 <= earlier.offset_s <= 6
    assert (answer.coverage.until, answer.coverage.complete) == (START + timedelta(seconds=32), True)
    drawn = np.asarray(Image.open(last.image), int)
    assert (np.abs(drawn - (70, 255, 110)).sum(axis=-1) < 120).any()


def test_a_thing_that_never_appears_is_not_seen(memory, walk):
    answer = memory.ask("green square")
    assert (answer.status, answer.sightings) == ("not_seen", ())


def test_after_and_before_limit_the_search(memory, walk):
    assert memory.ask("red square", before=START + timedelta(seconds=20)).sightings[0].offset_s == 6
    assert memory.ask("red square", before=START + timedelta(seconds=24)).sightings[0].offset_s == 24
    assert memory.ask("blue square", after=START + timedelta(seconds=15)).status == "not_seen"
    assert not memory.ask("red square", after=START + timedelta(days=1)).coverage.has_footage
    with pytest.raises(InputError, match="Swap"):
        memory.ask("red square", after="2024-07-02", before="2024-07-01")


def test_the_clock_decides_which_recording_is_later(memory, walk, tmp_path):
    memory.ingest(write_video(tmp_path / "older.mp4", 40, [("red", 30, 39)]), start=START - timedelta(days=1))
    assert memory.ask("red square").sightings[0].source == walk


@pytest.mark.parametrize("box", [(0.6, 0.2, 0.9, 0.8), (192, 36, 288, 144)])
def test_a_box_points_at_one_thing_in_a_photo(memory, walk, tmp_path, box):
    Image.fromarray(scene(0, [("red", 0, 0), ("blue", 0, 0, (0.6, 0.2, 0.9, 0.8))])).save(
        tmp_path / "two.png"
    )
    assert memory.ask(image=tmp_path / "two.png", box=box).sightings[0].offset_s == 14


def test_words_point_at_one_thing_in_a_photo(memory, walk, tmp_path):
    Image.fromarray(scene(0, [("red", 0, 0), ("blue", 0, 0, (0.6, 0.2, 0.9, 0.8))])).save(
        tmp_path / "two.png"
    )
    answer = memory.ask("the blue one", image=tmp_path / "two.png")
    assert answer.subjects[0].box == pytest.approx((0.6, 0.2, 0.9, 0.8), abs=0.02)
    assert answer.sightings[0].offset_s == 14


def test_the_same_content_is_ingested_once_under_any_name(memory, walk, tmp_path):
    calls = Detector.calls
    report = memory.ingest([walk, shutil.copy(walk, tmp_path / "copy.mov")])
    assert (report.added, len(memory.recordings()), Detector.calls) == ((), 1, calls)


def test_a_folder_of_frames_is_one_recording_in_the_order_of_its_numbers(memory, tmp_path):
    (tmp_path / "frames").mkdir()
    for number in range(12):
        Image.fromarray(scene(number, [("red", 2, 9)])).save(tmp_path / "frames" / f"frame{number}.png")
    (recording,) = memory.ingest(tmp_path / "frames", start=START).added
    assert (recording.frames, recording.size) == (12, (320, 180))
    assert memory.ask("red square").sightings[0].offset_s == 9

    Image.fromarray(scene(12, [("green", 0, 99)])).save(tmp_path / "frames" / "frame12.jpg")
    (grown,) = memory.ingest([tmp_path / "frames", tmp_path / "frames" / "frame3.png"]).added
    assert grown.frames == 1


def test_one_bad_file_does_not_stop_the_rest(memory, tmp_path):
    write_video(tmp_path / "card" / "good.mp4")
    (tmp_path / "card" / "bad.mp4").write_text("not a video")
    with pytest.raises(IngestError, match=r"bad\.mp4") as caught:
        memory.ingest(tmp_path / "card")
    assert [each.source.name for each in caught.value.report.added] == ["good.mp4"]


def test_a_dry_run_writes_nothing(memory, tmp_path):
    (recording,) = memory.ingest(write_video(tmp_path / "a.mp4"), dry_run=True).recordings
    assert recording.start == START
    assert not memory.path.exists()


def test_a_memory_refuses_another_model(memory, walk):
    with pytest.raises(StoreError, match=r"ViT-B-16-SigLIP.*ViT-B-32"):
        Memory(memory.path, model="ViT-B-32")


def test_a_folder_with_other_files_does_not_become_a_memory(memory, tmp_path):
    with pytest.raises(StoreError, match="other files"):
        Memory(tmp_path).ingest(write_video(tmp_path / "a.mp4"))
