"""Whose a thing is."""

import pytest

from egomem import wording
from egomem.search.objects.decision import Decision
from egomem.search.whereabouts import people
from tests.footage import START, write_video
from tests.standin import WORDS

HEAD, ON_HEAD, ASIDE = (0.1, 0.1, 0.5, 0.9), (0.2, 0.3, 0.4, 0.5), (0.6, 0.5, 0.8, 0.7)


@pytest.fixture
def blue_faces(memory, monkeypatch):
    def faces(views, objects, models):
        return views.boxes_xyxy[objects.regions.argmax(axis=1) == WORDS.index("blue")]

    monkeypatch.setattr(people, "faces", faces)
    return memory


def test_a_thing_on_a_face_is_said_to_be_with_someone(blue_faces, tmp_path):
    blue_faces.ingest(write_video(tmp_path / "a.mp4", 4, [("blue", 0, 4, HEAD), ("red", 0, 4, ON_HEAD)]))
    answer = blue_faces.ask("red")
    assert (answer.sightings[0].with_someone, answer.sightings[0].ending) == (True, None)
    assert "may not be yours" in wording.warnings(answer, START)[0]


def test_a_thing_beside_a_face_is_not(blue_faces, tmp_path):
    blue_faces.ingest(write_video(tmp_path / "a.mp4", 4, [("blue", 0, 4, HEAD), ("red", 0, 4, ASIDE)]))
    assert not blue_faces.ask("red").sightings[0].with_someone


def test_mine_is_the_one_that_nobody_else_wears(blue_faces, tmp_path):
    squares = [("blue", 0, 9, HEAD), ("red", 0, 9, ON_HEAD), ("red", 0, 4, ASIDE)]
    blue_faces.ingest(write_video(tmp_path / "a.mp4", 10, squares))
    mine, hers = (blue_faces.ask(words).sightings[0] for words in ("my red", "her red"))
    assert (mine.offset_s, mine.with_someone) == (4, False)
    assert (hers.offset_s, hers.with_someone) == (9, True)


def test_of_two_that_lay_side_by_side_mine_is_the_one_that_i_handled(memory, tmp_path, monkeypatch):
    memory.ingest(write_video(tmp_path / "a.mp4", 10, [("red", 0, 9, ON_HEAD), ("red", 0, 4, ASIDE)]))
    assert memory.ask("my red").sightings[0].offset_s == 9
    monkeypatch.setattr(Decision, "_was_handled", lambda decision, row: len(decision.find(row).trail) < 7)
    assert memory.ask("my red").sightings[0].offset_s == 4
