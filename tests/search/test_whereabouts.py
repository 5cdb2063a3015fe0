"""Whose a thing is."""

import pytest

from egomem import wording
from tests.footage import START, write_video

HEAD, ON_HEAD, ASIDE = (0.1, 0.1, 0.5, 0.9), (0.2, 0.3, 0.4, 0.5), (0.6, 0.5, 0.8, 0.7)


@pytest.fixture
def blue_faces(memory, colour_means):
    colour_means("blue", "face")
    return memory


def test_a_thing_on_a_face_is_said_to_be_with_someone(blue_faces, tmp_path):
    blue_faces.ingest(write_video(tmp_path / "a.mp4", 4, [("blue", 0, 4, HEAD), ("red", 0, 4, ON_HEAD)]))
    answer = blue_faces.ask("red")
    assert (answer.sightings[0].with_someone, answer.sightings[0].ending) == (True, None)
    assert "may not be yours" in wording.warnings(answer, START)[0]


def test_a_thing_beside_a_face_is_not(blue_faces, tmp_path):
    blue_faces.ingest(write_video(tmp_path / "a.mp4", 4, [("blue", 0, 4, HEAD), ("red", 0, 4, ASIDE)]))
    assert not blue_faces.ask("red").sightings[0].with_someone


def test_a_twin_that_another_person_wears_comes_with_a_warning_and_mine_can_be_picked(blue_faces, tmp_path):
    squares = [("blue", 0, 9, HEAD), ("red", 0, 9, ON_HEAD), ("red", 0, 4, ASIDE)]
    blue_faces.ingest(write_video(tmp_path / "a.mp4", 10, squares))
    answer = blue_faces.ask("my red")
    assert "may not be yours" in wording.warnings(answer, START)[0]
    (mine,) = blue_faces.pick(answer, 2).sightings
    assert (mine.offset_s, mine.with_someone) == (4, False)
